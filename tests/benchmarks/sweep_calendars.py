"""Generates the calendars of `sweep.py`. Each shape stresses one dimension of the input."""

from datetime import datetime, timedelta
from random import Random

from support.calendars import OWN_ADDRESS, make_alarm, make_event, make_ics
from support.environment import NOW
from support.sample_calendars import OUTLOOK_VTIMEZONE

CALENDAR_COUNT = 30
COLLEAGUE_COUNT = 10
"""In the shape "calendars", the first calendars belong to `format_address(calendar_index)`."""

_DAY_COUNT = 3 * 365
_FIRST_START = datetime(NOW.year, NOW.month, NOW.day, 7) - timedelta(days=_DAY_COUNT // 2)
_TITLE_WORDS = ("Budget", "Design", "Hiring", "Roadmap", "Vendor", "Launch", "Audit", "Dentist")
_CJK_TITLE_WORDS = ("定例会議", "予算の見直し", "产品评审会", "주간 회의", "採用面接", "客户拜访")
_EXCEPTION_COUNT = 9
_GUEST_COUNT = 40
_NOTE_PARAGRAPH_COUNT = 72  # about 10 kB
# These meetings are 15 kB each, so only every tenth event is one.
_MEETING_INTERVAL = 10


def format_address(person_index):
    return f"person{person_index}@example.org"


def make_calendars(shape, event_count):
    """Return .ics files by calendar name, with `event_count` components in three years."""
    rng = Random(event_count)
    components = []
    while len(components) < event_count:
        start = _FIRST_START + timedelta(
            days=rng.randrange(_DAY_COUNT), minutes=15 * rng.randrange(52)
        )
        components += GENERATORS_BY_SHAPE[shape](rng, len(components), start)
    calendar_count = CALENDAR_COUNT if shape == "calendars" else 1
    zones = [OUTLOOK_VTIMEZONE] if shape == "outlook" else []
    return {
        f"Calendar {index}": make_ics(*zones, *components[index::calendar_count])
        for index in range(calendar_count)
    }


def _format_time(name, wall_time, tzid="Europe/Berlin"):
    return f"{name};TZID={tzid}:{wall_time:%Y%m%dT%H%M%S}"


def _make_title(rng, words=_TITLE_WORDS):
    return f"{rng.choice(words)} {rng.choice(words)} {rng.randrange(500)}"


def _make_events(rng, index, start, *lines, title=None, tzid="Europe/Berlin"):
    return [
        make_event(
            _format_time("DTSTART", start, tzid),
            f"DURATION:PT{rng.choice([15, 30, 60])}M",
            *lines,
            *[make_alarm("-PT15M")] * rng.randrange(2),
            uid=f"e{index}",
            title=title or _make_title(rng),
        )
    ]


def _make_series(rng, index, start):
    """Return a weekly series with excluded and moved occurrences. Every fifth is unbounded."""
    starts = [start + timedelta(weeks=week) for week in rng.sample(range(1, 30), 15)]
    rule = "RRULE:FREQ=WEEKLY" + (";COUNT=30" if rng.randrange(5) else "")
    exclusions = [_format_time("EXDATE", excluded) for excluded in starts[_EXCEPTION_COUNT:]]
    components = _make_events(rng, index, start, rule, *exclusions)
    for moved in starts[:_EXCEPTION_COUNT]:
        recurrence_id = _format_time("RECURRENCE-ID", moved)
        components += _make_events(rng, index, moved + timedelta(hours=1), recurrence_id)
    return components


def _list_participant_lines(rng, own_status, guest_count):
    return [
        f"ORGANIZER:mailto:{format_address(rng.randrange(2000))}",
        f"ATTENDEE;PARTSTAT={own_status};RSVP=TRUE:mailto:{OWN_ADDRESS}",
        *(
            f'ATTENDEE;CN="Doe, P{person}";ROLE=REQ-PARTICIPANT;PARTSTAT=ACCEPTED'
            f":mailto:{format_address(person)}"
            for person in rng.sample(range(2000), guest_count)
        ),
    ]


def _make_meetings(rng, index, start):
    if index % _MEETING_INTERVAL:
        return _make_events(rng, index, start)
    paragraphs = "".join(
        f'<p style="margin:0"><b>Item {number}</b>&nbsp\\;'
        f"{' '.join(f'w{rng.randrange(9000)}' for _ in range(16))}</p>"
        for number in range(_NOTE_PARAGRAPH_COUNT)
    )
    notes = f'DESCRIPTION:{paragraphs}<a href="https://zoom.us/j/{index}">Join Zoom Meeting</a>'
    participants = _list_participant_lines(rng, "ACCEPTED", _GUEST_COUNT)
    return _make_events(rng, index, start, notes, *participants)


def _make_invitations(rng, index, start):
    own_status = "ACCEPTED" if index % 3 else "NEEDS-ACTION"
    return _make_events(rng, index, start, *_list_participant_lines(rng, own_status, 2))


def _make_todos(rng, index, start):
    if index % 10 != 1:
        return _make_events(rng, index, start)
    lines = [f"ESTIMATED-DURATION:PT{rng.choice([15, 30, 120])}M", f"PRIORITY:{rng.randrange(10)}"]
    if rng.randrange(4):
        lines.append(f"DUE;VALUE=DATE:{start:%Y%m%d}")
    return [make_event(*lines, uid=f"e{index}", title=_make_title(rng), kind="VTODO")]


def _make_outlook_events(rng, index, start):
    rule = ["RRULE:FREQ=WEEKLY;COUNT=6"] if index % 20 == 1 else []
    return _make_events(rng, index, start, *rule, tzid="Office Time")


def _make_cjk_events(rng, index, start):
    title = _make_title(rng, _CJK_TITLE_WORDS)
    return _make_events(rng, index, start, "LOCATION:東京本社 第三会議室", title=title)


GENERATORS_BY_SHAPE = frozendict(
    packed=_make_events,
    series=_make_series,
    meetings=_make_meetings,
    invites=_make_invitations,
    calendars=_make_events,
    todos=_make_todos,
    outlook=_make_outlook_events,
    cjk=_make_cjk_events,
)
