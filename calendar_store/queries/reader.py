"""The read interface to the calendar database. It returns immutable records."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path
lazy import json

from tactful.calendar_store.datetimes import parse_iso_time, to_datetime, to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import (
    Calendar,
    CalendarUpdate,
    Clock,
    ItemRef,
    Occurrence,
    Reminder,
    UpdateKind,
)
from tactful.calendar_store.queries.index_rows import (
    IndexedOccurrence,
    make_now_parameters,
)
from tactful.calendar_store.queries.index_view import IndexView
from tactful.calendar_store.storage.calendar_records import CALENDAR_QUERY, make_calendar
from tactful.calendar_store.storage.index.records import ALL_DAY, ZONED, to_timestamp
lazy from tactful.calendar_store.calendar_names import require_calendar
lazy from tactful.calendar_store.queries.invitations import Invitation, find_invitations
lazy from tactful.calendar_store.queries.overdue import OVERDUE_COUNT_QUERY, OVERDUE_TODO_QUERY
lazy from tactful.calendar_store.queries.reminders import list_reminder_rows, parse_occurrence_key
lazy from tactful.calendar_store.queries.search import search_index
lazy from tactful.calendar_store.queries.stale_sources import (
    STALE_AFTER_SECONDS,
    STALE_SOURCE_QUERY,
    StaleSource,
)
lazy from tactful.calendar_store.storage.versions import (
    TODO_BLOCK_CONDITION,
    ItemVersion,
    StoredItem,
)

MIN_DATE = date(1000, 1, 1)
MAX_DATE = date(2200, 12, 31)

_ITEM_TEXT_QUERY = """
    SELECT i.text, z.text
    FROM item i JOIN zone z ON z.id = i.zone_id JOIN calendar c ON c.id = i.calendar_id
    WHERE coalesce(c.name = :calendar_name, 1) ORDER BY i.id"""
# 1114111 is the largest code point. Unlike LIKE, a range uses the index on `uid`.
_UID_PREFIX_QUERY = """
    SELECT DISTINCT uid FROM item WHERE uid BETWEEN :prefix AND :prefix || char(1114111)"""
_FEED_HOST_QUERY = """
    SELECT s.address FROM source s JOIN link l ON l.source_id = s.id
    JOIN calendar c ON c.id = l.calendar_id WHERE s.kind = 'feed' AND c.name = :calendar_name"""
_ITEM_DIGEST_QUERY = """
    SELECT uid, group_concat(calendar_id || ' ' || zone_id || ' ' || digest) FROM item
    WHERE uid IN (SELECT value FROM json_each(:uids)) GROUP BY uid"""
_MEETING_TEXT_QUERY = """
    SELECT i.text FROM words w CROSS JOIN item i ON i.id = w.item_id
    CROSS JOIN calendar c ON c.id = i.calendar_id
    WHERE instr(w.text, '@') AND c.owner = '' AND instr(i.text, char(10) || 'ATTENDEE')
    ORDER BY w.finish DESC LIMIT :limit"""
_UPDATE_QUERY = """
    SELECT id, at, kind, calendar, uid, recurrence_id, title, start, detail
    FROM news WHERE id > :after_id ORDER BY id"""


class CalendarReader:
    """One read connection, for one thread at a time. `own_addresses` must be in lower case."""

    def __init__(self, path: Path, clock: Clock, own_addresses: Collection[str] = ()) -> None:
        self.path = path
        self.clock = clock
        self._configured_addresses = frozenset(own_addresses)
        self._view = IndexView(path, clock)

    @property
    def own_addresses(self) -> frozenset[str]:
        """The configured addresses and those of the user's sync accounts."""
        rows = self._view.fetch_rows("SELECT address FROM own_address")
        return self._configured_addresses.union(address for (address,) in rows)

    def close(self) -> None:
        self._view.close()

    def limit_stale_items(self, max_count: int) -> None:
        """During an index rebuild, return old times instead of recomputing more items than this."""
        self._view.max_stale_count = max_count

    def may_return_old_times(self) -> bool:
        """Return whether a query can exceed the `max_count` of `limit_stale_items`."""
        with self._view.open_snapshot():
            return self._view.exceeds_stale_limit()

    def get_revision(self) -> int:
        """Return a number that changes whenever any process writes to the database."""
        return self._view.get_revision()

    def is_empty(self) -> bool:
        return not self._view.fetch_rows("SELECT 1 FROM item LIMIT 1")

    def list_calendars(self) -> list[Calendar]:
        return [make_calendar(*columns) for columns in self._view.fetch_rows(CALENDAR_QUERY)]

    def get_calendar(self, name: str) -> Calendar:
        """Return the calendar `name`, ignoring case and accents. Raises `TactError` if unknown."""
        return require_calendar(self.list_calendars(), name)

    def list_stale_sources(self) -> list[StaleSource]:
        parameters = {"oldest_fresh_timestamp": self.clock().timestamp() - STALE_AFTER_SECONDS}
        return list(map(StaleSource._make, self._view.fetch_rows(STALE_SOURCE_QUERY, parameters)))

    def has_account(self) -> bool:
        return bool(
            self._view.fetch_rows("SELECT 1 FROM source WHERE kind NOT IN ('vdir', 'feed')")
        )

    def get_feed_host(self, calendar_name: str) -> str:
        """Return the host of the feed that the calendar mirrors, or an empty string."""
        rows = self._view.fetch_rows(_FEED_HOST_QUERY, {"calendar_name": calendar_name})
        return str(rows[0][0]) if rows else ""

    def get_calendar_headers(self) -> dict[str, str]:
        """Return the VCALENDAR properties of each calendar's imported file, by calendar name."""
        return dict(self._view.fetch_rows("SELECT name, header FROM calendar ORDER BY id"))

    def count_items_by_calendar(self) -> dict[int, int]:
        """Return the item count of each non-empty calendar, by calendar id."""
        return dict(self._view.fetch_rows("SELECT calendar_id, count(*) FROM item GROUP BY 1"))

    def get_day_bounds(self, first_day: date, day_count: int) -> tuple[datetime, datetime]:
        """Return the local midnights before and after the days. Raises if they are out of range."""
        if first_day < MIN_DATE or day_count > (MAX_DATE - first_day).days + 1:
            raise TactError(f"Dates must be in the years {MIN_DATE.year} to {MAX_DATE.year}.")
        start = datetime(first_day.year, first_day.month, first_day.day, tzinfo=self.clock().tzinfo)
        return start, start + timedelta(days=day_count)

    def list_occurrences_on_days(
        self,
        first_day: date,
        day_count: int,
        *,
        include_hidden: bool = False,
        include_cancelled: bool = False,
    ) -> list[Occurrence]:
        start, end = self.get_day_bounds(first_day, day_count)
        return self.list_occurrences(
            start, end, include_hidden=include_hidden, include_cancelled=include_cancelled
        )

    def list_occurrences(
        self,
        start: datetime,
        end: datetime,
        *,
        include_hidden: bool = False,
        include_cancelled: bool = False,
        zone: tzinfo | None = None,
    ) -> list[Occurrence]:
        """Return the events and to-dos that overlap the range, in `zone` or else the user's.

        They are sorted by start, with all-day and then longer occurrences first.
        """
        start_timestamp = int(start.timestamp())
        end_timestamp = int(end.timestamp())
        zone = zone or self.clock().tzinfo
        with self._view.open_snapshot():
            own_addresses = self.own_addresses
            calendars_by_id = {
                calendar.id: calendar
                for calendar in self.list_calendars()
                if include_hidden or not calendar.is_hidden
            }
            rows = self._view.list_occurrences(
                start_timestamp, end_timestamp, include_cancelled=include_cancelled
            )
        sort_entries = []
        for row in rows:
            row_start = row.start
            row_end = row.end
            if row.time_kind != ZONED:
                row_start = to_timestamp(row_start, row.time_kind, zone)
                row_end = to_timestamp(row_end, row.time_kind, zone)
            # The last comparison includes an occurrence of zero length at the start of the range.
            is_in_range = row_start < end_timestamp and (
                row_end > start_timestamp or row_start >= start_timestamp
            )
            if is_in_range and row.calendar_id in calendars_by_id:
                is_timed = row.time_kind != ALL_DAY
                sort_entries.append((row_start, is_timed, -row_end, row.title, row.uid, row))
        sort_entries.sort()
        return [
            _convert_occurrence_row(row, calendars_by_id[row.calendar_id], zone, own_addresses)
            for *_, row in sort_entries
        ]

    def list_busy_spans(self, start: datetime, end: datetime) -> list[tuple[int, int]]:
        """Return the start and end timestamps of at least the range's blocking occurrences.

        A year of them takes a fraction of the time of `list_occurrences`.
        """
        zone = self.clock().tzinfo
        with self._view.open_snapshot():
            own_addresses = self.own_addresses
            calendar_ids = {
                calendar.id
                for calendar in self.list_calendars()
                if not (calendar.is_hidden or calendar.owner)
            }
            rows = self._view.iterate_busy_spans(int(start.timestamp()), int(end.timestamp()))
            return [
                (to_timestamp(row_start, time_kind, zone), to_timestamp(row_end, time_kind, zone))
                for row_start, row_end, time_kind, calendar_id, declined_addresses in rows
                if time_kind != ALL_DAY
                and calendar_id in calendar_ids
                and own_addresses.isdisjoint(declined_addresses.split())
            ]

    def search_occurrences(
        self, text: str, limit: int = 50, *, include_cancelled: bool = False
    ) -> list[Occurrence]:
        """Return one occurrence of each item that contains every term of `text`, nearest first."""
        now = self.clock()
        with self._view.open_snapshot():
            own_addresses = self.own_addresses
            calendars_by_id = {calendar.id: calendar for calendar in self.list_calendars()}
            rows = search_index(self._view, text, limit, now, include_cancelled=include_cancelled)
            rows = self._view.refresh_rows(rows)
        return [
            _convert_occurrence_row(
                row, calendars_by_id[row.calendar_id], now.tzinfo, own_addresses
            )
            for row in rows
        ]

    def list_reminders(
        self, start: datetime, end: datetime, *, include_earlier: bool = False
    ) -> list[Reminder]:
        """Return the reminders due in the half-open range, hidden calendars included, in order.

        `include_earlier` adds earlier reminders of occurrences that begin after `start`.
        """
        zone = self.clock().tzinfo
        with self._view.open_snapshot():
            own_addresses = self.own_addresses
            calendars = [calendar for calendar in self.list_calendars() if not calendar.owner]
            rows = list_reminder_rows(
                self._view,
                calendars,
                int(start.timestamp()),
                int(end.timestamp()),
                zone,
                include_earlier=include_earlier,
            )
        calendar_names = {calendar.id: calendar.name for calendar in calendars}
        reminders = (
            row.to_reminder(calendar_names[row.occurrence.calendar_id], zone, own_addresses)
            for row in rows
            if row.occurrence.calendar_id in calendar_names
        )
        return [reminder for reminder in reminders if reminder.occurrence.can_remind]

    def is_scheduled(self, occurrence_key: str) -> bool:
        """Return whether a reminder's occurrence still exists at that time and can remind."""
        uid, start = parse_occurrence_key(occurrence_key)
        with self._view.open_snapshot():
            own_addresses = self.own_addresses
            calendars_by_id = {calendar.id: calendar for calendar in self.list_calendars()}
            rows = self._view.list_occurrences(start, start)
        zone = self.clock().tzinfo
        return any(
            _convert_occurrence_row(
                row, calendars_by_id[row.calendar_id], zone, own_addresses
            ).can_remind
            for row in rows
            if row.uid == uid and row.start == start
        )

    def list_invitations(self, *, allow_stale: bool = False) -> list[Invitation]:
        """Return what awaits the user's answer in visible, writable calendars, by start.

        With `allow_stale`, it does not wait for a rebuild, and an index in an old format has none.
        """
        now = self.clock()
        with self._view.open_snapshot(should_wait=not allow_stale):
            calendars = [
                calendar
                for calendar in self.list_calendars()
                if not (calendar.is_hidden or calendar.is_read_only or calendar.owner)
            ]
            invitations = find_invitations(self._view, calendars, self.own_addresses, now)
        return sorted(
            invitations,
            key=lambda entry: (to_datetime(entry.occurrence.start, now.tzinfo), entry.ref),
        )

    def list_meeting_texts(self, limit: int) -> list[str]:
        """Return the user's items that mention an address, those that end last first."""
        return [text for (text,) in self._view.fetch_rows(_MEETING_TEXT_QUERY, {"limit": limit})]

    def count_unsent_mail(self) -> int:
        """Return the number of meetings with a change that awaits the user's confirmation."""
        query = "SELECT count(*) FROM outbox WHERE is_pending AND is_reported AND NOT is_approved"
        return int(self._view.fetch_rows(query)[0][0])

    def count_overdue_todos(self) -> int:
        """Return the number of open to-dos in visible calendars whose due time has passed."""
        with self._view.open_snapshot():
            rows = self._view.fetch_rows(OVERDUE_COUNT_QUERY, make_now_parameters(self.clock()))
        return int(rows[0][0])

    def list_overdue_todos(self, today: date, *, include_hidden: bool = False) -> list[Occurrence]:
        """Return the first open occurrence of each of the user's to-dos that precedes `today`."""
        midnight, _ = self.get_day_bounds(today, 1)
        with self._view.open_snapshot():
            calendars_by_id = {calendar.id: calendar for calendar in self.list_calendars()}
            results = self._view.fetch_rows(OVERDUE_TODO_QUERY, make_now_parameters(midnight))
            rows = self._view.refresh_rows([IndexedOccurrence._make(row[1:]) for row in results])
        return [
            row.to_occurrence(calendar.name, midnight.tzinfo, frozenset())
            for row in rows
            if not (calendar := calendars_by_id[row.calendar_id]).is_hidden or include_hidden
        ]

    def get_first_received_timestamp(self) -> int | None:
        """Return when the oldest indexed occurrence was stored, or None if there is none."""
        timestamp: int | None = self._view.fetch_rows("SELECT min(arrived) FROM occurrence")[0][0]
        return timestamp

    def get_versions_by_calendar(self, uid: str) -> dict[str, ItemVersion]:
        """Return the stored version of `uid` in each calendar that has it, by calendar name."""
        stored_items = self._view.fetch_items("item.uid = ?", (uid,))
        return {stored_item.calendar_name: stored_item.version for stored_item in stored_items}

    def get_item_digests(self, uids: Iterable[str]) -> dict[str, str]:
        """Return, by UID, a text that changes whenever an item with that UID does."""
        return dict(self._view.fetch_rows(_ITEM_DIGEST_QUERY, {"uids": json.dumps(list(uids))}))

    def list_visible_todos(self, *, include_closed: bool = True) -> list[StoredItem]:
        """Return the to-dos of the user's own visible calendars.

        Without `include_closed`, those that the index marks as completed or cancelled are omitted.
        """
        return self._view.fetch_items(
            "item.kind = 'VTODO' AND item.closed <= ?"
            " AND NOT calendar.hidden AND calendar.owner = ''",
            (include_closed,),
        )

    def list_todo_blocks(self) -> list[StoredItem]:
        """Return the events of the user's calendars that reserve time for a to-do."""
        return self._view.fetch_items(TODO_BLOCK_CONDITION)

    def list_unindexed_events(self) -> list[StoredItem]:
        """Return the events without a row in the index, such as a cancelled series."""
        return self._view.fetch_items(
            "item.kind = 'VEVENT' AND NOT EXISTS (SELECT 1 FROM occurrence WHERE item_id = item.id)"
        )

    def list_uids_with_prefix(self, prefix: str) -> list[str]:
        return [uid for (uid,) in self._view.fetch_rows(_UID_PREFIX_QUERY, {"prefix": prefix})]

    def list_item_texts(self, calendar_name: str | None = None) -> list[tuple[str, str]]:
        """Return the text and the zone text of each item in one calendar, or in all calendars."""
        return self._view.fetch_rows(_ITEM_TEXT_QUERY, {"calendar_name": calendar_name})

    def list_updates(self, after_id: int) -> list[CalendarUpdate]:
        """Return the updates whose id is greater than `after_id`, oldest first."""
        zone = self.clock().tzinfo
        rows = self._view.fetch_rows(_UPDATE_QUERY, {"after_id": after_id})
        return [
            CalendarUpdate(
                id=update_id,
                detected_at=datetime.fromtimestamp(timestamp, zone),
                kind=UpdateKind(kind),
                ref=ItemRef._make(ref_columns),
                title=title,
                start=to_local_time(parse_iso_time(start_text), zone),
                detail=detail,
            )
            for update_id, timestamp, kind, *ref_columns, title, start_text, detail in rows
        ]


def _convert_occurrence_row(
    row: IndexedOccurrence, calendar: Calendar, zone: tzinfo | None, own_addresses: frozenset[str]
) -> Occurrence:
    """In someone else's calendar, the participation status is that of its owner."""
    if calendar.owner is None:
        return row.to_occurrence(calendar.name, zone, own_addresses)
    address = calendar.owner.address
    return row.to_occurrence(calendar.name, zone, frozenset({address}))._replace(
        owner_address=address
    )
