"""Generates reproducible synthetic calendars of any size, for benchmarks and load tests."""

from datetime import datetime, timedelta
from random import Random

from support.calendars import make_alarm, make_event, make_ics

CALENDAR_SHAPES = ("usual", "endless series", "long notes", "custom zone")

_EVENT_TITLES = (
    "Standup",
    "Design review",
    "Dentist",
    "Yoga",
    "Dinner",
    "Café",
    "定例会議",
    "Piano 🎹",
)
_BOUNDED_RULES = (
    "WEEKLY;COUNT=12",
    "DAILY;COUNT=5",
    "MONTHLY;BYDAY=2TU;COUNT=6",
    "WEEKLY;INTERVAL=2;COUNT=8",
)
OUTLOOK_VTIMEZONE = "\n".join(
    [
        "BEGIN:VTIMEZONE\nTZID:Office Time",
        "BEGIN:STANDARD\nDTSTART:16010101T030000\nTZOFFSETFROM:+0200\nTZOFFSETTO:+0100",
        "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\nEND:STANDARD",
        "BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0200",
        "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\nEND:DAYLIGHT\nEND:VTIMEZONE",
    ]
)
_EARLIEST_START = datetime(2017, 1, 1, 8)


def make_sample_calendar(event_count, shape="usual", seed=5):
    """Return an .ics file of events from 2017 to 2028.

    8% are bounded series. 2% are unbounded: at most 30, unless `shape` is "endless series".
    """
    rng = Random(seed)
    unbounded_count = event_count // 50
    if shape != "endless series":
        unbounded_count = min(unbounded_count, 30)
    components = [OUTLOOK_VTIMEZONE] if shape == "custom zone" else []
    components += [
        _make_random_event(rng, index, shape, is_unbounded=index < unbounded_count)
        for index in range(event_count)
    ]
    return make_ics(*components)


def _make_random_event(rng, index, shape, *, is_unbounded):
    tzid = "Office Time" if shape == "custom zone" else "Europe/Berlin"
    start = _EARLIEST_START + timedelta(days=rng.randrange(4380), minutes=30 * rng.randrange(22))
    lines = [f"DTSTART;TZID={tzid}:{start:%Y%m%dT%H%M%S}", f"DURATION:PT{rng.choice([30, 60])}M"]
    if is_unbounded:
        lines.append("RRULE:FREQ=WEEKLY")
    elif rng.random() < 0.08:
        lines.append(f"RRULE:FREQ={rng.choice(_BOUNDED_RULES)}")
    word_count = 400 if shape == "long notes" else rng.choice([0, 12])
    lines.append("DESCRIPTION:" + " ".join(f"w{rng.randrange(5000)}" for _ in range(word_count)))
    attendee_count = rng.randrange(4)
    lines += [f"ATTENDEE:mailto:p{rng.randrange(90)}@example.org" for _ in range(attendee_count)]
    if rng.randrange(2):
        lines.append(make_alarm("-PT15M"))
    return make_event(*lines, uid=f"e{index}", title=f"{rng.choice(_EVENT_TITLES)} {index % 40}")
