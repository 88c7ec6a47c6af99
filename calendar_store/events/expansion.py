"""Expands an item into its occurrences.

recurring-ical-events receives each series in naive wall time. Every combination of dates, UTC
times and zones in a file is therefore resolved in one function, `to_wall_time`, and no UTC offset
is computed until an occurrence is known.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from tactful.calendar_store.datetimes import to_datetime
from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import DISPLAYED_KINDS, Item
from tactful.calendar_store.ical.rrule import MAX_YEAR, RecurrenceRule
from tactful.calendar_store.ical.rrule_limits import MAX_RULE_COUNT
from tactful.calendar_store.ical.status import is_closed_todo, is_todo_without_due
from tactful.calendar_store.ical.times import (
    ComponentSpan,
    IcalDuration,
    from_wall_time,
    get_zone,
    parse_span,
    parse_time_property,
    to_wall_time,
)
from tactful.calendar_store.models import ItemKind, ItemStatus
lazy from tactful.calendar_store.events.series_adapter import ComponentAdapter, expand_series

MIN_WALL_TIME = datetime(100, 1, 1)
MAX_WALL_TIME = datetime(MAX_YEAR + 1, 1, 1)

_SEARCH_WINDOW_YEARS = (0, 1, 10, 200)


class RecurrenceInstance(NamedTuple):
    """One occurrence of an item, in the item's own zone."""

    start: date
    end: date
    recurrence_time: datetime | None  # the original start in wall time; None if not recurring
    component: Component

    @property
    def recurrence_id(self) -> str:
        return self.recurrence_time.isoformat() if self.recurrence_time else ""

    @property
    def is_cancelled(self) -> bool:
        return self.component.get_keyword("STATUS") == ItemStatus.CANCELLED


