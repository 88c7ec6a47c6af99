"""The SQLModel tables of the calendar database. Attribute names are the stored column names.

`calendar`, `zone` and `item` are the source of truth. `occurrence`, `alarm` and `words` are an
index that is derived from them.

Importing SQLModel takes several times as long as a whole command, so the statements run on
`sqlite3`. `test_table_models.py` checks them and the migrations against these models.
"""

from sqlmodel import Field, SQLModel


class CalendarRow(SQLModel, table=True):
    """A calendar and its settings."""

    __tablename__ = "calendar"
    id: int = Field(default=None, primary_key=True)
    name: str
    colour: str
    hidden: bool = False
    read_only: bool = False
    reminder: int | None = None  # the default reminder, in seconds before the start
    header: str = ""  # the VCALENDAR properties of the imported file
    owner: str = ""  # empty for the user; see `encode_owner`


class ZoneRow(SQLModel, table=True):
    """A set of VTIMEZONE components, shared by all the items that were stored with it."""

    __tablename__ = "zone"
    id: int = Field(default=None, primary_key=True)
    text: str


class ItemRow(SQLModel, table=True):
    """The iCalendar text of one UID in one calendar. It is read as an `ItemVersion`."""

    __tablename__ = "item"
    id: int = Field(primary_key=True)
    calendar_id: int
    uid: str
    kind: str
    endless: bool  # only the occurrences within the index window are indexed
    arrived: int  # ItemVersion.received_at
    typed: bool  # ItemVersion.is_user_entered
    touched: str  # ItemVersion.local_change
    digest: str
    imported: str  # ItemVersion.imported_digest
    zone_id: int
    text: str
    base_text: str
    closed: bool  # a completed or cancelled to-do


class DeletedImportRow(SQLModel, table=True):
    """An imported item that has been deleted since, so that importing it again can skip it."""

    __tablename__ = "deleted_import"
    calendar_id: int = Field(primary_key=True)
    uid: str = Field(primary_key=True)
    digest: str  # ItemVersion.imported_digest


class OccurrenceRow(SQLModel, table=True):
    """An item id, the fields of an `OccurrenceRecord`, and the occurrence's arrival."""

    __tablename__ = "occurrence"
    item_id: int = Field(primary_key=True)
    start: int = Field(primary_key=True)
    recurrence_id: str = Field(primary_key=True)
    finish: int
    anchoring: int
    long: bool
    title: str
    place: str
    status: str
    busy: bool
    declined_by: str
    has_alarm: bool
    attendee_keys: str
    call_url: str
    event_type: str
    # As in `ItemRow`, but unchanged by a new version that does not move this occurrence.
    arrived: int
    typed: bool


class AlarmRow(SQLModel, table=True):
    """An item id and the fields of an `AlarmRecord`."""

    __tablename__ = "alarm"
    item_id: int = Field(primary_key=True)
    start: int = Field(primary_key=True)
    recurrence_id: str = Field(primary_key=True)
    due: int = Field(primary_key=True)
    shift: int | None
    acknowledged: int


class SearchTextRow(SQLModel, table=True):
    """An item's normalized text, clustered by `finish` so that a search can stop early."""

    __tablename__ = "words"
    finish: int = Field(primary_key=True)  # the end of the last occurrence
    item_id: int = Field(primary_key=True)
    calendar_id: int
    first: int  # the start of the first occurrence
    last: int  # the start of the last occurrence
    text: str  # one value per line
    # Empty unless an override has other values than the master. It has a line for the master and
    # for each such override: the recurrence id, if any, then a space before each index into `text`.
    variants: str


class IndexStampRow(SQLModel, table=True):
    """The year, format and zone database version of the index. It has one row."""

    __tablename__ = "index_stamp"
    id: int = Field(default=1, primary_key=True)
    year: int
    zone_database: str


class StaleItemRow(SQLModel, table=True):
    """An item whose index rows were built under an earlier stamp."""

    __tablename__ = "stale_item"
    item_id: int = Field(primary_key=True)


class UndoChangeRow(SQLModel, table=True):
    """One transaction in the undo history."""

    __tablename__ = "change"
    id: int = Field(default=None, primary_key=True)
    label: str
    undone: bool = False


class UndoStepRow(SQLModel, table=True):
    """A transaction's effect on one item or, if `uid` is None, on one calendar.

    Undo and redo both swap `other` with the current state, provided that the current state matches
    `expected`. None means that the item or calendar does not exist. See `undo_encoding.py`.
    """

    __tablename__ = "step"
    id: int | None = Field(default=None, primary_key=True)
    change_id: int
    calendar_id: int
    uid: str | None
    expected: str | None  # an item's digest, or an encoded calendar
    other: str | None  # an encoded item version, or an encoded calendar


class CalendarUpdateRow(SQLModel, table=True):
    """A `CalendarUpdate` that an import or a sync detected."""

    __tablename__ = "news"
    id: int | None = Field(default=None, primary_key=True)
    at: int
    kind: str
    calendar: str
    uid: str
    recurrence_id: str
    title: str
    start: str
    detail: str
