"""Conversion between a draft and the texts of the form's fields.

Only the texts that the user changed are parsed. The rest of the draft is kept exactly, including
what a field cannot represent: seconds, a custom time zone, and attendees' participation statuses.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto
from functools import partial
from typing import Any, NamedTuple

from tactful.calendar_store.datetimes import DateFormatter, compute_end, get_elapsed_time, to_date
from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.models import PRIORITY_VALUES, EventDraft
from tactful.calendar_store.phrases.formatter import format_estimate, format_recurrence
from tactful.calendar_store.phrases.parser import (
    parse_date,
    parse_estimate,
    parse_recurrence,
    parse_time_of_day,
)
from tactful.calendar_store.text import sanitize_text
from tactful.ui.presentation.events.event_text import (
    convert_utc_to_local,
    format_alarms,
    format_priority,
)
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.screens.form import field_text


class FieldName(StrEnum):
    """The fields of the form."""

    TITLE = auto()
    START_DAY = auto()
    START_TIME = auto()
    END_DAY = auto()
    END_TIME = auto()
    ALL_DAY = auto()
    ZONE = auto()
    ESTIMATE = auto()
    RRULE = auto()
    CALENDAR = auto()
    PRIORITY = auto()
    LOCATION = auto()
    LINK = auto()
    ATTENDEES = auto()
    ALARMS = auto()
    CATEGORIES = auto()
    NOTES = auto()


type FieldTexts = Mapping[FieldName, str]


class DateTimeFields(NamedTuple):
    """The two fields that hold the start, or the end."""

    day: FieldName
    time: FieldName


START_FIELDS = DateTimeFields(day=FieldName.START_DAY, time=FieldName.START_TIME)
END_FIELDS = DateTimeFields(day=FieldName.END_DAY, time=FieldName.END_TIME)

_TIME_KIND_FIELDS = (FieldName.ALL_DAY, FieldName.ZONE)
_EVENING_START_HOUR = 18
_ONE_DAY = timedelta(days=1)


class FieldError(TactError):
    """The text of the field `field_name` is invalid."""

    def __init__(self, field_name: FieldName, message: str) -> None:
        super().__init__(message, code=ErrorCode.INVALID_FORM_FIELD)
        self.field_name = field_name


@contextmanager
def _attribute_errors_to(field_name: FieldName) -> Iterator[None]:
    try:
        yield
    except TactError as error:
        raise FieldError(field_name, str(error)) from None
    except OverflowError:
        raise FieldError(field_name, "The date is out of range.") from None


def is_all_day(texts: FieldTexts) -> bool:
    return texts[FieldName.ALL_DAY] == "yes"


class FormModel:
    """Formats `draft` as `initial_texts`, and parses edited texts, raising `FieldError`.

    `series_start` is the start of the series, if `draft` is one of its occurrences.
    """

    def __init__(
        self,
        draft: EventDraft,
        state: CalendarState,
        formatter: DateFormatter,
        series_start: date | None = None,
    ) -> None:
        self._state = state
        self._formatter = formatter
        self._stored_draft = draft
        self._local_draft = convert_utc_to_local(draft, state.clock().tzinfo)
        self.initial_texts = self._format_draft(self._local_draft, series_start or draft.start)

    def _format_draft(self, draft: EventDraft, series_start: date | None) -> FieldTexts:
        start = draft.start
        zone = start.tzinfo if isinstance(start, datetime) else self._state.clock().tzinfo
        rrule_text = ""
        if draft.rrule and series_start:
            rrule_text = format_recurrence(draft.rrule, series_start)
        single_line_texts = {
            FieldName.TITLE: draft.title,
            FieldName.START_DAY: _format_day(start),
            FieldName.START_TIME: self._format_time(start, "" if draft.is_todo else "09:00"),
            **self._format_end(draft.end),
            FieldName.ALL_DAY: "no" if draft.is_todo or isinstance(start, datetime) else "yes",
            FieldName.ZONE: field_text.format_zone(zone),
            FieldName.ESTIMATE: format_estimate(draft.estimate),
            FieldName.RRULE: rrule_text,
            FieldName.CALENDAR: draft.calendar,
            FieldName.PRIORITY: format_priority(draft.priority) or "none",
            FieldName.LOCATION: draft.location,
            FieldName.LINK: draft.url,
            FieldName.ATTENDEES: field_text.format_attendees(draft.attendees),
            FieldName.ALARMS: format_alarms(draft, self._formatter),
            FieldName.CATEGORIES: field_text.format_categories(draft.categories),
        }
        texts = {name: sanitize_text(text) for name, text in single_line_texts.items()}
        texts[FieldName.NOTES] = field_text.sanitize_notes(draft.notes)
        return texts

    def _format_time(self, value: date | None, default_text: str) -> str:
        return self._formatter.format_time(value) if isinstance(value, datetime) else default_text

    def _format_end(self, end: date | None) -> FieldTexts:
        """Format `end`. An all-day end is exclusive, and the form shows the last day instead."""
        last_day = end if end is None or isinstance(end, datetime) else end - _ONE_DAY
        return {
            FieldName.END_DAY: _format_day(last_day),
            FieldName.END_TIME: self._format_time(end, "10:00"),
        }

    def format_end_for_duration(self, texts: FieldTexts, duration: timedelta) -> FieldTexts:
        """Return the end fields for an event of `duration`, or none if the start is invalid."""
        with suppress(FieldError, OverflowError):
            start = self._parse_start(texts)
            if start is not None:
                end_texts = self._format_end(compute_end(start, duration))
                if isinstance(start, datetime):
                    return end_texts
                return {FieldName.END_DAY: end_texts[FieldName.END_DAY]}
        return {}

    def _is_any_changed(self, texts: FieldTexts, *field_names: FieldName) -> bool:
        return any(texts[name] != self.initial_texts[name] for name in field_names)

    def parse_draft(self, texts: FieldTexts) -> EventDraft:
        """Return the original draft with the changes in `texts`."""
        start, end = self.parse_time_range(texts)
        parse_attendees = partial(
            field_text.parse_attendees, existing_attendees=self._local_draft.attendees
        )
        # Each field's draft attribute and parser.
        parsers: dict[FieldName, tuple[str, Callable[[str], object]]] = {
            FieldName.TITLE: ("title", str.strip),
            FieldName.CALENDAR: ("calendar", str.strip),
            FieldName.LOCATION: ("location", str.strip),
            FieldName.LINK: ("url", str.strip),
            FieldName.NOTES: ("notes", str.rstrip),
            FieldName.PRIORITY: ("priority", PRIORITY_VALUES.__getitem__),
            FieldName.ESTIMATE: ("estimate", parse_estimate),
            FieldName.CATEGORIES: ("categories", field_text.parse_categories),
            FieldName.ATTENDEES: ("attendees", parse_attendees),
            FieldName.RRULE: ("rrule", partial(self._parse_rrule, start=start)),
        }
        changes: dict[str, Any] = {}
        for field_name, (attribute_name, parse_text) in parsers.items():
            if self._is_any_changed(texts, field_name):
                with _attribute_errors_to(field_name):
                    changes[attribute_name] = parse_text(texts[field_name])
        if self._is_any_changed(texts, FieldName.ALARMS):
            with _attribute_errors_to(FieldName.ALARMS):
                changes["alarms"], changes["alarm_times"] = field_text.parse_alarms(
                    texts[FieldName.ALARMS], self._stored_draft.alarm_times, self._formatter
                )

        schedule_fields = (*START_FIELDS, *END_FIELDS, *_TIME_KIND_FIELDS, FieldName.RRULE)
        if self._is_any_changed(texts, *schedule_fields):
            return replace(self._local_draft, start=start, end=end, **changes)
        return replace(self._stored_draft, **changes)

    def parse_time_range(self, texts: FieldTexts) -> tuple[date | None, date | None]:
        """Return the start and the exclusive end. Only a to-do can lack either."""
        start = self._parse_start(texts)
        end = self._local_draft.end
        if self._local_draft.is_todo:
            return start, end
        if self._is_any_changed(texts, *END_FIELDS, *_TIME_KIND_FIELDS):
            end = self._parse_date_time(texts, END_FIELDS, old_value=end, start=start)
            if not isinstance(end, datetime):
                with _attribute_errors_to(FieldName.END_DAY):
                    end += _ONE_DAY
        assert start is not None
        assert end is not None
        is_timed = isinstance(start, datetime)
        min_duration = timedelta() if is_timed else _ONE_DAY
        if get_elapsed_time(start, end) < min_duration:
            is_same_day = is_timed and start.toordinal() == end.toordinal()
            field_name = FieldName.END_TIME if is_same_day else FieldName.END_DAY
            raise FieldError(field_name, "The event ends before it starts.")
        return start, end

    def _parse_start(self, texts: FieldTexts) -> date | None:
        old_start = self._local_draft.start
        if not self._is_any_changed(texts, *START_FIELDS, *_TIME_KIND_FIELDS):
            return old_start
        if self._local_draft.is_todo and not any(texts[name].strip() for name in START_FIELDS):
            return None
        return self._parse_date_time(texts, START_FIELDS, old_value=old_start)

    def _parse_date_time(
        self,
        texts: FieldTexts,
        fields: DateTimeFields,
        *,
        old_value: date | None,
        start: date | None = None,
    ) -> date:
        """Parse a day and a time. For an end, `start` resolves an hour without am or pm."""
        with _attribute_errors_to(fields.day):
            day = self._parse_day(texts[fields.day].strip())
        time_text = texts[fields.time].strip()
        if is_all_day(texts) or (self._local_draft.is_todo and not time_text):
            return day

        if isinstance(old_value, datetime) and not self._is_any_changed(texts, FieldName.ZONE):
            # An end keeps a zone of its own, as a flight's has, until the zone field is changed.
            zone = old_value.tzinfo
        else:
            with _attribute_errors_to(FieldName.ZONE):
                zone = field_text.parse_zone(texts[FieldName.ZONE], self._state.clock().tzinfo)

        with _attribute_errors_to(fields.time):
            if not time_text:
                raise TactError("Enter a time, like 9:30 or 3pm.")
            if isinstance(start, datetime):
                time_of_day = parse_time_of_day(time_text, start=_get_earliest_end(start, day))
            else:
                time_of_day = parse_time_of_day(time_text, texts[FieldName.TITLE])
            return datetime.combine(day, time_of_day, zone)

    def _parse_day(self, text: str) -> date:
        if not text:
            raise TactError("Enter a date, like friday or 2027-03-05.")
        state = self._state
        settings = state.settings
        day = parse_date(text, state.clock().date(), settings.date_order, settings.working_days)
        state.reader.get_day_bounds(day, 1)  # Raises if the store cannot hold that day.
        return day

    def _parse_rrule(self, text: str, start: date | None) -> str | None:
        if text.strip().lower() in ("", "never", "none", "no"):
            return None
        if start is None:
            raise TactError("A repeating to-do needs a due date.")
        settings = self._state.settings
        return parse_recurrence(text, start, settings.date_order, settings.working_days)


def _format_day(value: date | None) -> str:
    return to_date(value).isoformat() if value else ""


def _get_earliest_end(start: datetime, end_day: date) -> time | None:
    """Return the time that an end hour without am or pm follows, or None if there is none.

    That is the start on the same day, and midnight on the day after an evening start.
    """
    day_offset = (end_day - start.date()).days
    if day_offset == 0:
        return start.time()
    if day_offset == 1 and start.hour >= _EVENING_START_HOUR:
        return time()
    return None
