"""The statements that find overdue to-dos, and their form as an occurrence of today."""

from datetime import date, timedelta

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.index_rows import NOW_EXPRESSION, OCCURRENCE_COLUMNS

_OPEN_CONDITION = "o.status NOT IN ('COMPLETED', 'CANCELLED')"
# A to-do without DUE or DURATION has index rows if it recurs or has an alarm, but is never due.
# The DURATION of a repeating alarm does not count.
_DATED_TODO_CONDITION = """i.kind = 'VTODO' AND c.owner = ''
    AND (i.text LIKE '%' || char(10) || 'DUE%' OR instr(upper(i.text), char(10) || 'DURATION')
        BETWEEN 1 AND instr(i.text || char(10) || 'BEGIN:VALARM', char(10) || 'BEGIN:VALARM'))"""

OVERDUE_COUNT_QUERY = f"""
    SELECT count(*) FROM item i CROSS JOIN calendar c ON c.id = i.calendar_id
    WHERE {_DATED_TODO_CONDITION} AND NOT c.hidden AND EXISTS (
        SELECT 1 FROM occurrence o WHERE o.item_id = i.id AND {_OPEN_CONDITION}
        AND o.finish <= {NOW_EXPRESSION})"""
# With min(), SQLite takes the other columns from the row that has the minimum.
OVERDUE_TODO_QUERY = f"""
    SELECT min(o.start), {OCCURRENCE_COLUMNS}
    FROM item i INDEXED BY item_todo CROSS JOIN occurrence o ON o.item_id = i.id
    CROSS JOIN calendar c ON c.id = i.calendar_id
    WHERE {_DATED_TODO_CONDITION} AND {_OPEN_CONDITION} AND o.start < {NOW_EXPRESSION}
    GROUP BY i.id ORDER BY 1, i.id"""


def project_overdue_todo(todo: Occurrence, today: date) -> Occurrence:
    """Return the overdue `todo` as an all-day occurrence of `today`."""
    return todo._replace(start=today, end=today + timedelta(days=1), overdue_since=todo.start)