class RecurrenceSet:
    """The occurrences of `item`. Raises `InvalidItemError` if its times or rules are invalid."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.span: ComponentSpan | None = None  # for an undated to-do or an undisplayed kind
        if item.kind in DISPLAYED_KINDS and not is_undated_todo(item):
            self.span = parse_span(item.main_component, item.zones)
        self.is_recurring = self.span is not None and item.is_recurring
        self.rules = self._parse_rules("RRULE") if self.is_recurring else []

    @property
    def series_start(self) -> date:
        """The start of the main component, which defines the series' value type and zone."""
        assert self.span
        return self.span.start

    @property
    def series_duration(self) -> IcalDuration:
        assert self.span
        return self.span.duration

    @property
    def wall_start(self) -> datetime:
        """`series_start` as a wall time."""
        return to_wall_time(self.series_start, self.series_start)

    @property
    def is_short(self) -> bool:
        """Whether the series ends early enough to be expanded in full."""
        return all(rule.is_short for rule in self.rules)

    def list_instances(
        self, window_start: datetime = MIN_WALL_TIME, window_end: datetime = MAX_WALL_TIME
    ) -> list[RecurrenceInstance]:
        """Return the instances that overlap the wall-time window, including cancelled ones.

        The instance of a non-recurring item is returned regardless of the window.
        """
        if self.span is None:
            return []
        try:
            if self.is_recurring:
                return self._expand_window(window_start, window_end)
            return [self._make_main_instance(recurrence_time=None)]
        except (ValueError, OverflowError, IndexError) as error:
            raise InvalidItemError(f"cannot compute the occurrences: {error}") from None

    def find_instance(self, recurrence_id: str) -> RecurrenceInstance | None:
        """Return the instance with `recurrence_id`, or None if the item has no dates.

        An empty `recurrence_id` selects the first instance, or a to-do's first open one. Raises
        `TactError` if the series has no such instance.
        """
        if not self.is_recurring:
            return next(iter(self.list_instances()), None)
        if not recurrence_id:
            return self._find_default_instance()
        instance = self.get_instance_at(datetime.fromisoformat(recurrence_id))
        if instance is None:
            raise TactError("That occurrence no longer exists.")
        return instance

    def find_indexed_instance(self, recurrence_id: str) -> RecurrenceInstance | None:
        """Like `find_instance`, for a `recurrence_id` that is known to exist.

        The usual series needs no expansion for that, and so no import of the libraries.
        """
        overrides = self._list_overrides()
        if not (self.is_recurring and recurrence_id) or self._has_irregular_instances(overrides):
            return self.find_instance(recurrence_id)
        recurrence_time = datetime.fromisoformat(recurrence_id)
        match [entry for entry in overrides if self.get_recurrence_time(entry) == recurrence_time]:
            case []:
                return self._make_generated_instance(recurrence_time)
            case [component]:
                start, duration = self._get_span(component)
            case _:
                return self.find_instance(recurrence_id)
        return RecurrenceInstance(start, duration.add_to(start), recurrence_time, component)

    def get_instance_at(self, recurrence_time: datetime) -> RecurrenceInstance | None:
        for instance in self.list_next_instances(recurrence_time):
            if instance.recurrence_time == recurrence_time:
                return instance
        return None

    def list_next_instances(self, recurrence_time: datetime) -> list[RecurrenceInstance]:
        """Return some of the instances from `recurrence_time` on, sorted by recurrence time.

        The search window grows until it contains at least one instance.
        """
        return self._search_instances(recurrence_time, _SEARCH_WINDOW_YEARS)

    def _search_instances(
        self, recurrence_time: datetime, year_counts: tuple[int, ...]
    ) -> list[RecurrenceInstance]:
        search_margin = self._compute_max_displacement() + timedelta(days=1)
        window_start = max(recurrence_time, MIN_WALL_TIME + search_margin) - search_margin
        for year_count in year_counts:
            last_time = max(recurrence_time, self.wall_start) + timedelta(days=366 * year_count)
            instances = [
                instance
                for instance in self.list_instances(window_start, last_time + search_margin)
                if instance.recurrence_time
                and recurrence_time <= instance.recurrence_time <= last_time
            ]
            if instances:
                return sorted(instances, key=lambda instance: instance.recurrence_id)
        return []

    def iterate_instances(self, recurrence_time: datetime) -> Iterator[RecurrenceInstance]:
        """Yield the instances from `recurrence_time` on, sorted by recurrence time."""
        # After each batch the search continues in a window of a year, not of a day.
        year_counts: tuple[int, ...] = _SEARCH_WINDOW_YEARS
        while instances := self._search_instances(recurrence_time, year_counts):
            yield from instances
            assert instances[-1].recurrence_time
            recurrence_time = instances[-1].recurrence_time + timedelta(seconds=1)
            year_counts = _SEARCH_WINDOW_YEARS[1:]

    def get_recurrence_time(self, override: Component) -> datetime:
        """Return the RECURRENCE-ID of `override` as a wall time of the series."""
        recurrence_id = override.get_property("RECURRENCE-ID")
        assert recurrence_id
        return to_wall_time(parse_time_property(recurrence_id, self.item.zones), self.series_start)

    def _has_irregular_instances(self, overrides: list[Component]) -> bool:
        """Return whether an instance can differ from both the master and its own override."""
        return bool(self.item.main_component.get_property("RDATE")) or any(
            prop.name in ("RRULE", "RDATE", "EXDATE")
            or (prop.name == "RECURRENCE-ID" and prop.get_parameter("RANGE"))
            for override in overrides
            for prop in override.properties
        )

    def _compute_max_displacement(self) -> timedelta:
        """Return the largest distance between an override's start and its recurrence time."""
        override_offsets = [timedelta()]
        for override in self._list_overrides():
            if override.get_property("DTSTART") or override.get_property("DUE"):
                start = to_wall_time(self._get_span(override).start, self.series_start)
                override_offsets.append(abs(start - self.get_recurrence_time(override)))
        return max(override_offsets)

    def _make_main_instance(self, recurrence_time: datetime | None) -> RecurrenceInstance:
        assert self.span
        start, duration = self.span
        return RecurrenceInstance(
            start, duration.add_to(start), recurrence_time, self.item.main_component
        )

    def _find_default_instance(self) -> RecurrenceInstance:
        main_component = self.item.main_component
        # Without exceptions, DTSTART is the first instance (RFC 5545, 3.8.5.3).
        if (
            self.item.kind == ItemKind.TODO
            and self._has_exceptions
            and not is_closed_todo(main_component)
        ):
            instance = None
            for instance in self.iterate_instances(MIN_WALL_TIME):
                if not is_closed_todo(instance.component):
                    break
            if instance:  # the first open one, or else the last
                return instance
        return self._make_main_instance(self.wall_start)

    def _parse_rules(self, property_name: str) -> list[RecurrenceRule]:
        master = self.item.master
        if master is None:
            return []
        rule_texts = dict.fromkeys(
            prop.value for prop in master.get_properties(property_name) if prop.value.strip()
        )
        if len(rule_texts) > MAX_RULE_COUNT:
            raise InvalidItemError(f"more than {MAX_RULE_COUNT} recurrence rules")
        return [RecurrenceRule(text, self.series_start, len(rule_texts)) for text in rule_texts]

    def _expand_window(
        self, window_start: datetime, window_end: datetime
    ) -> list[RecurrenceInstance]:
        series_start = self.series_start
        instances = (
            self._expand_plain_series(window_start, window_end)
            if self._is_plain_series
            else self._expand_with_exceptions(window_start, window_end)
        )
        if get_zone(series_start) and any(rule.is_subdaily for rule in self.rules):
            return _deduplicate_by_timestamp(instances)
        return instances

    @property
    def _is_plain_series(self) -> bool:
        """Whether one rule, which begins at DTSTART or later, defines all instances."""
        if len(self.rules) != 1 or self._has_exceptions:
            return False
        return (self.rules[0].until or MAX_WALL_TIME) >= self.wall_start

    @property
    def _has_exceptions(self) -> bool:
        exception_properties = map(
            self.item.main_component.get_property, ("RDATE", "EXDATE", "EXRULE")
        )
        return bool(self.item.overrides) or any(exception_properties)

    def _expand_plain_series(
        self, window_start: datetime, window_end: datetime
    ) -> list[RecurrenceInstance]:
        """Importing recurring-ical-events would take as long as the rest of `tact add`."""
        duration = self.series_duration.to_timedelta()
        rule_times = self.rules[0].iterate_times(window_end, self._advance_start(window_start))
        # DTSTART is the first instance, even if the rule does not match it (RFC 5545, 3.8.5.3).
        wall_times = dict.fromkeys([self.wall_start, *rule_times])
        return [
            self._make_generated_instance(wall_time)
            for wall_time in wall_times
            if wall_time < window_end and wall_time + duration >= window_start
        ]

    def _advance_start(self, window_start: datetime) -> datetime:
        """Return `wall_start`, or a later start with the same instances from `window_start` on."""
        if (
            window_start <= self.wall_start
            or len(self.rules) != 1
            or self._has_irregular_instances(self._list_overrides())
        ):
            return self.wall_start
        duration = min(abs(self.series_duration.to_timedelta()), window_start - self.wall_start)
        return self.rules[0].advance_start(window_start - duration)

    def _make_generated_instance(self, recurrence_time: datetime) -> RecurrenceInstance:
        start = from_wall_time(recurrence_time, self.series_start)
        end = self.series_duration.add_to(start)
        return RecurrenceInstance(start, end, recurrence_time, self.item.main_component)

    def _expand_with_exceptions(
        self, window_start: datetime, window_end: datetime
    ) -> list[RecurrenceInstance]:
        series_start = self.series_start
        instances_by_time: dict[datetime | None, RecurrenceInstance] = {}
        adapters = self._create_adapters(window_start, window_end)
        for start, end, recurrence_time, component in expand_series(
            adapters, window_start, window_end
        ):
            if recurrence_time not in instances_by_time:
                instance = RecurrenceInstance(start, end, recurrence_time, component)
                instances_by_time[recurrence_time] = instance
        return sorted(
            instances_by_time.values(),
            key=lambda instance: (
                to_wall_time(instance.start, series_start),
                instance.recurrence_time,
            ),
        )

    def _create_adapters(
        self, window_start: datetime, window_end: datetime
    ) -> list[ComponentAdapter]:
        adapters = [
            ComponentAdapter(
                override,
                self._get_span(override),
                self.series_start,
                self.get_recurrence_time(override),
            )
            for override in self._list_overrides()
        ]
        master = self.item.master
        if master:
            span = self._get_span(master)
            if (wall_start := self._advance_start(window_start)) != self.wall_start:
                span = span._replace(start=from_wall_time(wall_start, self.series_start))
            master_adapter = ComponentAdapter(master, span, self.series_start)
            exclusion_rules = self._parse_rules("EXRULE")
            master_adapter.load_recurrence(self.rules, exclusion_rules, self.item.zones, window_end)
            adapters.append(master_adapter)
        return adapters

    def _get_span(self, component: Component) -> ComponentSpan:
        """Return the span of `component`. An override without times keeps its original ones."""
        if component.get_property("DTSTART") or component.get_property("DUE"):
            span = parse_span(component, self.item.zones)
            if span:
                return span
        start = from_wall_time(self.get_recurrence_time(component), self.series_start)
        return ComponentSpan(start=start, duration=self.series_duration)

    def _list_overrides(self) -> list[Component]:
        return [override for override in self.item.overrides if override.name == self.item.kind]


def is_undated_todo(item: Item) -> bool:
    """DTSTART is when a to-do can begin (RFC 5545, 3.8.2.4). Only a series needs it as a date."""
    return is_todo_without_due(item.main_component) and not item.is_recurring


def _deduplicate_by_timestamp(instances: list[RecurrenceInstance]) -> list[RecurrenceInstance]:
    """A wall time in a DST gap is the same instant as the wall time one hour later."""
    instances_by_timestamp = {
        (to_datetime(instance.start, UTC).timestamp(), instance.component): instance
        for instance in instances
    }
    return list(instances_by_timestamp.values())
