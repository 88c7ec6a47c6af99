"""The final check of a title: its date vocabulary must be recognizable as title text.

A run is a maximal sequence of unparsed words from `time_vocabulary.py`. It is title text if it
modifies a title word ("Morning run"). Any other run is rejected if it could supply a field that
the clauses omit, or could be an operand of an adjacent clause.
"""

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from itertools import groupby, pairwise

from tactful.calendar_store.phrases.grammar.clauses import Clause, ClauseSet, OffsetFromNow
from tactful.calendar_store.phrases.grammar.days import (
    MONTH_WORDS,
    WEEKDAY_WORDS,
    DayExpression,
    make_calendar_day,
)
from tactful.calendar_store.phrases.grammar.durations import UNIT_WORDS
from tactful.calendar_store.phrases.grammar.keywords import NUMBERED_NOUNS
from tactful.calendar_store.phrases.grammar.markers import FieldMarker, ReminderLeadTime
from tactful.calendar_store.phrases.grammar.numbers import (
    CARDINAL_WORDS,
    ORDINAL_SUFFIXES,
    ORDINAL_WORDS,
)
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import (
    DAY_PERIOD_WORDS,
    DayPeriod,
    TimeRange,
    parse_clock_time,
)
from tactful.calendar_store.phrases.grammar.tokens import make_word_set
from tactful.calendar_store.phrases.grammar.weekday_lists import PLURAL_WEEKDAY_WORDS
from tactful.calendar_store.phrases.time_vocabulary import (
    FUNCTION_WORDS,
    HOLIDAY_NAMES,
    HOLIDAY_PREFIXES,
    NAMED_PERIODS,
    PERSONAL_NAMES,
    RELATION_WORDS,
    SEASON_NAMES,
    TIME_NOUNS,
    VARIABLE_TIME_NOUNS,
    is_number,
    is_time_vocabulary,
)
from tactful.calendar_store.phrases.units import MAX_MONTH_DAY, TimeUnit

_TIME_PREPOSITIONS = make_word_set("at around by before after until till during")
_LIMIT_WORDS = make_word_set(
    "in on at for from to of during until till through before after except excluding between "
    "skip skipping"
)
_OFFSET_RELATIONS = make_word_set("before after prior following")
# A number after one of these is a quantity or an identifier, not an hour.
_NUMBER_PREFIXES = (NUMBERED_NOUNS - {"lesson"}).union(
    UNIT_WORDS,
    make_word_set(
        "for with of turns top homework hw assignment lab exam midterm session step tier stage "
        "building hall studio line issue ticket bug pr draft dose volume vol act formula war flat"
    ),
)
# With one of these in the title, "for the week" is a purpose and not a duration.
_PREPARATION_WORDS = make_word_set("prep plan planning shop shopping groceries pack cook buy book")
# These form a compound noun with a period of the day, as in "parents evening".
_PERIOD_COMPOUND_PREFIXES = make_word_set(
    "parents parents' parent's ' open coffee games game quiz family social film movie info "
    "information careers networking sports fun spa team good"
)
# After "before" or "after", these denote a part of the same day.
_DAILY_ROUTINE_NOUNS = VARIABLE_TIME_NOUNS | make_word_set(
    "work school class practice church gym bed standup"
)
_SERIES_QUANTIFIERS = make_word_set("most some odd even").union(ORDINAL_WORDS, ORDINAL_SUFFIXES)
_VAGUE_DAY_NOUNS = make_word_set("weekend weekday midweek")
_RANGE_WORDS = make_word_set("to and & or through thru")
_MAX_HOUR = 12
_MAX_PLAIN_TERM_COUNT = 2


def find_ambiguous_run(clause_set: ClauseSet, consumed_indexes: AbstractSet[int]) -> range | None:
    """Return the token range of the first run that is not recognizable as title text."""
    run_checker = _RunChecker(clause_set, consumed_indexes)
    return next(filter(run_checker.is_ambiguous, run_checker.generate_runs()), None)


