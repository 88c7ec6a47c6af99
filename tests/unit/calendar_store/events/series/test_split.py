from datetime import datetime

import pytest

from support.items import list_starts, make_item, make_override_text, make_series_text
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.events.series.split import (
    copy_series_before,
    copy_series_from,
    detach_instance,
    exclude_instance,
)

SPLIT_TIME = datetime(2027, 1, 18, 9)
RANGE_OVERRIDE_TEXT = make_override_text("20270111T090000", "20270111T110000", is_range=True)


@pytest.mark.parametrize(
    "item_text",
    [
        make_series_text(),
        make_series_text("FREQ=WEEKLY;UNTIL=20270201T080000Z"),
        make_series_text("FREQ=DAILY;COUNT=20", "EXDATE:20270105T080000Z,20270119T080000Z"),
        make_series_text("FREQ=WEEKLY;COUNT=4", "RDATE:20270106T080000Z,20270120T080000Z"),
        make_series_text() + make_override_text("20270125T090000", "20270126T090000"),
        make_series_text() + RANGE_OVERRIDE_TEXT,
    ],
    ids=["count", "until", "exdates", "rdates", "override", "range-override"],
)
def test_series_split_partitions_instances(item_text):
    item = make_item(item_text)
    head_starts = list_starts(copy_series_before(item, SPLIT_TIME))
    tail_starts = list_starts(copy_series_from(item, SPLIT_TIME))
    assert head_starts + tail_starts == list_starts(item)
    assert tail_starts[0].startswith("01-18")


def test_copy_series_before_ends_infinite_rule_in_utc():
    head_item = copy_series_before(make_item(make_series_text("FREQ=WEEKLY")), SPLIT_TIME)
    assert head_item.master.get_text("RRULE") == "FREQ=WEEKLY;UNTIL=20270111T080000Z"


def test_copy_series_from_rejects_several_rules():
    item = make_item(make_series_text("FREQ=WEEKLY", "RRULE:FREQ=MONTHLY"))
    with pytest.raises(TactError, match="several recurrence rules"):
        copy_series_from(item, SPLIT_TIME)


def test_detach_instance_reuses_existing_override():
    item = make_item(make_series_text())
    override = detach_instance(item, RecurrenceSet(item).get_instance_at(SPLIT_TIME))
    assert detach_instance(item, RecurrenceSet(item).get_instance_at(SPLIT_TIME)) is override


def test_exclude_instance_keeps_range_override_for_later_instances():
    item = make_item(make_series_text(), RANGE_OVERRIDE_TEXT)
    exclude_instance(item, RecurrenceSet(item).find_instance("2027-01-11T09:00:00"))
    assert list_starts(item) == ["01-04 09:00", "01-18 11:00", "01-25 11:00"]
