"""Discards clauses that are really title words: "Sun Li", "weekly review", "3rd floor"."""

import re
from datetime import timedelta

from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.clauses import (
    Clause,
    ClauseSet,
    EndDay,
    OffsetFromNow,
    collect_token_indexes,
)
from tactful.calendar_store.phrases.grammar.compound_dates import PERIOD_END_ABBREVIATIONS
from tactful.calendar_store.phrases.grammar.days import MONTH_WORDS, WEEKDAY_WORDS, DayExpression
from tactful.calendar_store.phrases.grammar.durations import DurationExpression
from tactful.calendar_store.phrases.grammar.keywords import (
    CONNECTIVE_WORDS,
    START_KEYWORDS,
    is_content_word,
)
from tactful.calendar_store.phrases.grammar.numbers import ORDINAL_SUFFIXES
from tactful.calendar_store.phrases.grammar.recurrence import FREQUENCY_ADVERBS, RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import (
    END_OF_DAY_WORDS,
    NAMED_HOURS,
    DayPeriod,
    TimeRange,
)
from tactful.calendar_store.phrases.grammar.tokens import make_phrase_error, make_word_set
from tactful.calendar_store.phrases.grammar.weekday_lists import (
    COMPACT_WEEKDAY_LISTS,
    PLURAL_WEEKDAY_WORDS,
)

# Followed by a weekday, these form a name such as "Black Friday".
NAMED_DAY_PREFIXES = make_word_set(
    "good black cyber easter palm ash shrove maundy taco super the holy whit trinity great clean "
    "fat pancake giving passion pentecost mothering remembrance advent bowl tgi ruby "
    "casual freaky throwback meatless manic bloody"
)

_ADDRESS_NOUNS = make_word_set("floor street st avenue ave")
_EVENT_NOUNS = make_word_set("meeting call sync chat interview session workshop review break")
_MAX_ADJECTIVE_DURATION = timedelta(hours=12)  # "24 hour fitness" is a name
_COMMON_FRACTIONS = make_word_set("24/7 1/1 1/2 1/3 1/4 2/3 3/4")
_PHONE_NUMBER_PATTERN = re.compile(r"(?!\d(?:00|15|30|45)-\d\d(?:00|15|30|45))\d{3}-\d{4}")
_WEEKDAY_HOMOGRAPHS = make_word_set("sun sat wed mon")


def remove_false_clauses(clause_set: ClauseSet) -> ClauseSet:
    """Return `clause_set` without the clauses that belong to the title."""
    clause_indexes = collect_token_indexes(clause_set.clauses)
    true_clauses = [
        clause
        for clause in clause_set.clauses
        if not _ClauseClassifier(clause_set, clause, clause_indexes).is_title_text()
    ]
    return ClauseSet(clause_set.cursor, true_clauses)