class _RunChecker:
    def __init__(self, clause_set: ClauseSet, consumed_indexes: AbstractSet[int]) -> None:
        self._cursor = clause_set.cursor
        self._title_words = {
            index: token.word
            for index, token in enumerate(self._cursor.tokens)
            if index not in consumed_indexes
        }
        clauses = [
            clause
            for clause in clause_set.clauses
            if not clause.has_value(FieldMarker, ReminderLeadTime)
        ]
        self._clauses_by_start = {clause.start_index: clause for clause in clauses}
        self._clauses_by_stop = {clause.stop_index: clause for clause in clauses}
        self._is_film_title = "watch" in self._title_words.values()  # "Watch Rocky 4"
        self._is_recurring = clause_set.has_value(RecurrencePattern)
        self._has_day = clause_set.has_value(DayExpression, RecurrencePattern, OffsetFromNow)
        self._has_time = clause_set.has_value(TimeRange, DayPeriod, OffsetFromNow)

    def generate_runs(self) -> Iterator[range]:
        if not self._clauses_by_start:
            return  # a to-do without a due date
        for is_run, group in groupby(range(len(self._cursor.tokens)), self._is_run_token):
            if is_run:
                indexes = list(group)
                yield range(indexes[0], indexes[-1] + 1)

    def is_ambiguous(self, run: range) -> bool:
        words = [self._title_words[index] for index in run]
        if self._is_offset_from_event(run, words):
            return True
        is_modifier = (
            run.stop in self._title_words
            and self._title_words[run.stop][0].isalpha()
            and words[-1] not in FUNCTION_WORDS | RELATION_WORDS
        )
        if is_modifier:
            return False
        return (
            (not self._has_time and any(self._could_be_time(index, run) for index in run))
            or (not self._has_day and any(self._could_be_day(index, run) for index in run))
            or (self._is_recurring and self._could_limit_series(run, words))
            or self._could_extend_number(run, words)
            or self._could_be_operand(run, words)
        )

    def _is_run_token(self, index: int) -> bool:
        """Return False also for part of a title word, such as the 3 of "Q3"."""
        word = self._title_words.get(index, "")
        if not is_time_vocabulary(word):
            return False
        previous_word = self._title_words.get(index - 1)
        is_suffix = previous_word and self._cursor.tokens[index].is_attached and word[0].isalnum()
        return not is_suffix or is_time_vocabulary(previous_word or "")

    def _get_clause_words(self, clause: Clause | None) -> list[str]:
        indexes = range(clause.start_index, clause.stop_index) if clause else ()
        return list(map(self._cursor.get_word, indexes))

    def _is_offset_from_event(self, run: range, words: list[str]) -> bool:
        """Detect "the day before the exam" and "Monday after the conference"."""
        if any(
            word in UNIT_WORDS and len(word) > 2 and next_word in _OFFSET_RELATIONS
            for word, next_word in pairwise(words)
        ):
            return True
        clause_words = self._get_clause_words(self._clauses_by_stop.get(run.start))
        if not clause_words or words[0] not in _OFFSET_RELATIONS:
            return False
        event_words = {*words, self._cursor.get_word(run.stop)}
        return clause_words[-1] in WEEKDAY_WORDS and event_words.isdisjoint(_DAILY_ROUTINE_NOUNS)

    def _could_be_time(self, index: int, run: range) -> bool:
        """Detect "at dinner", "Friday lunch", "afternoon tomorrow" and "9 tomorrow"."""
        word = self._title_words[index]
        previous_word = self._title_words.get(index - 1, "")
        if word in VARIABLE_TIME_NOUNS:
            return previous_word in _TIME_PREPOSITIONS
        if word == "time":
            return previous_word in ("this", "that", "same")
        following_words = [self._title_words[other] for other in range(index + 1, run.stop)]
        if run.stop not in self._clauses_by_start or any(map(str.isalnum, following_words)):
            return False
        if word in DAY_PERIOD_WORDS:
            is_compound = word == "night" or previous_word in _PERIOD_COMPOUND_PREFIXES
            return not is_compound
        is_name = self._is_film_title or (
            word.isalpha() and self._cursor.get_source_text(index, index + 1).istitle()
        )
        is_attached = self._cursor.tokens[index].is_attached
        is_name |= word == "one" and previous_word in ("on", "to")  # "one on one"
        if previous_word in _NUMBER_PREFIXES or is_attached or (is_name and previous_word):
            return False
        self._cursor.index = index
        clock_time = parse_clock_time(self._cursor)
        if clock_time is None or clock_time.minute % 5:
            return False
        return 0 < clock_time.hour <= _MAX_HOUR or len(word) > 2

    def _could_be_day(self, index: int, run: range) -> bool:
        """Detect "Diwali 7pm", "Labor Day 3pm" and "on Founders Day at noon"."""
        word = self._title_words[index]
        is_season = word in SEASON_NAMES and is_number(self._title_words.get(index + 1, ""))
        is_weekday_code = word == "th" and not self._cursor.tokens[index].is_attached
        if word in HOLIDAY_NAMES or word in _VAGUE_DAY_NOUNS or is_season or is_weekday_code:
            return True
        if word not in ("day", "eve", "year"):
            return False
        preceding_words = [self._title_words.get(index - offset) for offset in (1, 2, 3, 4)]
        is_last_word = index == run.stop - 1
        return preceding_words[0] in HOLIDAY_PREFIXES or (is_last_word and "on" in preceding_words)

    def _could_limit_series(self, run: range, words: list[str]) -> bool:
        """Detect "in summer", "during term" and "most Mondays"."""
        if run.start in self._clauses_by_stop and words[0] == "during":
            return True
        if (
            self._cursor.get_word(run.stop) in PLURAL_WEEKDAY_WORDS
            and words[-1] in _SERIES_QUANTIFIERS
        ):
            return True
        limit_offset = next(
            (offset for offset, word in enumerate(words) if word in _LIMIT_WORDS), -1
        )
        return limit_offset >= 0 and any(
            word in TIME_NOUNS and word not in VARIABLE_TIME_NOUNS and word not in PERSONAL_NAMES
            for word in words[limit_offset:]
        )

    def _could_extend_number(self, run: range, words: list[str]) -> bool:
        """Detect the first number of "2 to 4 months ago", "22 Feb 07", "4 00 pm" and "13 Fri"."""
        clause_words = self._get_clause_words(self._clauses_by_start.get(run.stop))
        if not clause_words:
            return False
        if "hundred" in words or "thousand" in words or words[-1] in _RANGE_WORDS:
            return any(map(is_number, words)) and any(
                is_number(word) or word == "last" for word in clause_words[:2]
            )
        index = run.stop - 1 - (words[-1] == ",")
        digits = self._title_words.get(index, "")
        if (
            not digits.isdecimal()
            or len(digits) > 2
            or self._cursor.tokens[index].is_attached
            or self._cursor.get_word(index - 1) in _NUMBER_PREFIXES
        ):
            return False
        if clause_words[0] in WEEKDAY_WORDS:
            if not 0 < int(digits) <= MAX_MONTH_DAY:
                return False
            day = make_calendar_day(digits, int(digits), None).resolve_from(self._cursor.today)
            return day.weekday() == WEEKDAY_WORDS[clause_words[0]]
        if clause_words[0] in MONTH_WORDS:
            return (
                int(digits) <= MAX_MONTH_DAY
                and len(clause_words[-1]) == 2
                and clause_words[-1].isdecimal()
            )
        return clause_words[0].isdecimal() and (words[-1] != digits or not self._has_day)

    def _could_be_operand(self, run: range, words: list[str]) -> bool:
        """Detect "2 weekends from now", "Labor Day in 2 years" and "Friday for the weekend"."""
        previous_clause = self._clauses_by_stop.get(run.start)
        next_clause = self._clauses_by_start.get(run.stop)
        terms = [
            word for word in words if word not in FUNCTION_WORDS and word not in ORDINAL_SUFFIXES
        ]
        is_whole_title = len(run) == len(self._title_words)
        if previous_clause and run.stop not in self._title_words and not is_whole_title:
            is_dangling = words[-1].isalpha() and words[-1] in FUNCTION_WORDS
            has_unit = any(word in UNIT_WORDS or word == "weekend" for word in terms)
            is_purpose = not _PREPARATION_WORDS.isdisjoint(self._title_words.values())
            return is_dangling or (has_unit and not is_purpose)
        if next_clause is None or not terms:
            return False
        clause_units = set(map(UNIT_WORDS.get, self._get_clause_words(next_clause)))
        is_named_date = terms[-1] in NAMED_PERIODS or terms[-1] in ("day", "eve", *WEEKDAY_WORDS)
        if is_named_date and TimeUnit.YEAR in clause_units and not self._is_recurring:
            return True
        has_quantity = not self._is_film_title and any(
            (word in CARDINAL_WORDS or word.isdecimal()) and len(unit) > 1 and unit in TIME_NOUNS
            for word, unit in pairwise(words)
        )
        is_position = any(
            (word in ORDINAL_WORDS or word in ORDINAL_SUFFIXES) and unit in ("week", "weekend")
            for word, unit in pairwise(words)
        )
        is_long = len(terms) > _MAX_PLAIN_TERM_COUNT and any(
            len(word) > 2 and not is_number(word) for word in terms
        )
        return has_quantity or is_position or is_long
