"""A read connection that returns index rows for any range, inside or outside the index window."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from tactful.calendar_store.database.connection import limit_page_cache, open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.datetimes import EPOCH, SECONDS_PER_DAY
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.models import Clock, ItemStatus
from tactful.calendar_store.queries.index_rows import (
    OCCURRENCE_COLUMNS,
    ZONE_MARGIN_SECONDS,
    IndexedAlarm,
    IndexedOccurrence,
)
from tactful.calendar_store.storage.index.records import (
    MAX_SHORT_DURATION_SECONDS,
    AlarmRecord,
    get_index_window,
    to_index_seconds,
)
from tactful.calendar_store.storage.index.staleness import (
    is_index_stale,
    load_index_stamp,
    make_stale_condition,
)
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA

# A query of an up-to-date index, within its window, needs none of these.
lazy from tactful.calendar_store.queries.computed_rows import (
    ComputedRows,
    compute_rows,
    widen_to_years,
)
lazy from tactful.calendar_store.storage.index.rebuild import rebuild_index
lazy from tactful.calendar_store.storage.versions import SqlParameters, StoredItem, select_items

type BusySpanRow = tuple[int, int, int, int, str]
"""The start, end, time kind, calendar id and declined addresses of a busy occurrence."""

# The largest distance from an unbounded series' occurrence at which its alarms are found.
_MAX_ALARM_OFFSET_SECONDS = 360 * SECONDS_PER_DAY

# If a rebuild fails, as on a full disk, another one is started after this time.
_REBUILD_RETRY_SECONDS = 60
_UNLIMITED_COUNT = 2**62  # within SQLite's integer range

_OCCURRENCE_COLUMN_COUNT = len(IndexedOccurrence._fields)
_SHORT_CONDITION = f"""o.long = 0 AND o.finish >= :start
    AND o.start BETWEEN :start - {MAX_SHORT_DURATION_SECONDS} AND :end"""
_LONG_CONDITION = "o.long = 1 AND o.start <= :end AND o.finish >= :start"
# Short occurrences are read in the order of their items, which loads each database page once. The
# unary plus disables the index `occurrence_start`, whose order is random in both tables.
_RANGE_QUERY_TEMPLATE = f"""
    SELECT {{columns}} FROM item i CROSS JOIN occurrence o ON o.item_id = i.id
    WHERE i.id IN (SELECT item_id FROM occurrence o WHERE {_SHORT_CONDITION})
        AND +{_SHORT_CONDITION} AND {{condition}}
    UNION ALL SELECT {{columns}} FROM occurrence o CROSS JOIN item i ON i.id = o.item_id
    WHERE {_LONG_CONDITION} AND {{condition}}"""
_OCCURRENCE_QUERY = _RANGE_QUERY_TEMPLATE.format(
    columns=OCCURRENCE_COLUMNS, condition="(:is_in_window OR NOT i.endless)"
)
# New zone rules move an occurrence by at most a day, which the range's margin covers. An unbounded
# series without rows on both sides of the range may have been indexed for other years.
_RANGE_ITEM_QUERY = f"""
    SELECT o.item_id FROM occurrence o WHERE {_SHORT_CONDITION} OR {_LONG_CONDITION}
    UNION SELECT id FROM item i WHERE endless AND NOT (
        EXISTS (SELECT 1 FROM occurrence WHERE item_id = i.id AND start < :start - :margin)
        AND EXISTS (SELECT 1 FROM occurrence WHERE item_id = i.id AND start > :end + :margin))"""
_BUSY_SPAN_QUERY = _RANGE_QUERY_TEMPLATE.format(
    columns="o.start, o.finish, o.anchoring, i.calendar_id, o.declined_by", condition="o.busy"
)
# Each part reads one index range. The second repeats the condition of the index `alarm_early`.
_ALARM_QUERY_TEMPLATE = """
    {selection} AND a.due BETWEEN :start - 86400 AND :end
        AND (a.due >= :start OR a.start >= :start)
    UNION ALL {selection} AND a.start - a.due > 86400
        AND a.start >= :start AND +a.due < :start - 86400"""
_ALARM_QUERY = _ALARM_QUERY_TEMPLATE.format(
    selection=f"""
    SELECT {OCCURRENCE_COLUMNS}, a.start, a.recurrence_id, a.due, a.shift, a.acknowledged
    FROM alarm a CROSS JOIN occurrence o USING (item_id, start, recurrence_id)
    CROSS JOIN item i ON i.id = a.item_id WHERE (:is_in_window OR NOT i.endless)"""
)
_ALARM_ITEM_QUERY = f"""
    {_ALARM_QUERY_TEMPLATE.format(selection="SELECT a.item_id FROM alarm a WHERE 1")}
    UNION {_RANGE_ITEM_QUERY}"""


class IndexView:
    """Reads the index, and computes rows from the items where it is stale or does not reach.

    A query that touches more than `max_stale_count` stale items returns their old rows instead.
    """

    def __init__(self, path: Path, clock: Clock) -> None:
        self._path = path
        self._clock = clock
        self.max_stale_count = _UNLIMITED_COUNT
        self._connection = open_connection(path, CALENDAR_SCHEMA)
        limit_page_cache(self._connection)
        self._window_start = 0
        self._window_end = 0
        self._expanded_rows: dict[tuple[object, ...], ComputedRows] = {}
        self._stale_condition = ""  # empty if the index is up to date
        self._next_rebuild_time = 0.0
        self._recomputed_rows: dict[tuple[object, ...], ComputedRows] = {}

    def close(self) -> None:
        self._connection.close()

    def fetch_rows(self, query: str, parameters: Mapping[str, object] = frozendict()) -> list[Any]:
        with translate_sqlite_errors(self._path):
            return self._connection.execute(query, dict(parameters)).fetchall()

    def fetch_items(self, where_clause: str, parameters: SqlParameters = ()) -> list[StoredItem]:
        """Return the items that match the SQL `where_clause`; see `select_items`."""
        with translate_sqlite_errors(self._path):
            return select_items(self._connection, where_clause, parameters)

    def get_revision(self) -> int:
        return int(self.fetch_rows("PRAGMA data_version")[0][0])

    @contextmanager
    def open_snapshot(self, *, should_wait: bool = False) -> Iterator[None]:
        """Start the rebuild of a stale index, or wait for it, then hold a read transaction.

        The methods below must be called inside a snapshot. Until the rebuild ends, they correct
        their rows, while `fetch_rows` reads outdated times.
        """
        now = self._clock()
        year = now.year
        with translate_sqlite_errors(self._path):
            should_start = should_wait or time.monotonic() >= self._next_rebuild_time
            if should_start and is_index_stale(self._connection, year):
                self._next_rebuild_time = time.monotonic() + _REBUILD_RETRY_SECONDS
                rebuild_index(self._connection, self._path, now, should_wait=should_wait)
        self._connection.execute("BEGIN")
        try:
            with translate_sqlite_errors(self._path):
                is_stale = is_index_stale(self._connection, year)
                stamp = load_index_stamp(self._connection) or (year, "")
            self._stale_condition = make_stale_condition(stamp, year) if is_stale else ""
            if not is_stale:
                self._next_rebuild_time = 0.0
                self._recomputed_rows.clear()
            window_start, window_end = get_index_window(stamp[0])
            self._window_start = to_index_seconds(window_start)
            self._window_end = to_index_seconds(window_end)
            yield
        finally:
            self._connection.rollback()

    def exceeds_stale_limit(self) -> bool:
        """Return whether more than `max_stale_count` items are stale, in any range."""
        if not self._stale_condition:
            return False
        query = f"SELECT 1 FROM item WHERE {self._stale_condition} LIMIT 1 OFFSET :max_count"
        return bool(self.fetch_rows(query, {"max_count": self.max_stale_count}))

    def list_occurrences(
        self, start_timestamp: int, end_timestamp: int, *, include_cancelled: bool = False
    ) -> list[IndexedOccurrence]:
        """Return at least the occurrences that intersect the range in any zone."""
        start = start_timestamp - ZONE_MARGIN_SECONDS
        end = end_timestamp + ZONE_MARGIN_SECONDS
        parameters = self._make_range_parameters(start, end, ZONE_MARGIN_SECONDS)
        rows = list(map(IndexedOccurrence._make, self.fetch_rows(_OCCURRENCE_QUERY, parameters)))
        if new_rows := self._recompute_stale_items(_RANGE_ITEM_QUERY, parameters):
            rows = [row for row in rows if (row.calendar_id, row.uid) not in new_rows]
            rows += [*computed.list_occurrences(start, end) for computed in new_rows.values()]
        if not parameters["is_in_window"]:
            rows += self._expand_unbounded_series(parameters).list_occurrences(start, end)
        if include_cancelled:
            return rows
        return [row for row in rows if row.status != ItemStatus.CANCELLED]

    def refresh_rows(self, rows: list[IndexedOccurrence]) -> list[IndexedOccurrence]:
        """Return `rows`, which a query has read in this snapshot, with up-to-date values."""
        if not self._stale_condition or len(rows) > self.max_stale_count:
            return rows
        where_clause = "item.uid = ? AND item.calendar_id = ?"
        return [
            new_row
            for row in rows
            for stored_item in self.fetch_items(where_clause, (row.uid, row.calendar_id))
            for new_row in self._recompute_rows(
                stored_item,
                row.start - 2 * ZONE_MARGIN_SECONDS,
                row.start + 2 * ZONE_MARGIN_SECONDS,
            ).list_occurrences(row.start - ZONE_MARGIN_SECONDS, row.start + ZONE_MARGIN_SECONDS)
            if new_row.recurrence_id == row.recurrence_id
        ]

    def iterate_busy_spans(self, start_timestamp: int, end_timestamp: int) -> Iterator[BusySpanRow]:
        """Yield the busy ones among `list_occurrences`, without their text. Some may repeat."""
        start = start_timestamp - ZONE_MARGIN_SECONDS
        end = end_timestamp + ZONE_MARGIN_SECONDS
        parameters = self._make_range_parameters(start, end, ZONE_MARGIN_SECONDS)
        if self._list_stale_items(_RANGE_ITEM_QUERY, parameters | {"is_in_window": True}):
            yield from _list_busy_spans(self.list_occurrences(start_timestamp, end_timestamp))
            return
        with translate_sqlite_errors(self._path):
            yield from self._connection.execute(_BUSY_SPAN_QUERY, parameters)
        # Only the parts outside the window are expanded: for the previous year, that is two days.
        for part_start, part_end in (
            (start, min(end, self._window_start)),
            (max(start, self._window_end), end),
        ):
            if part_start < part_end:
                window = (
                    EPOCH + timedelta(seconds=part_start),
                    EPOCH + timedelta(seconds=part_end),
                )
                rows = compute_rows(self.fetch_items("item.endless"), window)
                yield from _list_busy_spans(rows.occurrences)

    def list_alarms(self, start_timestamp: int, end_timestamp: int) -> list[IndexedAlarm]:
        """Return at least the alarms that are due in the range in any zone.

        Earlier alarms are included if their occurrence starts after `start_timestamp`.
        """
        start = start_timestamp - ZONE_MARGIN_SECONDS
        end = end_timestamp + ZONE_MARGIN_SECONDS
        parameters = self._make_range_parameters(start, end, _MAX_ALARM_OFFSET_SECONDS)
        alarms = [
            (
                IndexedOccurrence._make(columns[:_OCCURRENCE_COLUMN_COUNT]),
                AlarmRecord._make(columns[_OCCURRENCE_COLUMN_COUNT:]),
            )
            for columns in self.fetch_rows(_ALARM_QUERY, parameters)
        ]
        if new_rows := self._recompute_stale_items(_ALARM_ITEM_QUERY, parameters):
            alarms = [
                (row, alarm) for row, alarm in alarms if (row.calendar_id, row.uid) not in new_rows
            ]
            alarms += [*computed.list_alarms(start, end) for computed in new_rows.values()]
        if not parameters["is_in_window"]:
            alarms += self._expand_unbounded_series(parameters).list_alarms(start, end)
        return alarms

    def expand_item(self, item_id: int, wall_time: datetime) -> list[IndexedOccurrence]:
        """Return an unbounded series' occurrences within a year of `wall_time`, in any window."""
        stored_items = self.fetch_items("item.id = ? AND item.endless", (item_id,))
        window_start = datetime(max(wall_time.year - 1, 1), 1, 1)
        window_end = datetime(min(wall_time.year + 2, 9999), 1, 1)
        return compute_rows(stored_items, (window_start, window_end)).occurrences

    def _make_range_parameters(self, start: int, end: int, margin_seconds: int) -> dict[str, int]:
        """`is_in_window` is whether the index covers the range, widened by `margin_seconds`."""
        is_in_window = (
            self._window_start <= start - margin_seconds
            and end + margin_seconds <= self._window_end
        )
        return {"start": start, "end": end, "margin": margin_seconds, "is_in_window": is_in_window}

    def _list_stale_items(self, id_query: str, parameters: Mapping[str, int]) -> list[StoredItem]:
        """Return the stale items among those of `id_query`, or none if they are too many."""
        if not self._stale_condition:
            return []
        query = f"""
            SELECT id FROM item WHERE id IN ({id_query}) AND (:is_in_window OR NOT endless)
            AND ({self._stale_condition}) LIMIT {self.max_stale_count} + 1"""
        item_ids = [str(item_id) for (item_id,) in self.fetch_rows(query, parameters)]
        if len(item_ids) > self.max_stale_count:
            return []
        return self.fetch_items(f"item.id IN ({','.join(item_ids)})")

    def _recompute_stale_items(
        self, id_query: str, parameters: Mapping[str, int]
    ) -> dict[tuple[int, str], ComputedRows]:
        """Return the rows of `_list_stale_items` by calendar id and UID."""
        return {
            (stored_item.calendar_id, stored_item.version.uid): self._recompute_rows(
                stored_item, *_add_margin(parameters)
            )
            for stored_item in self._list_stale_items(id_query, parameters)
        }

    def _recompute_rows(self, stored_item: StoredItem, start: int, end: int) -> ComputedRows:
        """Return at least an item's rows in the range. They are cached, because each batch of a
        rebuild changes the revision, which makes the app read its page again.
        """
        window = widen_to_years(start, end)
        cache_key = (stored_item.calendar_id, stored_item.version.digest, window)
        if cache_key not in self._recomputed_rows:
            self._recomputed_rows[cache_key] = ComputedRows(occurrences=[], alarms=[])
            with suppress(InvalidItemError):
                self._recomputed_rows[cache_key] = compute_rows([stored_item], window)
        return self._recomputed_rows[cache_key]

    def _expand_unbounded_series(self, parameters: Mapping[str, int]) -> ComputedRows:
        """Expand whole years and cache the result, which the adjacent page usually needs too."""
        window = widen_to_years(*_add_margin(parameters))
        cache_key = (self.get_revision(), window)
        if cache_key not in self._expanded_rows:
            rows = compute_rows(self.fetch_items("item.endless"), window)
            self._expanded_rows = {cache_key: rows}
        return self._expanded_rows[cache_key]


def _add_margin(parameters: Mapping[str, int]) -> tuple[int, int]:
    return parameters["start"] - parameters["margin"], parameters["end"] + parameters["margin"]


def _list_busy_spans(rows: list[IndexedOccurrence]) -> list[BusySpanRow]:
    return [
        (row.start, row.end, row.time_kind, row.calendar_id, row.declined_addresses)
        for row in rows
        if row.is_busy
    ]
