"""The calendar database's migrations. A test checks that they match `tables.py`."""

from tactful.calendar_store.database.schema import DatabaseSchema

_CREATE_CALENDAR_TABLES = (
    """CREATE TABLE calendar (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, colour TEXT NOT NULL,
        hidden BOOLEAN NOT NULL, read_only BOOLEAN NOT NULL, reminder INTEGER,
        header TEXT NOT NULL)""",
    "CREATE TABLE zone (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE)",
    """CREATE TABLE item (
        id INTEGER PRIMARY KEY, calendar_id INTEGER NOT NULL REFERENCES calendar,
        uid TEXT NOT NULL, kind TEXT NOT NULL, endless BOOLEAN NOT NULL, arrived INTEGER NOT NULL,
        typed BOOLEAN NOT NULL, touched TEXT NOT NULL, digest TEXT NOT NULL,
        imported TEXT NOT NULL, zone_id INTEGER NOT NULL REFERENCES zone, text TEXT NOT NULL,
        UNIQUE (uid, calendar_id))""",
    "CREATE INDEX item_endless ON item (id) WHERE endless",
    "CREATE INDEX item_todo ON item (id) WHERE kind = 'VTODO'",
    """CREATE TABLE occurrence (
        item_id INTEGER NOT NULL REFERENCES item ON DELETE CASCADE, start INTEGER NOT NULL,
        recurrence_id TEXT NOT NULL, finish INTEGER NOT NULL, anchoring INTEGER NOT NULL,
        long BOOLEAN NOT NULL, title TEXT NOT NULL, place TEXT NOT NULL, status TEXT NOT NULL,
        busy BOOLEAN NOT NULL, declined_by TEXT NOT NULL, has_alarm BOOLEAN NOT NULL,
        arrived INTEGER NOT NULL, typed BOOLEAN NOT NULL,
        PRIMARY KEY (item_id, start, recurrence_id)) WITHOUT ROWID""",
    "CREATE INDEX occurrence_start ON occurrence (long, start, finish)",
    """CREATE TABLE alarm (
        item_id INTEGER NOT NULL REFERENCES item ON DELETE CASCADE, start INTEGER NOT NULL,
        recurrence_id TEXT NOT NULL, due INTEGER NOT NULL, shift INTEGER,
        acknowledged INTEGER NOT NULL,
        PRIMARY KEY (item_id, start, recurrence_id, due)) WITHOUT ROWID""",
    "CREATE INDEX alarm_due ON alarm (due)",
    """CREATE TABLE words (
        finish INTEGER NOT NULL, item_id INTEGER NOT NULL REFERENCES item ON DELETE CASCADE,
        calendar_id INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
        text TEXT NOT NULL, PRIMARY KEY (finish, item_id)) WITHOUT ROWID""",
    "CREATE INDEX words_item ON words (item_id)",
    """CREATE TABLE index_stamp (
        id INTEGER PRIMARY KEY, year INTEGER NOT NULL, zone_database TEXT NOT NULL)""",
    """CREATE TABLE change (
        id INTEGER PRIMARY KEY, label TEXT NOT NULL, undone BOOLEAN NOT NULL)""",
    """CREATE TABLE step (
        id INTEGER PRIMARY KEY, change_id INTEGER NOT NULL REFERENCES change ON DELETE CASCADE,
        calendar_id INTEGER NOT NULL, uid TEXT, expected TEXT, other TEXT)""",
    "CREATE INDEX step_change ON step (change_id)",
    """CREATE TABLE news (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, kind TEXT NOT NULL,
        calendar TEXT NOT NULL, uid TEXT NOT NULL, recurrence_id TEXT NOT NULL,
        title TEXT NOT NULL, start TEXT NOT NULL, detail TEXT NOT NULL)""",
)

# `sync/state.py` documents these columns. `link.calendar_id` has no foreign key, because undo can
# restore a deleted calendar with the same id.
_CREATE_SYNC_TABLES = (
    "CREATE TABLE own_address (address TEXT PRIMARY KEY)",
    """CREATE TABLE source (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        address TEXT NOT NULL, user TEXT NOT NULL, entry TEXT NOT NULL, key TEXT NOT NULL,
        mail_guests BOOLEAN NOT NULL, addresses TEXT NOT NULL, tried INTEGER NOT NULL,
        succeeded INTEGER NOT NULL, failures INTEGER NOT NULL, pause INTEGER NOT NULL,
        trouble TEXT NOT NULL, error TEXT NOT NULL, faults TEXT NOT NULL,
        process INTEGER NOT NULL, done INTEGER NOT NULL, total INTEGER NOT NULL)""",
    """CREATE TABLE link (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source_id INTEGER REFERENCES source ON DELETE SET NULL,
        calendar_id INTEGER NOT NULL UNIQUE, href TEXT NOT NULL, name TEXT NOT NULL,
        colour TEXT NOT NULL, read_only BOOLEAN NOT NULL, token TEXT NOT NULL,
        filled BOOLEAN NOT NULL, question TEXT NOT NULL, at_stake INTEGER NOT NULL,
        answer TEXT NOT NULL)""",
    """CREATE TABLE agreed (
        link_id INTEGER NOT NULL REFERENCES link ON DELETE CASCADE, uid TEXT NOT NULL,
        href TEXT NOT NULL, etag TEXT NOT NULL, digest TEXT NOT NULL, disputed TEXT NOT NULL,
        header TEXT NOT NULL, zone_id INTEGER NOT NULL REFERENCES zone, text TEXT NOT NULL,
        UNIQUE (link_id, uid))""",
    "CREATE INDEX agreed_href ON agreed (link_id, href, etag)",
    "CREATE INDEX agreed_disputed ON agreed (link_id) WHERE disputed != ''",
    """CREATE TABLE sending (
        link_id INTEGER NOT NULL REFERENCES link ON DELETE CASCADE, uid TEXT NOT NULL,
        href TEXT NOT NULL, text TEXT, zone_text TEXT NOT NULL, PRIMARY KEY (link_id, uid))""",
    """CREATE TABLE skipped (
        link_id INTEGER NOT NULL REFERENCES link ON DELETE CASCADE, href TEXT NOT NULL,
        etag TEXT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (link_id, href))""",
)

