"""Decides which calendar each imported item goes to, and which stored item it updates."""

from collections import defaultdict
from dataclasses import dataclass

from tactful.calendar_store.calendar_names import find_calendar, select_local_name
from tactful.calendar_store.editing.calendars import (
    create_calendar,
    get_or_create_default_calendar,
    require_writable,
)
from tactful.calendar_store.editing.config import EditorConfig
from tactful.calendar_store.events.itip import (
    SUPPORTED_METHODS,
)
from tactful.calendar_store.ical.documents import CalendarDocument
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import ItemSummary
from tactful.calendar_store.text import sanitize_text
from tactful.calendar_store.transfer.input_files import InputFile


@dataclass(slots=True, kw_only=True)
class ImportTarget:
    """The destination of one document's items."""

    input_file: InputFile
    document: CalendarDocument
    calendar_name: str  # empty for the default calendar
    is_explicit: bool  # named by the user or by the document, not derived from the file name
    is_requested: bool  # named by the user
    is_single_item: bool  # a ticket or an invitation, not an export
    calendar: Calendar | None  # None until the first item that needs it creates it


def get_declared_name(document: CalendarDocument) -> str:
    """Return the calendar name in the document's header, or "" if it has none."""
    name = document.header.get_text("X-WR-CALNAME") or document.header.get_text("NAME")
    return sanitize_text(name).strip()


class TargetResolver:
    """Selects calendars and stored items inside one transaction."""

    def __init__(self, transaction: Transaction, config: EditorConfig) -> None:
        self._transaction = transaction
        self._config = config
        self._calendars_by_id = {calendar.id: calendar for calendar in transaction.list_calendars()}
        calendars = list(self._calendars_by_id.values())
        chosen_calendar = find_calendar(calendars, config.default_calendar)
        self._upload_calendars = [
            calendar
            for calendar in calendars
            if calendar.is_synced and not calendar.is_read_only and calendar != chosen_calendar
        ]
        self._calendars_by_name: dict[str, Calendar | None] = {}
        self._stored_summaries_by_uid: dict[str, list[ItemSummary]] = defaultdict(list)
        self._non_empty_calendar_ids: set[int] = set()
        for summary in transaction.list_summaries():
            self._stored_summaries_by_uid[summary.uid].append(summary)
            self._non_empty_calendar_ids.add(summary.calendar_id)
        self._imported_summaries_by_uid: dict[str, list[ItemSummary]] = defaultdict(list)

    def resolve_target(
        self, input_file: InputFile, document: CalendarDocument, requested_name: str | None
    ) -> ImportTarget:
        """Choose the calendar: `requested_name`, else the document's name, else the file's."""
        explicit_name = requested_name or get_declared_name(document)
        calendar_name = explicit_name
        # A single file with one event is a ticket or an invitation, not a calendar of its own.
        if not explicit_name and (input_file.is_member or len(document.items) > 1):
            calendar_name = input_file.calendar_name.strip()
        if calendar_name and not requested_name:
            # A name from the file must not upload it to a synced calendar that shares the name.
            local_name = select_local_name(self._upload_calendars, calendar_name)
            if local_name != calendar_name:
                calendar_name = local_name
                explicit_name = ""
        if calendar_name not in self._calendars_by_name:
            calendars = self._transaction.list_calendars()
            self._calendars_by_name[calendar_name] = find_calendar(calendars, calendar_name)
        return ImportTarget(
            input_file=input_file,
            document=document,
            calendar_name=calendar_name,
            is_explicit=bool(explicit_name),
            is_requested=bool(requested_name),
            is_single_item=len(document.items) == 1 and not input_file.is_member,
            calendar=self._calendars_by_name[calendar_name],
        )

    def get_calendar(self, calendar_id: int) -> Calendar:
        return self._calendars_by_id[calendar_id]

    def is_first_import(self, calendar_id: int) -> bool:
        """Return whether the calendar had no items before this import."""
        return calendar_id not in self._non_empty_calendar_ids

    def record_import(self, summary: ItemSummary) -> None:
        """Make a saved item available to `find_summary`."""
        self._imported_summaries_by_uid[summary.uid].append(summary)

    def find_summary(
        self, uid: str, target: ImportTarget, *, is_invitation: bool
    ) -> ItemSummary | None:
        """Return the stored item that an incoming item with `uid` matches.

        An invitation matches a copy in any calendar. But two people's calendars can contain the
        same meeting, so another item matches a copy outside the target calendar only if the input
        does not name a calendar, or if the user has edited it. No item matches across the
        boundary of someone else's calendar.
        """
        imported_summaries = self._imported_summaries_by_uid.get(uid, [])
        stored_summaries = self._stored_summaries_by_uid.get(uid, [])
        if not imported_summaries and not stored_summaries:
            return None
        latest_summaries = {
            summary.calendar_id: summary for summary in (*stored_summaries, *imported_summaries)
        }
        target_calendar = target.calendar
        if (
            target_calendar
            and target_calendar.id in latest_summaries
            and not target_calendar.is_read_only
        ):
            return latest_summaries[target_calendar.id]
        if target_calendar and target_calendar.owner:
            return None
        matches_any_calendar = is_invitation or not target.is_explicit
        read_only_summary = None
        for summary in latest_summaries.values() if is_invitation else stored_summaries:
            calendar = self._calendars_by_id[summary.calendar_id]
            if calendar.owner:
                continue
            if calendar.is_read_only:
                read_only_summary = summary
            elif matches_any_calendar or summary.local_change.is_edited:
                return latest_summaries[summary.calendar_id]
        if not target.is_requested and (is_invitation or target.is_single_item):
            return read_only_summary
        return None

    def get_or_create_calendar(self, target: ImportTarget, kind: str) -> Calendar:
        """Return the target's calendar or, if its source rejects `kind`, the default for `kind`."""
        if target.calendar is None:
            target.calendar = self._initialize_calendar(target)
            self._calendars_by_name[target.calendar_name] = target.calendar
            self._calendars_by_id[target.calendar.id] = target.calendar
        calendar = target.calendar
        if not calendar.supports_kind(kind):
            calendar = get_or_create_default_calendar(self._transaction, self._config, kind)
            self._calendars_by_id[calendar.id] = calendar
        require_writable(calendar)
        return calendar

    def _initialize_calendar(self, target: ImportTarget) -> Calendar:
        """Create the named calendar or select the default one, and store the document's header."""
        header = target.document.header
        if target.calendar_name:
            header_color = header.get_text("X-APPLE-CALENDAR-COLOR") or header.get_text("COLOR")
            calendar = create_calendar(
                self._transaction,
                target.calendar_name,
                default_reminder=self._config.default_reminder,
                color=header_color or target.input_file.color,
            )
        else:
            calendar = get_or_create_default_calendar(self._transaction, self._config)
        if header.get_keyword("METHOD") not in SUPPORTED_METHODS:
            header_text = "\n".join(ical_property.line for ical_property in header.properties)
            self._transaction.initialize_header(calendar.id, header_text)
        return calendar
