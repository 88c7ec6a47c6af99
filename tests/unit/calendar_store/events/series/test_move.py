from datetime import date, timedelta

import pytest

from support.items import list_starts, make_item, make_override_text, make_series_text
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.series.move import move_series


def shift_series(item, **offset):
    instance = RecurrenceSet(item).find_instance("")
    delta = timedelta(**offset)
    move_series(item, instance, instance.start + delta, instance.end + delta, keep_rules=False)


@pytest.mark.parametrize(
    ("rrule", "expected_rrule"),
    [
        ("FREQ=WEEKLY;BYDAY=MO,SU", "FREQ=WEEKLY;BYDAY=TU,MO"),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,MO;WKST=TU"),
        ("FREQ=MONTHLY;BYDAY=1MO", "FREQ=MONTHLY;BYDAY=1TU"),
        ("FREQ=MONTHLY;BYMONTHDAY=4", "FREQ=MONTHLY;BYMONTHDAY=5"),
        ("FREQ=DAILY;BYHOUR=9", "FREQ=DAILY;BYHOUR=10"),
        ("FREQ=WEEKLY;UNTIL=20270120T000000Z", "FREQ=WEEKLY;UNTIL=20270119T090000Z"),
    ],
    ids=["weekdays", "week-start", "nth-weekday", "month-day", "hour", "until"],
)
def test_move_series_rewrites_rule(rrule, expected_rrule):
    item = make_item(make_series_text(rrule))
    shift_series(item, days=1, hours=1)
    assert item.master.get_text("RRULE") == expected_rrule


@pytest.mark.parametrize(
    "rrule", ["FREQ=DAILY;BYHOUR=9,15", "FREQ=MONTHLY;BYMONTHDAY=4,20", "FREQ=WEEKLY;BYMONTH=1"]
)
def test_move_series_rejects_rule_without_shifted_equivalent(rrule):
    with pytest.raises(TactError, match="specific days or hours"):
        shift_series(make_item(make_series_text(rrule)), days=1, hours=1)


def test_move_series_maps_monthly_exdate_by_index():
    item = make_item(make_series_text("FREQ=MONTHLY;BYDAY=1MO;COUNT=3", "EXDATE:20270201T080000Z"))
    shift_series(item, days=-1)
    assert list_starts(item) == ["01-03 09:00", "03-07 09:00"]


def test_move_series_keeps_time_of_rescheduled_override():
    item = make_item(
        make_series_text("FREQ=WEEKLY;COUNT=3"),
        make_override_text("20270111T090000", "20270112T150000"),
        make_override_text("20270118T090000", "20270118T090000", "SUMMARY:Retro"),
    )
    shift_series(item, hours=1)
    assert list_starts(item) == ["01-04 10:00", "01-12 15:00", "01-18 10:00"]


def test_move_series_converts_timed_series_to_all_day():
    item = make_item(make_series_text("FREQ=WEEKLY;UNTIL=20270111T080000Z"))
    instance = RecurrenceSet(item).find_instance("")
    move_series(item, instance, date(2027, 1, 4), date(2027, 1, 5), keep_rules=False)
    starts = [instance.start for instance in RecurrenceSet(item).list_instances()]
    assert starts == [date(2027, 1, 4), date(2027, 1, 11)]