class _ClauseClassifier:
    """Classifies one clause by its adjacent words and by what the other clauses specify."""

    def __init__(self, clause_set: ClauseSet, clause: Clause, clause_indexes: set[int]) -> None:
        cursor = clause_set.cursor
        self._cursor = cursor
        self._clause = clause
        self._other_clauses = ClauseSet(
            cursor, [candidate for candidate in clause_set.clauses if candidate is not clause]
        )
        self._words = [
            token.word for token in cursor.tokens[clause.start_index : clause.stop_index]
        ]
        previous_index = clause.start_index - 1
        self._previous_title_word = (
            "" if previous_index in clause_indexes else cursor.get_word(previous_index)
        )
        self._next_word = cursor.get_word(clause.stop_index)
        # Whether the clause could be an adjective of the next word, as in "weekly review".
        self._is_modifier = (
            clause.stop_index not in clause_indexes
            and self._next_word.isalpha()
            and self._next_word not in CONNECTIVE_WORDS
        )
        self._has_other_day = self._other_clauses.has_value(DayExpression, RecurrencePattern)

    def is_title_text(self) -> bool:
        clause = self._clause
        words = self._words
        if clause.has_value(DayExpression) and words[-1] in ORDINAL_SUFFIXES and self._is_modifier:
            has_month = any(word in MONTH_WORDS for word in words)
            return not has_month and (self._has_other_day or self._next_word in _ADDRESS_NOUNS)
        if clause.has_value(DayExpression) and words[1:] in (["st"], ["nd"], ["rd"], ["th"]):
            return self._has_other_day and not self._other_clauses.has_value(RecurrencePattern)
        if clause.has_value(DurationExpression) and words[0] not in ("for", "lasting"):
            is_redundant = self._has_other_duration() or self._is_days_after_time()
            return (self._is_modifier and is_redundant) or self._is_duration_in_name()
        if clause.has_value(DayPeriod) and words[0] in WEEKDAY_WORDS:
            return self._is_modifier and (self._has_other_day or self._reject_possible_name())
        if clause.has_value(DayPeriod) and not clause.has_value(DayExpression):
            return (
                self._is_modifier
                and words[0] in ("early", "mid", "late")
                and is_content_word(self._next_word)
            )
        if self._is_period_boundary():
            is_adjective = self._is_modifier and is_content_word(self._next_word)
            has_other_day = self._has_other_day and clause.has_value(DayExpression)
            has_other_time = self._other_clauses.has_value(TimeRange) and clause.has_value(
                TimeRange
            )
            return is_adjective or has_other_day or has_other_time
        # "Apollo 11", "the 17" or "555-1234"
        if all(word.isdecimal() or word in ("the", "-") for word in words):
            if clause.has_value(DayExpression):
                return self._has_other_day
            is_phone_number = _PHONE_NUMBER_PATTERN.fullmatch("".join(words)) is not None
            return is_phone_number or (
                self._other_clauses.has_value(TimeRange) and clause.has_value(TimeRange)
            )
        return len(words) == 1 and self._is_title_word(words[0])

    def _is_title_word(self, word: str) -> bool:
        if word in ("today", "tonight"):
            source_text = self._cursor.get_source_text(
                self._clause.start_index, self._clause.stop_index
            )
            return source_text[0] == "2" and self._has_other_day  # "2day workshop on Friday"
        if word in FREQUENCY_ADVERBS:
            return self._is_adverb_in_title()
        if word in PLURAL_WEEKDAY_WORDS:
            return self._previous_title_word in NAMED_DAY_PREFIXES or self._has_single_date()
        if word in COMPACT_WEEKDAY_LISTS:
            # Two letters may be initials, unless a time range follows.
            if len(word) > 2 or self._has_other_duration():
                return False
            if self._has_other_day:
                return True
            source_text = self._cursor.get_source_text(
                self._clause.start_index, self._clause.stop_index
            )
            reason = "write the weekdays as in M/W, or put the title in double quotes"
            raise make_phrase_error(source_text, reason, ErrorCode.MISSING_TITLE)
        if word in WEEKDAY_WORDS:
            return self._previous_title_word in NAMED_DAY_PREFIXES or self._is_weekday_in_title()
        if self._clause.has_value(OffsetFromNow):
            return self._has_other_day or self._other_clauses.has_value(TimeRange)
        if word in NAMED_HOURS:
            return self._other_clauses.has_value(TimeRange)
        return word in _COMMON_FRACTIONS and self._has_other_day

    def _is_period_boundary(self) -> bool:
        """Detect "EOD" or "end of year" without a preposition, as in "end of year party"."""
        return self._words[0] in ("end", "start", *END_OF_DAY_WORDS, *PERIOD_END_ABBREVIATIONS)

    def _is_days_after_time(self) -> bool:
        """Detect the duration of "11am 20 week scan" and "noon 3D printing"."""
        return self._other_clauses.has_value(TimeRange) and any(
            isinstance(value, DurationExpression) and not value.is_exact
            for value in self._clause.values
        )

    def _is_duration_in_name(self) -> bool:
        """Detect "watch 60 minutes" and "24 Hour Fitness"."""
        clause = self._clause
        is_after_clause = clause.start_index > 0 and not self._previous_title_word
        if is_after_clause or self._next_word in _EVENT_NOUNS:
            return False
        unit_text = self._cursor.get_source_text(clause.stop_index - 1, clause.stop_index)
        is_too_long = self._is_modifier and any(
            isinstance(value, DurationExpression) and value.delta > _MAX_ADJECTIVE_DURATION
            for value in clause.values
        )
        is_capitalized = unit_text.istitle() and len(unit_text) > len("Min")
        return is_capitalized or is_too_long or self._previous_title_word == "watch"

    def _has_single_date(self) -> bool:
        """Detect "Tuesdays with Morrie tomorrow", whose date is not the start of a series."""
        cursor = self._cursor
        weekdays = PLURAL_WEEKDAY_WORDS[self._words[0]]
        return not self._other_clauses.has_value(EndDay) and any(
            isinstance(value, DayExpression)
            and cursor.get_word(clause.start_index) not in START_KEYWORDS
            and value.resolve_from(cursor.today).weekday() not in weekdays
            for clause in self._other_clauses.clauses
            for value in clause.values
        )

    def _reject_possible_name(self) -> bool:
        """Raise `PhraseError` for "Saturday Night Live", which is a title or a day and a title."""
        clause = self._clause
        possible_name = self._cursor.get_source_text(clause.start_index, clause.stop_index + 1)
        if possible_name.istitle() and is_content_word(self._next_word):
            reason = "add a date, or put the title in double quotes"
            raise make_phrase_error(possible_name, reason, ErrorCode.MISSING_TITLE)
        return False

    def _has_other_duration(self) -> bool:
        return self._other_clauses.has_value(DurationExpression) or any(
            time_range.end for time_range in self._other_clauses.list_values(TimeRange)
        )

    def _is_adverb_in_title(self) -> bool:
        """Detect "weekly review", "team weekly every Monday" and "weekly with HR on Friday"."""
        if self._is_modifier:
            return True
        if self._previous_title_word and self._other_clauses.has_value(RecurrencePattern):
            return True
        starts_phrase = self._clause.start_index == 0
        return starts_phrase and self._has_other_day and self._next_word in CONNECTIVE_WORDS

    def _is_weekday_in_title(self) -> bool:
        """Detect "plan for Monday tomorrow", "SAT prep" and "lunch with Sun Li"."""
        clause = self._clause
        previous_word = self._previous_title_word
        source_text = self._cursor.get_source_text(clause.start_index, clause.stop_index)
        self._cursor.index = clause.stop_index
        if self._next_word == "." and self._cursor.is_attached() and self._cursor.is_attached(1):
            return self._cursor.peek_word(1).isalpha()  # "Monday.com"
        if self._has_other_day:
            return (
                self._is_modifier
                or previous_word in ("for", "about", "of")
                or (previous_word == "with" and source_text.lower() in _WEEKDAY_HOMOGRAPHS)
                or source_text == "SAT"
            )
        if not self._is_modifier:
            return False
        if source_text.lower() != "sun":
            return source_text == "SAT" and not self._cursor.text.isupper()
        possible_name = self._cursor.get_source_text(clause.start_index, clause.stop_index + 1)
        if possible_name.istitle() and previous_word:
            return True
        reason = "write Sunday, or put the title in double quotes"
        raise make_phrase_error(possible_name, reason, ErrorCode.MISSING_TITLE)
