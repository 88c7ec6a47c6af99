"""Rejects date and time words that no clause consumed.

Left in the title, they would put the event at a different time than the user wrote. Each `_check_`
method returns the range of offending tokens, or None.
"""

from collections.abc import Set as AbstractSet

from tactful.calendar_store.datetimes import MONTH_NAMES, WEEKDAY_NAMES
from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.clause_modifiers import find_clause_modifier
from tactful.calendar_store.phrases.grammar.clauses import (
    ClauseSet,
    OffsetFromNow,
    collect_token_indexes,
)
from tactful.calendar_store.phrases.grammar.days import (
    MONTH_WORDS,
    PERIOD_OFFSETS,
    WEEKDAY_WORDS,
    DayExpression,
)
from tactful.calendar_store.phrases.grammar.durations import UNIT_WORDS
from tactful.calendar_store.phrases.grammar.keywords import CONNECTIVE_WORDS, is_content_word
from tactful.calendar_store.phrases.grammar.markers import FieldMarker, ReminderLeadTime
from tactful.calendar_store.phrases.grammar.numbers import CARDINAL_WORDS, ORDINAL_SUFFIXES
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import MERIDIEM_WORDS, TimeRange
from tactful.calendar_store.phrases.grammar.tokens import (
    TokenCursor,
    make_phrase_error,
    make_word_set,
)
from tactful.calendar_store.phrases.grammar.zones import is_zone_name
from tactful.calendar_store.phrases.title.false_clauses import NAMED_DAY_PREFIXES
from tactful.calendar_store.phrases.title.guard import find_ambiguous_run

# Directly before or after a clause, each of these words changes its meaning.
_CLAUSE_PREFIX_MODIFIERS = make_word_set(
    "before after until till til except excluding not or next last every each other past ago "
    "since between early late mid following twice netx evry evrey"
)
_CLAUSE_SUFFIX_MODIFIERS = make_word_set("or except excluding ago until till til through thru week")
_UNSUPPORTED_TIME_WORDS = make_word_set("o'clock bimonthly semiweekly biannually sometime someday")
_PERIOD_NOUNS = make_word_set("week weekend month year quarter night")
_REMINDER_NOUNS = make_word_set("reminder reminders alarm alert")
_COMMON_MINUTE_COUNTS = make_word_set("15 20 30 45 60 90")
_AMBIGUOUS_DAY_ABBREVIATIONS = make_word_set("tmo tomo")  # also names

_MIN_SPELL_CHECK_LENGTH = 5
_SPELL_CHECKED_MONTHS = tuple(
    name.lower() for name in MONTH_NAMES if len(name) >= _MIN_SPELL_CHECK_LENGTH
)
_SPELL_CHECKED_DAYS = (*(name.lower() for name in WEEKDAY_NAMES), "tomorrow", "tonight")


def reject_unparsed_time_words(clause_set: ClauseSet, consumed_indexes: AbstractSet[int]) -> None:
    """Raise `PhraseError` for the first date or time word that is not in `consumed_indexes`."""
    cursor = clause_set.cursor
    word_checker = _UnparsedWordChecker(clause_set, consumed_indexes)
    token_ranges = (
        word_checker.check_token(index)
        for index in range(len(cursor.tokens))
        if index not in consumed_indexes
    )
    token_range = (
        next(filter(None, token_ranges), None)
        or find_clause_modifier(clause_set, consumed_indexes)
        or find_ambiguous_run(clause_set, consumed_indexes)
    )
    if token_range:
        raise make_phrase_error(
            _get_whole_words(cursor, token_range),
            "rephrase it, or put it in double quotes if it belongs to the title",
            ErrorCode.MISSING_TITLE,
        )


def _get_whole_words(cursor: TokenCursor, token_range: range) -> str:
    """Return the text of `token_range`, extended to the nearest space on both sides."""
    start_index = token_range.start
    while cursor.tokens[start_index].is_attached:
        start_index -= 1
    stop_index = token_range.stop
    while stop_index < len(cursor.tokens) and cursor.tokens[stop_index].is_attached:
        stop_index += 1
    return cursor.get_source_text(start_index, stop_index)


def _is_misspelling(word: str, correct_word: str) -> bool:
    """Return whether the words differ by about one edit, which is not in the first letter."""
    if word == correct_word or word[:1] != correct_word[0]:
        return False
    if abs(len(word) - len(correct_word)) > 1:
        return False
    return not _generate_deletions(word).isdisjoint(_generate_deletions(correct_word))


def _generate_deletions(word: str) -> set[str]:
    """Return `word` and every string that results from deleting one of its characters."""
    return {word, *(word[:index] + word[index + 1 :] for index in range(len(word)))}


