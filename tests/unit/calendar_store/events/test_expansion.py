from datetime import date, datetime

import pytest

from support.items import (
    list_starts,
    make_component_text,
    make_item,
    make_override_text,
    make_series_text,
)
from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.events.expansion import RecurrenceSet


def test_list_instances_returns_single_event_outside_window():
    recurrence_set = RecurrenceSet(make_item(make_component_text("DTSTART;VALUE=DATE:20270104")))
    (instance,) = recurrence_set.list_instances(datetime(2030, 1, 1), datetime(2030, 2, 1))
    assert (instance.start, instance.end) == (date(2027, 1, 4), date(2027, 1, 5))
    assert instance.recurrence_id == ""


def test_list_instances_is_empty_for_undated_todo():
    assert list_starts(make_item(make_component_text(kind="VTODO"))) == []


def test_list_instances_keeps_wall_time_across_dst():
    recurrence_set = RecurrenceSet(make_item(make_series_text("FREQ=WEEKLY")))
    instances = recurrence_set.list_instances(datetime(2027, 3, 20), datetime(2027, 4, 1))
    assert [instance.start.isoformat() for instance in instances] == [
        "2027-03-22T09:00:00+01:00",
        "2027-03-29T09:00:00+02:00",
    ]


def test_list_instances_applies_rdate_and_exdate_in_utc():
    series_text = make_series_text(
        "FREQ=WEEKLY;COUNT=3", "EXDATE:20270111T080000Z", "RDATE:20270113T140000Z"
    )
    assert list_starts(make_item(series_text)) == ["01-04 09:00", "01-13 15:00", "01-18 09:00"]


def test_list_instances_applies_range_override_to_later_instances():
    override_text = make_override_text("20270118T090000", "20270118T110000", is_range=True)
    item = make_item(make_series_text(), override_text)
    assert list_starts(item) == ["01-04 09:00", "01-11 09:00", "01-18 11:00", "01-25 11:00"]


def test_list_instances_deduplicates_hourly_times_in_dst_gap():
    item = make_item(
        make_component_text(
            "DTSTART;TZID=Europe/Berlin:20270328T010000", "RRULE:FREQ=HOURLY;COUNT=4"
        )
    )
    assert list_starts(item) == ["03-28 01:00", "03-28 03:00", "03-28 04:00"]


def test_find_instance_returns_override_moved_far_from_recurrence_id():
    item = make_item(make_series_text(), make_override_text("20270111T090000", "20270901T090000"))
    instance = RecurrenceSet(item).find_instance("2027-01-11T09:00:00")
    assert instance.start.date() == date(2027, 9, 1)


def test_find_instance_raises_for_unknown_recurrence_id():
    with pytest.raises(TactError, match="no longer exists"):
        RecurrenceSet(make_item(make_series_text())).find_instance("2027-01-12T09:00:00")


def test_list_next_instances_finds_instance_years_ahead():
    recurrence_set = RecurrenceSet(make_item(make_series_text("FREQ=YEARLY;INTERVAL=20")))
    assert recurrence_set.list_next_instances(datetime(2027, 2, 1))[0].start.year == 2047


def test_recurrence_set_rejects_event_without_start():
    with pytest.raises(InvalidItemError, match="DTSTART is missing"):
        RecurrenceSet(make_item(make_component_text("SUMMARY:Standup")))


