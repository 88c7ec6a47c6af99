from datetime import date, datetime

import pytest

from tactful.calendar_store.models import (
    PRIORITY_VALUES,
    Occurrence,
    ParticipationStatus,
    get_priority_level,
)


def make_occurrence(**changes):
    occurrence = Occurrence(
        uid="test-uid",
        calendar="Work",
        title="Standup",
        start=datetime(2027, 1, 4, 9),
        end=datetime(2027, 1, 4, 10),
        location="",
        recurrence_id="",
        is_todo=False,
        status="",
        is_busy=True,
    )
    return occurrence._replace(**changes)


@pytest.mark.parametrize(
    ("priority", "expected_level"),
    [(0, "normal"), (1, "high"), (4, "high"), (5, "normal"), (6, "low"), (9, "low")],
)
def test_get_priority_level_follows_rfc_5545_ranges(priority, expected_level):
    assert get_priority_level(priority) == expected_level


@pytest.mark.parametrize("level", ["high", "normal", "low"])
def test_priority_values_map_back_to_their_level(level):
    assert get_priority_level(PRIORITY_VALUES[level]) == level


@pytest.mark.parametrize(
    ("start", "end", "expected_month_days"),
    [
        pytest.param(date(2027, 1, 4), date(2027, 1, 6), [4, 5], id="all-day"),
        pytest.param(datetime(2027, 1, 4, 22), datetime(2027, 1, 5), [4], id="ends-at-midnight"),
        pytest.param(datetime(2027, 1, 4, 22), datetime(2027, 1, 5, 1), [4, 5], id="overnight"),
        pytest.param(datetime(2027, 1, 4), datetime(2027, 1, 4), [4], id="zero-duration"),
        pytest.param(date(2026, 1, 1), date(2028, 1, 1), [3, 4, 5, 6], id="clipped"),
    ],
)
def test_occurrence_lists_overlapped_days(start, end, expected_month_days):
    days = make_occurrence(start=start, end=end).list_days(date(2027, 1, 3), date(2027, 1, 6))
    assert [day.day for day in days] == expected_month_days


@pytest.mark.parametrize(
    ("changes", "expected_result"),
    [
        pytest.param({}, True, id="busy"),
        pytest.param({"is_busy": False}, False, id="transparent"),
        pytest.param({"participation": ParticipationStatus.DECLINED}, False, id="declined"),
        pytest.param({"start": date(2027, 1, 4), "end": date(2027, 1, 5)}, False, id="all-day"),
    ],
)
def test_occurrence_is_blocking_only_when_busy_and_timed(changes, expected_result):
    assert make_occurrence(**changes).is_blocking is expected_result


@pytest.mark.parametrize(
    "changes",
    [{"participation": ParticipationStatus.DECLINED}, {"status": "COMPLETED"}],
    ids=["declined", "completed"],
)
def test_occurrence_cannot_remind_when_closed(changes):
    assert not make_occurrence(**changes).can_remind
