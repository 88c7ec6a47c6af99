"""Builds the title and the location from the tokens that are not part of any clause."""

from collections.abc import Set as AbstractSet

from tactful.calendar_store.phrases.grammar.clauses import (
    ClauseSet,
    EndDay,
    EndTime,
    collect_token_indexes,
)
from tactful.calendar_store.phrases.grammar.days import DayExpression
from tactful.calendar_store.phrases.grammar.durations import DurationExpression
from tactful.calendar_store.phrases.grammar.keywords import is_content_word
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.times import DAY_PERIOD_WORDS, TimeRange
from tactful.calendar_store.phrases.grammar.tokens import TokenCursor, is_quoted, make_word_set
from tactful.calendar_store.phrases.title.unparsed_words import reject_unparsed_time_words

_SEPARATOR_CHARACTERS = " ,;:-–—"
_LOCATION_TERMINATORS = make_word_set("with about re for")
_START_VERBS = make_word_set("start starts begins")
_VERBS_BEFORE_BY = make_word_set("drop stop swing come pop")
_REMINDER_PREFIX = ("remind", "me", "to")
# Stands in for quotes while separators are stripped, so that quoted text is not stripped.
_QUOTE_PLACEHOLDER = "\0"


def extract_title_and_location(clause_set: ClauseSet, *, is_todo: bool) -> tuple[str, str]:
    """Raises `PhraseError` if the remaining words contain part of a date or a time."""
    cursor = clause_set.cursor
    consumed_indexes = collect_token_indexes(clause_set.clauses)
    if is_todo:
        preceding_indexes = [clause.start_index - 1 for clause in clause_set.clauses]
        consumed_indexes |= {
            index for index in preceding_indexes if cursor.get_word(index) == "due"
        }
    consumed_indexes |= _find_dangling_words(clause_set)
    prefix_indexes = range(len(_REMINDER_PREFIX))
    if tuple(map(cursor.get_word, prefix_indexes)) == _REMINDER_PREFIX:
        consumed_indexes.update(prefix_indexes)
    reject_unparsed_time_words(clause_set, consumed_indexes)
    consumed_indexes -= _find_shared_words(clause_set)
    location_indexes = _find_location(cursor, consumed_indexes)
    location = _join_tokens(cursor, location_indexes[1:], consumed_indexes)
    consumed_indexes.update(location_indexes)
    return _join_tokens(cursor, range(len(cursor.tokens)), consumed_indexes), location


def _find_dangling_words(clause_set: ClauseSet) -> set[int]:
    """Return the indexes of words that only introduce a clause, as in "table for 7pm"."""
    stop_indexes = {clause.stop_index for clause in clause_set.clauses}
    get_word = clause_set.cursor.get_word
    return {
        index
        for clause in clause_set.clauses
        if clause.has_value(DayExpression, TimeRange)
        and (
            get_word(index := clause.start_index - 1) == "for"
            or (get_word(index) == "of" and index in stop_indexes)
        )
    }


def _find_shared_words(clause_set: ClauseSet) -> set[int]:
    """Return the indexes of clause words that are also part of the title.

    Examples are "Project start March 3", "Drop by Friday" and "tomorrow Morning standup".
    """
    cursor = clause_set.cursor
    has_end = clause_set.has_value(RecurrencePattern, DurationExpression, EndDay, EndTime)
    shared_indexes = set()
    for clause in clause_set.clauses:
        previous_word, first_word, second_word = (
            cursor.get_word(clause.start_index + offset) for offset in (-1, 0, 1)
        )
        is_start_verb = first_word in _START_VERBS and second_word != "of" and not has_end
        is_particle = first_word == "by" and previous_word in _VERBS_BEFORE_BY
        if is_particle or (is_start_verb and previous_word and clause is clause_set.clauses[0]):
            shared_indexes.add(clause.start_index)
        last_index = clause.stop_index - 1
        compound_text = cursor.get_source_text(last_index, last_index + 2)
        if (
            cursor.get_word(last_index) in (*DAY_PERIOD_WORDS, "midnight")
            and is_content_word(cursor.get_word(clause.stop_index))
            and compound_text == compound_text.capitalize()
        ):
            shared_indexes.add(last_index)
    return shared_indexes


def _find_location(cursor: TokenCursor, consumed_indexes: AbstractSet[int]) -> range:
    """Return the token indexes of the first "@location", including the "@", or an empty range."""
    at_sign_indexes = [
        index
        for index, token in enumerate(cursor.tokens)
        if token.word == "@" and not token.is_attached and index not in consumed_indexes
    ]
    if not at_sign_indexes:
        return range(0)
    start_index = at_sign_indexes[0]
    for index in range(start_index + 1, len(cursor.tokens)):
        word = cursor.get_word(index)
        if index in consumed_indexes or word in _LOCATION_TERMINATORS:
            return range(start_index, index)
        if is_quoted(word):
            return range(start_index, index + 1)
    return range(start_index, len(cursor.tokens))


def _join_tokens(cursor: TokenCursor, indexes: range, consumed_indexes: AbstractSet[int]) -> str:
    """Return the original text of the unconsumed `indexes`, without dangling punctuation."""
    fragments = [""]
    for index in indexes:
        if index in consumed_indexes:
            fragments.append("")
            continue
        source_text = cursor.get_source_text(index, index + 1)
        if is_quoted(source_text):
            source_text = _QUOTE_PLACEHOLDER + source_text[1:-1] + _QUOTE_PLACEHOLDER
        fragments[-1] += source_text if cursor.tokens[index].is_attached else f" {source_text}"
    text = " ".join(
        fragment.strip(_SEPARATOR_CHARACTERS)
        for fragment in fragments
        if fragment.strip(_SEPARATOR_CHARACTERS + ".!?")
    )
    return " ".join(text.replace("( )", "").replace(_QUOTE_PLACEHOLDER, "").split())
