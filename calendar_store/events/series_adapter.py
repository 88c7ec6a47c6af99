"""Adapts components to recurring-ical-events, which expands each series in naive wall time."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from icalendar import Event, vDDDTypes
from recurring_ical_events import EventAdapter, Series

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.ical.rrule import RecurrenceRule
from tactful.calendar_store.ical.rrule_limits import MAX_OCCURRENCE_COUNT
from tactful.calendar_store.ical.times import (
    ComponentSpan,
    IcalDuration,
    compute_span,
    from_wall_time,
    list_property_values,
    parse_duration_value,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.ical.zones.resolver import ZoneDefinitions

type InstanceFields = tuple[date, date, datetime | None, Component]
"""The start, end, recurrence time and component of one instance."""

type _RecurrenceDate = datetime | tuple[datetime, timedelta]


class ComponentAdapter(EventAdapter):  # type: ignore[misc]
    """A master or, with `recurrence_time`, an override, in the form that the library expects."""

    # The library reads these three attributes.
    rrules: frozenset[str] = frozenset()
    exdates: tuple[date, ...] = ()
    rdates: tuple[_RecurrenceDate, ...] = ()

    def __init__(
        self,
        component: Component,
        span: ComponentSpan,
        series_start: date,
        recurrence_time: datetime | None = None,
    ) -> None:
        self._source_component = component
        self._source_span = span
        self._series_start = series_start
        self._recurrence_time = recurrence_time
        self._period_durations: dict[datetime, IcalDuration] = {}
        wall_start = to_wall_time(span.start, series_start)
        event = Event(
            UID="",
            DTSTART=vDDDTypes(wall_start),
            DTEND=vDDDTypes(wall_start + span.duration.to_timedelta()),
            SEQUENCE=component.get_integer("SEQUENCE"),
        )
        recurrence_id = component.get_property("RECURRENCE-ID")
        if recurrence_time and recurrence_id:
            parameters = {"RANGE": recurrence_id.get_parameter("RANGE")}
            event["RECURRENCE-ID"] = vDDDTypes(recurrence_time, parameters)
        super().__init__(event)

    def has_recurrence_rules(self) -> bool:
        return any(map(self._source_component.get_property, ("RRULE", "RDATE", "EXDATE")))

    def load_recurrence(
        self,
        rules: Sequence[RecurrenceRule],
        exclusion_rules: Sequence[RecurrenceRule],
        zones: ZoneDefinitions,
        window_end: datetime,
    ) -> None:
        """Set `rrules`, `rdates` and `exdates` of a master.

        Rules that the library cannot expand are converted to explicit dates up to `window_end`.
        """
        rdate_values = list_property_values(self._source_component, "RDATE")
        exdate_values = list_property_values(self._source_component, "EXDATE")
        if len(rdate_values) + len(exdate_values) > MAX_OCCURRENCE_COUNT:
            raise InvalidItemError(f"more than {MAX_OCCURRENCE_COUNT:,} RDATE and EXDATE values")
        self.rrules = frozenset(rule.dateutil_text for rule in rules if rule.dateutil_text)
        self.rdates = (
            *[*rule.iterate_times(window_end) for rule in rules if not rule.dateutil_text],
            *[self._parse_rdate(prop, value, zones) for prop, value in rdate_values],
        )
        self.exdates = (
            *[self._parse_exdate(prop, value, zones) for prop, value in exdate_values],
            *[*rule.iterate_times(window_end) for rule in exclusion_rules],
        )

    def _parse_exdate(self, prop: Property, value: str, zones: ZoneDefinitions) -> date:
        """Return a wall time, or a date, which excludes every occurrence on that day."""
        exdate = parse_time_property(prop, zones, value.partition("/")[0])
        return to_wall_time(exdate, self._series_start) if isinstance(exdate, datetime) else exdate

    def _parse_rdate(self, prop: Property, value: str, zones: ZoneDefinitions) -> _RecurrenceDate:
        """Return a wall time or, for a PERIOD value, a wall time and a duration."""
        start_text, _, end_text = value.partition("/")
        start = parse_time_property(prop, zones, start_text)
        if not end_text:
            return to_wall_time(start, self._series_start)
        if "P" in end_text.upper():
            duration = parse_duration_value(end_text)
        else:
            duration = compute_span(start, parse_time_property(prop, zones, end_text)).duration
        recurrence_time = to_wall_time(to_datetime(start, None), self._series_start)
        self._period_durations[recurrence_time] = duration
        return recurrence_time, duration.to_timedelta()

    def resolve_instance(self, wall_start: datetime | None) -> InstanceFields:
        """Return the instance at `wall_start` or, for None, at the component's own times."""
        component = self._source_component
        start, duration = self._source_span
        if wall_start is None:
            end = duration.add_to(start)
            return start, end, self._recurrence_time, component
        start = from_wall_time(wall_start, self._series_start)
        recurrence_time = to_wall_time(start, self._series_start) - self.move_recurrences_by
        end = self._period_durations.get(recurrence_time, duration).add_to(start)
        if type(end) is not type(start):  # a PERIOD of hours in an all-day series
            end = start + timedelta(days=1)
        return start, end, recurrence_time, component


class _WallOccurrence(NamedTuple):
    """A replacement for the library's occurrence class, which costs more than the expansion."""

    adapter: ComponentAdapter
    start: datetime
    end: datetime
    is_generated: bool  # False if the times are those of the component itself

    def is_in_span(self, window_start: datetime, window_end: datetime) -> bool:
        return self.start < window_end and self.end >= window_start


class _WallTimeSeries(Series):  # type: ignore[misc]
    def occurrence(
        self, adapter: ComponentAdapter, start: datetime | None = None, end: datetime | None = None
    ) -> _WallOccurrence:
        """The library's factory hook for each occurrence that it finds."""
        return _WallOccurrence(
            adapter, start or adapter.start, end or adapter.end, start is not None
        )


def expand_series(
    adapters: Sequence[ComponentAdapter], window_start: datetime, window_end: datetime
) -> Iterator[InstanceFields]:
    """Yield the instances that overlap the window, unordered and possibly with duplicates."""
    for occurrence in _WallTimeSeries(adapters).between(window_start, window_end):
        wall_start = occurrence.start if occurrence.is_generated else None
        yield occurrence.adapter.resolve_instance(wall_start)