_ADD_LINK_ITEM_KINDS = ("ALTER TABLE link ADD COLUMN item_kinds TEXT NOT NULL DEFAULT ''",)

_ADD_MERGE_STATE = (
    "ALTER TABLE item ADD COLUMN base_text TEXT NOT NULL DEFAULT ''",
    """CREATE TABLE deleted_import (
        calendar_id INTEGER NOT NULL REFERENCES calendar ON DELETE CASCADE, uid TEXT NOT NULL,
        digest TEXT NOT NULL, PRIMARY KEY (calendar_id, uid)) WITHOUT ROWID""",
    "ALTER TABLE words ADD COLUMN variants TEXT NOT NULL DEFAULT ''",
)

_ADD_REMOTE_OBJECTS = (
    """CREATE TABLE remote_object (
        source_id INTEGER NOT NULL, collection TEXT NOT NULL, id TEXT NOT NULL, href TEXT NOT NULL,
        content TEXT NOT NULL, PRIMARY KEY (source_id, collection, id))""",
    "CREATE INDEX remote_object_href ON remote_object (source_id, collection, href)",
    """CREATE TRIGGER delete_source_objects AFTER DELETE ON source BEGIN
        DELETE FROM remote_object WHERE source_id = old.id; END""",
    """CREATE TRIGGER delete_link_objects AFTER DELETE ON link BEGIN
        DELETE FROM remote_object WHERE source_id = old.source_id AND collection = old.href; END""",
)

_ADD_MEETING_COLUMNS = (
    "ALTER TABLE occurrence ADD COLUMN attendee_keys TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE occurrence ADD COLUMN call_url TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE occurrence ADD COLUMN event_type TEXT NOT NULL DEFAULT ''",
)

_ADD_CALENDAR_OWNER = ("ALTER TABLE calendar ADD COLUMN owner TEXT NOT NULL DEFAULT ''",)

_ADD_STALE_ITEMS = (
    "CREATE TABLE stale_item (item_id INTEGER PRIMARY KEY REFERENCES item ON DELETE CASCADE)",
)

_ADD_CLOSED_TODOS = (
    "ALTER TABLE item ADD COLUMN closed BOOLEAN NOT NULL DEFAULT 0",
    "DROP INDEX item_todo",
    "CREATE INDEX item_todo ON item (closed) WHERE kind = 'VTODO'",
)

_INDEX_EARLY_ALARMS = ("CREATE INDEX alarm_early ON alarm (start, due) WHERE start - due > 86400",)

# `storage/outbox.py` documents these columns. Undo skips the changes before `first_change_id`.
_ADD_OUTBOX = (
    """CREATE TABLE outbox (
        uid TEXT PRIMARY KEY, calendar_id INTEGER NOT NULL, first_change_id INTEGER NOT NULL,
        is_pending BOOLEAN NOT NULL DEFAULT 1, is_deleted BOOLEAN NOT NULL,
        is_approved BOOLEAN NOT NULL DEFAULT 0, is_reported BOOLEAN NOT NULL DEFAULT 0,
        held_until INTEGER NOT NULL DEFAULT 0,
        is_private_copy BOOLEAN NOT NULL DEFAULT 0, sent_sequence INTEGER NOT NULL DEFAULT -1,
        sent_digests TEXT NOT NULL DEFAULT '', notified_text TEXT NOT NULL)""",
    "ALTER TABLE link ADD COLUMN has_scheduling BOOLEAN",
    "CREATE INDEX occurrence_unanswered ON occurrence (finish) WHERE instr(attendee_keys, 'N')",
)

# Search reads these columns of each match. The rows of `item` are ten times as wide.
_ADD_ITEM_IDENTITY_INDEX = ("CREATE INDEX item_identity ON item (id, calendar_id, uid, kind)",)

_ADD_TODO_BLOCK_INDEX = (
    "CREATE INDEX item_block ON item (id) WHERE instr(text, 'X-TACTFUL-TODO-BLOCK:')",
)

CALENDAR_SCHEMA = DatabaseSchema(
    description="calendar database",
    migrations=(
        _CREATE_CALENDAR_TABLES,
        _CREATE_SYNC_TABLES,
        _ADD_LINK_ITEM_KINDS,
        _ADD_MERGE_STATE,
        _ADD_REMOTE_OBJECTS,
        _ADD_MEETING_COLUMNS,
        _ADD_CALENDAR_OWNER,
        _ADD_STALE_ITEMS,
        _ADD_CLOSED_TODOS,
        _INDEX_EARLY_ALARMS,
        _ADD_OUTBOX,
        _ADD_ITEM_IDENTITY_INDEX,
        _ADD_TODO_BLOCK_INDEX,
    ),
    main_table="item",
)
