"""The estimate of a to-do: the duration of "Write the report by friday for 2h"."""

from datetime import timedelta

from tactful.calendar_store.phrases.grammar.clauses import ClauseSet
from tactful.calendar_store.phrases.grammar.durations import DurationExpression
from tactful.calendar_store.phrases.grammar.tokens import make_phrase_error

MAX_ESTIMATE_HOURS = 1000
ESTIMATE_UNIT_REASON = "give the estimate of a to-do in hours or minutes, as in 'for 2h'"


def split_estimate(clause_set: ClauseSet) -> tuple[timedelta | None, ClauseSet]:
    """Return the duration in hours or minutes, if there is one, and the other clauses."""
    estimate_set = ClauseSet(clause_set.cursor, [])
    other_set = ClauseSet(clause_set.cursor, [])
    for clause in clause_set.clauses:
        is_estimate = all(
            isinstance(value, DurationExpression) and value.is_exact for value in clause.values
        )
        (estimate_set if is_estimate else other_set).clauses.append(clause)
    duration = estimate_set.get_unique_value(DurationExpression)
    return duration and validate_estimate(duration.delta, clause_set.cursor.text), other_set


def validate_estimate(estimate: timedelta, source_text: str) -> timedelta:
    """Return `estimate` rounded up to a minute. Raises `PhraseError` if it is out of range."""
    minute = timedelta(minutes=1)
    if not minute <= estimate <= timedelta(hours=MAX_ESTIMATE_HOURS):
        reason = f"an estimate must be from 1 minute to {MAX_ESTIMATE_HOURS} hours"
        raise make_phrase_error(source_text, reason)
    return estimate + -estimate % minute
