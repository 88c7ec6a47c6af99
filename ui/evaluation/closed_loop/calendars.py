"""Generates a persona's calendars from its templates."""

import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tactful.ui.evaluation.closed_loop.models import EventPattern, Persona, SimulatedEvent
from tactful.ui.evaluation.closed_loop.serialization import serialize_calendar, serialize_event

TIME_ZONE = ZoneInfo("Europe/Berlin")
FIRST_MONDAY = datetime(2027, 1, 11, tzinfo=TIME_ZONE)
WEEK_COUNT = 8
_OVERLAP_ACCEPTANCE_RATE = 0.5
_WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


def _generate_title(
    template: EventPattern, persona: Persona, used_titles: set[str], rng: random.Random
) -> str:
    """Return a title that is not in `used_titles`, and add it to `used_titles`."""
    for _ in range(50):
        fields = {key: rng.choice(text.split("|")) for key, text in persona.vocabulary.items()}
        title = rng.choice(template.titles.split("|")).format_map(fields)
        title = title[0].upper() + title[1:]
        if title not in used_titles:
            break
    else:
        title = f"{title} ({len(used_titles)})"
    used_titles.add(title)
    return title


def _generate_event(
    template: EventPattern,
    persona: Persona,
    uid: str,
    title: str,
    start: datetime,
    rng: random.Random,
) -> SimulatedEvent:
    names = persona.vocabulary["name"].lower().split("|")
    companies = persona.vocabulary["company"].lower().split("|")
    domain = persona.address.partition("@")[2]
    attendee_count = rng.randint(*template.attendee_range)
    colleagues = rng.sample(names, len(names)) + [f"staff{index}" for index in range(100)]
    colleagues.sort(key=lambda name: name not in title.lower().split())  # a named person attends
    attendees = [f"{name}@{domain}" for name in colleagues[:attendee_count]]
    is_external = bool(attendees) and rng.random() < template.external_rate
    if is_external:
        company = next((name for name in companies if name in title.lower()), rng.choice(companies))
        for index in range(rng.randint(1, max(1, attendee_count // 2))):
            attendees[index] = f"{colleagues[index]}@{company.replace(' ', '')}.example"
    is_own = not attendees or rng.random() < template.own_organizer_rate
    is_unconfirmed = not is_own and rng.random() < template.unconfirmed_rate
    return SimulatedEvent(
        uid=uid,
        tag=template.tag,
        title=title,
        calendar=template.calendar,
        start=start,
        end=start + timedelta(minutes=template.duration_minutes),
        organizer=persona.address if is_own else rng.choice(attendees[: len(names)]),
        attendees=tuple(attendees),
        is_own=is_own,
        is_external=is_external,
        is_optional=not is_own and rng.random() < template.optional_rate,
        participation_status=(
            rng.choice(("TENTATIVE", "NEEDS-ACTION")) if is_unconfirmed else "ACCEPTED"
        ),
        has_conference=bool(attendees) and rng.random() < template.conference_rate,
        location=rng.choice(template.locations.split("|")),
        is_transparent=template.is_transparent,
        is_recurring=template.weekly_rate is None,
        is_high_stakes=template.is_high_stakes,
        alarm_minutes=template.alarm_minutes,
    )


def _get_start(week: int, weekday: int, hour: float) -> datetime:
    return FIRST_MONDAY + timedelta(weeks=week - 1, days=weekday, hours=hour)


def _sample_start(
    template: EventPattern, week: int, occurrences: Sequence[SimulatedEvent], rng: random.Random
) -> datetime:
    """Sample a start in `week`. An overlap is accepted with `_OVERLAP_ACCEPTANCE_RATE`."""
    while True:
        start = _get_start(week, rng.choice(template.weekdays), rng.choice(template.start_hours))
        end = start + timedelta(minutes=template.duration_minutes)
        has_overlap = any(other.start < end and start < other.end for other in occurrences)
        if not has_overlap or rng.random() < _OVERLAP_ACCEPTANCE_RATE:
            return start


def generate_calendars(
    persona: Persona, rng: random.Random
) -> tuple[list[SimulatedEvent], dict[str, str]]:
    """Return all occurrences, and the .ics text of each calendar."""
    occurrences: list[SimulatedEvent] = []
    lines: dict[str, list[str]] = {}
    used_titles: set[str] = set()

    def add_event(template: EventPattern, starts: Sequence[datetime], rule: str | None) -> None:
        uid = f"{rng.getrandbits(48):012x}@simulated.example"
        title = _generate_title(template, persona, used_titles, rng)
        event = _generate_event(template, persona, uid, title, starts[0], rng)
        lines.setdefault(event.calendar, []).extend(serialize_event(event, persona, rule))
        duration = event.end - event.start
        occurrences.extend(replace(event, start=start, end=start + duration) for start in starts)

    for template in sorted(persona.templates, key=lambda item: item.weekly_rate is not None):
        weeks = range(template.first_week, WEEK_COUNT + 1, template.interval_weeks)
        if template.weekly_rate is None:
            hour = template.start_hours[0]
            starts = [_get_start(week, day, hour) for week in weeks for day in template.weekdays]
            days = ",".join(_WEEKDAY_CODES[day] for day in template.weekdays)
            rule = (
                f"FREQ=WEEKLY;INTERVAL={template.interval_weeks};COUNT={len(starts)};BYDAY={days}"
            )
            add_event(template, sorted(starts), rule)
            continue
        for week in weeks:
            for _ in range(int(template.weekly_rate * rng.uniform(0.7, 1.3) + rng.random())):
                add_event(template, [_sample_start(template, week, occurrences, rng)], None)
    return occurrences, {name: serialize_calendar(name, body) for name, body in lines.items()}
