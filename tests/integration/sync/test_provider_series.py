"""Random rules and edits give the same occurrences on two devices and at each provider."""

import os
import random
from contextlib import closing
from copy import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.devices import (
    SyncDevice,
    list_instances,
    list_occurrences,
)
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import (
    EditScope,
    EventDraft,
    ItemRef,
)
from tactful.calendar_store.sync.engine.confirmations import DeletionChoice

SEED_COUNT = int(os.environ.get("TACT_SYNC_SEEDS", "2"))
BERLIN = ZoneInfo("Europe/Berlin")
ZONE_NAMES = ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Kolkata"]
RULE_TEMPLATES = [
    "FREQ=DAILY;INTERVAL={interval}",
    "FREQ=WEEKLY;INTERVAL={interval};BYDAY={weekday},SU;WKST=SU",
    "FREQ=WEEKLY;INTERVAL={interval};BYDAY={weekday},SU",
    "FREQ=MONTHLY;INTERVAL={interval};BYDAY={week}{weekday}",
    "FREQ=MONTHLY;BYMONTHDAY={day}",
]


def apply_random_edit(device, random_source, title):
    item, instance = random_source.choice(list_instances(device))
    ref = ItemRef("Work", item.uid, instance.recurrence_id)
    scope = random_source.choice(list(EditScope))
    draft = device.get_draft(ref.uid, ref.recurrence_id)
    shift = timedelta(days=random_source.choice([-1, 1, 7]))
    if isinstance(draft.start, datetime):
        shift = random_source.choice([shift, timedelta(hours=2)])
    match random_source.choice(["title", "move", "move", "delete", "undo"]):
        case "title":
            device.editor.edit_item(ref, replace(draft, title=title), scope)
        case "move":
            moved_draft = replace(draft, start=draft.start + shift, end=draft.end + shift)
            device.editor.edit_item(ref, moved_draft, scope)
        case "delete":
            device.editor.delete_item(ref, EditScope.THIS)
        case "undo":
            device.editor.undo_change()


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_series_edits_yield_same_occurrences_everywhere(provider, device, tmp_path, seed):
    """The series crosses Berlin's clock change. Each fake expands it with code of its own."""
    random_source = random.Random(seed)
    calendar = provider.create_calendar()
    calendar.should_discard_exceptions = seed % 4 in (1, 2)
    device.add_source(provider)
    start = date(2027, 3, 23) if seed % 2 else datetime(2027, 3, 23, 9, tzinfo=BERLIN)
    end = start + (timedelta(days=1) if seed % 2 else timedelta(hours=1))
    rrule = random_source.choice(["FREQ=DAILY;COUNT=12", "FREQ=WEEKLY;BYDAY=TU,FR;COUNT=12"])
    device.editor.add_item(
        EventDraft(title="Series", start=start, end=end, calendar="Work", rrule=rrule)
    )
    with closing(SyncDevice(tmp_path / "desktop")) as other_device:
        other_device.add_source(provider)
        for step_index in range(6):
            if not device.list_uids():
                break
            try:
                apply_random_edit(device, random_source, f"Title {step_index}")
            except TactError:
                continue
            expected_occurrences = list_occurrences(device)
            device.run_sync()
            assert calendar.list_all_occurrences() == expected_occurrences
            device.run_sync()
            other_device.run_sync(deletion_choice=DeletionChoice.DELETE)
            assert (
                list_occurrences(device) == list_occurrences(other_device) == expected_occurrences
            )


def make_random_series(random_source, title):
    zone = ZoneInfo(random_source.choice(ZONE_NAMES))
    day = random_source.randint(1, 28)
    start = datetime(2027, 3, day, random_source.choice([0, 9, 23]), 30, tzinfo=zone)
    rule = random_source.choice(RULE_TEMPLATES).format(
        interval=random_source.randint(1, 3),
        weekday=["MO", "TU", "WE", "TH", "FR", "SA", "SU"][start.weekday()],
        week=(day + 6) // 7,
        day=day,
    )
    rule += random_source.choice([";COUNT=15", ";UNTIL=20270428T120000Z"])
    end = start + timedelta(minutes=20)
    return EventDraft(title=title, start=start, end=end, calendar="Work", rrule=rule)


@pytest.mark.parametrize("seed", range(SEED_COUNT // 2))
def test_random_rules_yield_same_occurrences_everywhere(provider, device, tmp_path, seed):
    random_source = random.Random(seed)
    calendar = provider.create_calendar()
    device.add_source(provider)
    for index in range(10):
        device.editor.add_item(make_random_series(random_source, f"Series {index}"))
    expected_occurrences = list_occurrences(device)
    device.run_sync()
    assert calendar.list_all_occurrences() == expected_occurrences
    with closing(SyncDevice(tmp_path / "desktop")) as other_device:
        other_device.add_source(provider)
        assert list_occurrences(other_device) == expected_occurrences