def _is_small_number(word: str) -> bool:
    return word in CARDINAL_WORDS or (word.isdecimal() and len(word) <= 2)


class _UnparsedWordChecker:
    def __init__(self, clause_set: ClauseSet, consumed_indexes: AbstractSet[int]) -> None:
        self._cursor = clause_set.cursor
        self._consumed_indexes = consumed_indexes
        self._timing_indexes = collect_token_indexes(
            clause
            for clause in clause_set.clauses
            if not clause.has_value(FieldMarker, ReminderLeadTime)
        )
        self._has_day = clause_set.has_value(DayExpression, RecurrencePattern, OffsetFromNow)
        self._has_time = clause_set.has_value(TimeRange, OffsetFromNow)
        self._is_recurring = clause_set.has_value(RecurrencePattern)
        self._is_week_unspecified = bool(clause_set.list_unanchored_weekdays())
        self._is_month_unspecified = self._is_week_unspecified or clause_set.has_day_without_month()

    def check_token(self, index: int) -> range | None:
        word = self._get_unparsed_word(index)
        if word[0].isdecimal():
            token_range = self._check_quantity_or_date(index, word) or self._check_hour(index, word)
        else:
            token_range = (
                self._check_clause_modifier(index, word)
                or self._check_unsupported_word(index, word)
                or self._check_unparsed_day(index, word)
            )
        return (
            token_range
            or self._check_qualifier(index, word)
            or self._check_unparsed_date(index, word)
        )

    def _get_unparsed_word(self, index: int) -> str:
        """Return the word at `index`, or "" if a clause consumed it."""
        return "" if index in self._consumed_indexes else self._cursor.get_word(index)

    def _is_timing_token(self, index: int) -> bool:
        return index in self._timing_indexes

    def _check_quantity_or_date(self, index: int, word: str) -> range | None:
        """Detect "3 pm", "3 weeks", "5 times", "March 32", "13/13" and "3rd"."""
        next_word = self._get_unparsed_word(index + 1)
        is_plural_unit = next_word in UNIT_WORDS and len(next_word) > 2 and next_word.endswith("s")
        is_plural_unit &= self._get_unparsed_word(index - 1) != "watch"  # "watch 60 Minutes"
        is_repeat_count = next_word in ("times", "x") and (
            self._is_recurring or self._get_unparsed_word(index - 1) == "for"
        )
        if next_word in MERIDIEM_WORDS or is_plural_unit or is_repeat_count:
            return range(index, index + 2)
        if self._has_day:
            return None
        if self._get_unparsed_word(index - 1) in MONTH_WORDS:
            return range(index - 1, index + 1)
        is_next_to_timing = self._is_timing_token(index - 1) or self._is_timing_token(index + 1)
        is_short_dotted_date = "." in word and len(word) == len("25.03") and is_next_to_timing
        is_date = (
            "/" in word
            or "-" in word
            or word.count(".") == 2
            or word.count(":") == 2
            or is_short_dotted_date
        )
        if next_word in ORDINAL_SUFFIXES and (is_date or self._is_timing_token(index + 2)):
            return range(index, index + 2)
        return range(index, index + 1) if is_date else None

    def _check_hour(self, index: int, word: str) -> range | None:
        """Detect a number that looks like a time, or that stands where a time is expected."""
        previous_word = self._get_unparsed_word(index - 1)
        next_word = self._get_unparsed_word(index + 1)
        if word == "1:1":
            return None
        has_minutes = len(word.partition(":")[2]) == 2
        is_after_timing = self._is_timing_token(index - 1 - (previous_word == ","))
        is_time_expected = is_after_timing or previous_word in ("at", "from", "@")
        is_isolated = not previous_word and (
            not next_word.isalpha() or next_word in CONNECTIVE_WORDS
        )
        if not has_minutes and not (is_time_expected and (is_isolated or not self._has_time)):
            return None
        is_ordinal = next_word in ORDINAL_SUFFIXES and self._has_day
        if is_ordinal and is_content_word(self._get_unparsed_word(index + 2)):
            return None  # "tomorrow 25th reunion"
        is_address = previous_word and self._cursor.get_source_text(index + 1, index + 2).istitle()
        return None if is_address else range(index, index + 1)

    def _check_clause_modifier(self, index: int, word: str) -> range | None:
        """Detect a word that changes an adjacent clause, as in "after 3pm" or "Monday or"."""
        is_after_timing = self._is_timing_token(index - 1)
        is_before_timing = self._is_timing_token(index + 1)
        if word in _CLAUSE_PREFIX_MODIFIERS and is_before_timing:
            return range(index, index + 2)
        if is_after_timing and (
            word in _CLAUSE_SUFFIX_MODIFIERS or (word == "and" and is_before_timing)
        ):
            return range(index - 1, index + 2)
        if (
            word in PERIOD_OFFSETS
            and self._get_unparsed_word(index + 1) in ("month", "year")
            and (is_after_timing or self._is_timing_token(index + 2))
        ):
            return range(index, index + 2)
        return None

    def _check_unsupported_word(self, index: int, word: str) -> range | None:
        """Detect "PST 4pm", "someday", "twice a week", "half seven", "remind me" and "in March"."""
        next_word = self._get_unparsed_word(index + 1)
        is_after_timing = self._is_timing_token(index - 1)
        if (self._has_time or is_after_timing) and is_zone_name(self._cursor, index):
            return range(index, index + 2)
        is_modifier = is_content_word(next_word)
        if word in _UNSUPPORTED_TIME_WORDS or (
            word in MERIDIEM_WORDS and is_after_timing and not is_modifier
        ):
            return range(index, index + 1)
        if (
            word == "every"
            and is_modifier
            and self._cursor.get_source_text(index, index + 3).istitle()
        ):
            return None  # "Every Vote Counts"
        if word in ("every", "twice", "except") or (word == "half" and _is_small_number(next_word)):
            return range(index, index + 3)
        if word in ("remind", "alarm") and next_word in ("me", "") and is_after_timing:
            return range(index, index + 2)
        is_month_phrase = (
            word in ("in", "during", "until", "from", "of") and next_word in MONTH_WORDS
        )
        if is_month_phrase and (self._is_recurring or not self._has_day):
            return range(index, index + 2)
        return None

    def _check_unparsed_day(self, index: int, word: str) -> range | None:
        """Detect "next week", "few days", "Black Friday" and "fridya"."""
        if self._has_day and not self._is_recurring:
            return None
        next_word = self._get_unparsed_word(index + 1)
        is_period = (word in PERIOD_OFFSETS or word == "the") and next_word in _PERIOD_NOUNS
        if is_period or (word in ("few", "several") and next_word in UNIT_WORDS):
            return range(index, index + 2)
        if self._has_day:
            return None
        is_named_day = word in NAMED_DAY_PREFIXES and next_word in WEEKDAY_WORDS
        if is_named_day and self._has_time:
            return range(index, index + 2)
        is_misspelled_day = len(word) >= _MIN_SPELL_CHECK_LENGTH and any(
            _is_misspelling(word, day_name) for day_name in _SPELL_CHECKED_DAYS
        )
        if is_misspelled_day or word in _AMBIGUOUS_DAY_ABBREVIATIONS:
            return range(index, index + 1)
        return None

    def _check_qualifier(self, index: int, word: str) -> range | None:
        """Detect "next week", "in March", "their time", "for 30" and the like."""
        next_word = self._get_unparsed_word(index + 1)
        is_after_timing = self._is_timing_token(index - 1)
        is_next_to_timing = is_after_timing or self._is_timing_token(index + 2)
        is_last_pair = not self._get_unparsed_word(index + 2)
        match word:
            case "next":
                is_qualifier = next_word == "week" and self._is_week_unspecified
            case "in":
                is_qualifier = (
                    next_word in MONTH_WORDS and self._is_month_unspecified and is_next_to_timing
                )
            case "their" | "his" | "her" | "your":
                is_qualifier = next_word == "time" and is_after_timing
            case "for":
                is_qualifier = (
                    next_word in _COMMON_MINUTE_COUNTS and is_after_timing and is_last_pair
                )
            case "no":
                is_qualifier = next_word in _REMINDER_NOUNS and is_last_pair
            case _:
                return None
        return range(index, index + 2) if is_qualifier else None

    def _check_unparsed_date(self, index: int, word: str) -> range | None:
        """Detect "end of week" and "3 Febuary"."""
        if self._has_day:
            return None
        next_word = self._get_unparsed_word(index + 1)
        if word == "end" and next_word == "of":
            noun = self._get_unparsed_word(index + 2)
            is_period = noun in _PERIOD_NOUNS or noun == "day"
            if is_period and not self._get_unparsed_word(index + 3).isalpha():
                return range(index, index + 3)
        for day_word, month_word in ((word, next_word), (next_word, word)):
            if day_word.isdecimal() and any(
                _is_misspelling(month_word, month_name) for month_name in _SPELL_CHECKED_MONTHS
            ):
                return range(index, index + 2)
        return None
