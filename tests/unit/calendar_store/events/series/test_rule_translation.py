from datetime import date, datetime, timedelta

import pytest
from dateutil.rrule import rrulestr

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.series.rule_translation import translate_rule_days
from tactful.calendar_store.ical.rrule_text import format_rrule, parse_rrule


@pytest.mark.parametrize("day_offset", [-1, 1])
@pytest.mark.parametrize(
    "rrule",
    [
        "FREQ=MONTHLY",
        "FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=1",
        "FREQ=MONTHLY;BYMONTHDAY=1,15,-1",
        "FREQ=MONTHLY;BYDAY=1TU",
        "FREQ=MONTHLY;BYDAY=-1SU",
        "FREQ=MONTHLY;INTERVAL=2;BYDAY=3MO",
        "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=1",
        "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
    ],
)
def test_translate_rule_days_shifts_every_date(rrule, day_offset):
    local_times = rrulestr(rrule, dtstart=datetime(2027, 1, 1))[:30]
    expected_times = [local_time + timedelta(days=day_offset) for local_time in local_times]
    rule_parts = parse_rrule(rrule)
    translate_rule_days(rule_parts, local_times[0], day_offset)
    assert rrulestr(format_rrule(rule_parts), dtstart=expected_times[0])[:30] == expected_times


@pytest.mark.parametrize(
    "rrule",
    [
        "FREQ=MONTHLY;BYMONTHDAY=30",
        "FREQ=MONTHLY;INTERVAL=2;BYDAY=1TU",
        "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    ],
)
def test_translate_rule_days_refuses_rule_without_equivalent(rrule):
    with pytest.raises(TactError, match="Pass an RRULE"):
        translate_rule_days(parse_rrule(rrule), date(2027, 1, 1), -1)


def test_translate_rule_days_keeps_rule_that_names_no_day():
    rule_parts = parse_rrule("FREQ=MONTHLY")
    translate_rule_days(rule_parts, date(2027, 3, 31), 1)
    assert rule_parts == {"FREQ": "MONTHLY"}
