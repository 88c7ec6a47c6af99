"""The parser and the generated VTIMEZONEs, compared with icalendar and zoneinfo."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest

from support.requirements import require_shared_data
from tactful.calendar_store.ical.parser import parse_components, unfold_lines
from tactful.calendar_store.ical.zones.resolver import resolve_zone
from tactful.calendar_store.ical.zones.rules import generate_vtimezone

TEXT_PROPERTIES = ("SUMMARY", "LOCATION", "DESCRIPTION")


def summarize_component(component):
    property_counts = Counter(
        (ical_property.name, str(dict(ical_property.parameters)))
        for ical_property in component.properties
        if ical_property.name and ical_property.value
    )
    texts = [component.get_text(name) for name in TEXT_PROPERTIES]
    children = [summarize_component(child) for child in component.children]
    return component.name, property_counts, texts, children


def summarize_reference_component(component):
    _begin, *property_items, _end = component.property_items(recursive=False)
    property_counts = Counter(
        (name, str(dict(value.params))) for name, value in property_items if value != ""
    )
    texts = [str(component.get(name, "")) for name in TEXT_PROPERTIES]
    children = [summarize_reference_component(child) for child in component.subcomponents]
    return component.name, property_counts, texts, children


@pytest.mark.filterwarnings("ignore:Timezone .* is a globally unique TZID")
def test_parser_matches_icalendar_on_public_files():
    events = [
        component
        for path in sorted(require_shared_data("data/calendars/public").rglob("*.ics"))
        for calendar in parse_components(unfold_lines(path.read_text("utf-8-sig")))
        for component in calendar.children
        if component.name == "VEVENT"
    ]
    assert len(events) > 100
    for event in events:
        reference_event = icalendar.Event.from_ical(event.to_text())
        assert summarize_component(event) == summarize_reference_component(reference_event)


@pytest.mark.parametrize(
    "zone_name", ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"], ids=str
)
def test_generated_vtimezone_matches_zoneinfo_at_every_hour(zone_name):
    reference_zone = ZoneInfo(zone_name)
    generated_zone = resolve_zone("Unnamed", generate_vtimezone(zone_name, reference_zone))
    for hour_index in range(365 * 24):
        utc_time = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=hour_index)
        expected_text = utc_time.astimezone(reference_zone).isoformat()
        assert utc_time.astimezone(generated_zone).isoformat() == expected_text
