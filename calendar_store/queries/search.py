"""Full-text search. Each item is represented by its matching occurrence nearest to now."""

from collections.abc import Iterable
from datetime import datetime

from tactful.calendar_store.models import ItemStatus
from tactful.calendar_store.queries.index_rows import (
    NOW_EXPRESSION,
    OCCURRENCE_COLUMNS,
    IndexedOccurrence,
    make_now_parameters,
)
from tactful.calendar_store.queries.index_view import IndexView
from tactful.calendar_store.text import normalize_text, sanitize_text

MAX_TERM_COUNT = 20
MAX_QUERY_LENGTH = 1000

_MAX_SQL_LIMIT = 2**62  # within SQLite's integer range
# GLOB scans a third faster than instr(). Its wildcards are literal inside brackets.
_GLOB_ESCAPES = frozendict({ord(wildcard): f"[{wildcard}]" for wildcard in "*?["})
_VARIANT_COLUMNS = "variants, CASE WHEN variants != '' THEN text END AS item_text"
_UPCOMING_QUERY = f"""
    SELECT item_id, CASE WHEN first >= :now THEN first ELSE coalesce((
        SELECT o.start FROM occurrence o WHERE o.item_id = w.item_id AND o.status != 'CANCELLED'
        AND o.finish > {NOW_EXPRESSION} ORDER BY o.start LIMIT 1), last) END AS start,
        {_VARIANT_COLUMNS}
    FROM words w WHERE finish > :now AND {{match_condition}} ORDER BY start LIMIT :limit"""
_PAST_QUERY = f"""
    SELECT item_id, last, {_VARIANT_COLUMNS}
    FROM words WHERE finish <= :now AND {{match_condition}} ORDER BY finish DESC LIMIT :limit"""
# Ordering by item makes the joins read each page once. Without LIMIT, SQLite drops the ORDER BY.
_SEARCH_QUERY = f"""
    SELECT m.item_id, m.variants, m.item_text, {OCCURRENCE_COLUMNS} FROM (
        SELECT * FROM ({_UPCOMING_QUERY}) UNION ALL SELECT * FROM ({_PAST_QUERY})
        ORDER BY item_id LIMIT -1) m
    CROSS JOIN item i INDEXED BY item_identity ON i.id = m.item_id
    CROSS JOIN occurrence o ON o.item_id = m.item_id AND o.start = m.start
    WHERE o.status != 'CANCELLED' OR o.recurrence_id = '' """
_ITEM_QUERY = f"""
    SELECT {OCCURRENCE_COLUMNS} FROM item i CROSS JOIN occurrence o ON o.item_id = i.id
    WHERE i.id = :item_id AND o.status != 'CANCELLED'
        AND (instr(:recurrence_ids, '/' || o.recurrence_id || '/') > 0) = :is_included
    ORDER BY o.finish <= {NOW_EXPRESSION}, abs(o.start - {NOW_EXPRESSION}) LIMIT 1"""


def search_index(
    view: IndexView, text: str, limit: int, now: datetime, *, include_cancelled: bool
) -> list[IndexedOccurrence]:
    """Return up to `limit` items that contain every term of `text`, nearest to `now` first.

    A series is represented by its next matching occurrence, or else by its last one.
    """
    terms = normalize_text(sanitize_text(text[:MAX_QUERY_LENGTH])).split()[:MAX_TERM_COUNT]
    if not terms:
        return []
    patterns = {
        f"pattern_{index}": f"*{term.translate(_GLOB_ESCAPES)}*" for index, term in enumerate(terms)
    }
    match_condition = " AND ".join(f"text GLOB :{name}" for name in patterns)
    query = _SEARCH_QUERY.format(match_condition=match_condition)
    limit = min(limit, _MAX_SQL_LIMIT)
    rows_by_item: dict[int, IndexedOccurrence | None] = {}
    replaced_count = 0
    row_limit = 0
    # A matching override can be farther away than items that the limit has cut off.
    while len(rows_by_item) >= row_limit and row_limit < limit + replaced_count:
        row_limit = limit + 2 * replaced_count
        parameters = {**patterns, **make_now_parameters(now), "limit": row_limit}
        for columns in view.fetch_rows(query, parameters):
            item_id, variants, item_text = columns[:3]
            if item_id in rows_by_item:
                continue
            row = rows_by_item[item_id] = IndexedOccurrence._make(columns[3:])
            if row.status == ItemStatus.CANCELLED and not include_cancelled:
                rows_by_item[item_id] = None
                replaced_count += 1
            elif variants:
                matches = _match_variants(variants, item_text, terms)
                # If no occurrence has all the terms, the series as a whole is the result.
                if any(matches.values()) and not matches.get(row.recurrence_id, matches[""]):
                    rows_by_item[item_id] = _find_matching_row(view, item_id, matches, now)
                    replaced_count += 1
    now_timestamp = int(now.timestamp())

    def get_distance_seconds(row: IndexedOccurrence) -> int:
        return max(row.start - now_timestamp, now_timestamp - row.end, 0)

    return sorted(filter(None, rows_by_item.values()), key=get_distance_seconds)[:limit]


def _match_variants(variants: str, item_text: str, terms: Iterable[str]) -> dict[str, bool]:
    """Return whether each of `variants` contains all `terms`; see `SearchTextRow`."""
    lines = item_text.split("\n")
    indexes_by_term = [
        {str(index) for index, line in enumerate(lines) if term in line} for term in terms
    ]
    return {
        recurrence_id: not any(indexes.isdisjoint(line_indexes) for indexes in indexes_by_term)
        for recurrence_id, *line_indexes in (line.split(" ") for line in variants.split("\n"))
    }


def _find_matching_row(
    view: IndexView, item_id: int, matches: dict[str, bool], now: datetime
) -> IndexedOccurrence | None:
    """Return the next matching occurrence, else the last one. None means all are cancelled."""
    is_master_match = matches[""]
    exception_ids = [key for key, is_match in matches.items() if is_match != is_master_match]
    parameters = {
        "item_id": item_id,
        "recurrence_ids": "".join(f"/{recurrence_id}/" for recurrence_id in exception_ids),
        "is_included": not is_master_match,
        **make_now_parameters(now),
    }
    if rows := view.fetch_rows(_ITEM_QUERY, parameters):
        return IndexedOccurrence._make(rows[0])
    if is_master_match:
        return None
    # The matching overrides may be outside the index window.
    wall_now = now.replace(tzinfo=None)
    wall_time = min(
        map(datetime.fromisoformat, exception_ids), key=lambda time: abs(time - wall_now)
    )
    recurrence_id = wall_time.isoformat()
    expanded_rows = view.expand_item(item_id, wall_time)
    active_rows = (row for row in expanded_rows if row.status != ItemStatus.CANCELLED)
    return next((row for row in active_rows if row.recurrence_id == recurrence_id), None)