MOVED_OVERRIDE = make_override_text("20270111T090000", "20270112T150000")
SERIES_TEXTS_BY_NAME = {
    "moved": [make_series_text(), MOVED_OVERRIDE],
    "override only": [MOVED_OVERRIDE],
    "two revisions": [
        make_series_text(),
        make_override_text("20270111T090000", "20270113T150000", "SEQUENCE:2"),
        MOVED_OVERRIDE,
    ],
    "range": [
        make_series_text(),
        make_override_text("20270111T090000", "20270111T110000", is_range=True),
    ],
    "override in UTC without times": [
        make_series_text(),
        make_component_text("RECURRENCE-ID:20270111T080000Z", "SUMMARY:Other"),
    ],
    "override outranked by master": [
        make_series_text("FREQ=WEEKLY;COUNT=4", "SEQUENCE:3"),
        MOVED_OVERRIDE,
    ],
    "period": [make_series_text("FREQ=DAILY;COUNT=2", "RDATE;VALUE=PERIOD:20270201T080000Z/PT3H")],
    "DST gap": [
        make_component_text(
            "DTSTART;TZID=Europe/Berlin:20270327T023000", "DURATION:P1D", "RRULE:FREQ=DAILY;COUNT=3"
        )
    ],
    "all-day": [make_component_text("DTSTART;VALUE=DATE:20270104", "RRULE:FREQ=DAILY;COUNT=2")],
    "floating to-do": [
        make_component_text("DUE:20270104T090000", "RRULE:FREQ=DAILY;COUNT=2", kind="VTODO")
    ],
}


@pytest.mark.parametrize("series_name", SERIES_TEXTS_BY_NAME)
def test_find_indexed_instance_agrees_with_expansion(series_name):
    recurrence_set = RecurrenceSet(make_item(*SERIES_TEXTS_BY_NAME[series_name]))
    instances = recurrence_set.list_instances()
    assert instances
    for instance in instances:
        assert repr(recurrence_set.find_indexed_instance(instance.recurrence_id)) == repr(instance)


@pytest.mark.parametrize(
    "start_line", ["DTSTART;TZID=Europe/Berlin:20270131T023000", "DTSTART;VALUE=DATE:20270131"]
)
@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY",
        "FREQ=DAILY;UNTIL=20270101",
        "FREQ=DAILY;COUNT=70;UNTIL=20270320",
        "FREQ=WEEKLY;BYDAY=MO,TU;COUNT=20",
        "FREQ=WEEKLY;INTERVAL=2;UNTIL=20270328T003000Z",
        "FREQ=MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD",
    ],
)
def test_list_instances_is_unchanged_by_exdate_that_matches_nothing(start_line, rule):
    """Only the series with an exception is expanded by recurring-ical-events."""
    lines = (start_line, "DURATION:P2D", f"RRULE:{rule}")
    recurrence_sets = [
        RecurrenceSet(make_item(make_component_text(*lines, *exception_lines)))
        for exception_lines in ([], ["EXDATE;VALUE=DATE:20200101"])
    ]
    for window_start in (datetime(2027, 1, 1), datetime(2027, 3, 3), datetime(2027, 3, 3, 2, 30)):
        plain_times, expected_times = (
            [entry[:3] for entry in series.list_instances(window_start, datetime(2027, 4, 1))]
            for series in recurrence_sets
        )
        assert plain_times == expected_times


@pytest.mark.parametrize("exception_lines", [(), ("EXDATE:20290306T080000Z",)])
@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;INTERVAL=11",
        "FREQ=WEEKLY;INTERVAL=3;BYDAY=SU,TU;WKST=SU",
        "FREQ=WEEKLY;BYDAY=SU,TU,FR;BYSETPOS=2;WKST=SA",
        "FREQ=WEEKLY;BYDAY=TU;UNTIL=20290315",
        "FREQ=WEEKLY;COUNT=115",
    ],
)
def test_list_instances_in_late_window_match_expansion_from_start(rule, exception_lines):
    recurrence_set = RecurrenceSet(make_item(make_series_text(rule, *exception_lines)))
    window_start, window_end = datetime(2029, 3, 1), datetime(2029, 4, 1)
    expected_instances = [
        instance
        for instance in recurrence_set.list_instances(window_end=window_end)
        if instance.recurrence_time >= window_start
    ]
    assert expected_instances
    assert recurrence_set.list_instances(window_start, window_end) == expected_instances
