"""The migrations of the assistant's database. A test compares their result with `tables.py`."""

from tactful.calendar_store.database.schema import DatabaseSchema

_CREATE_TABLES = (
    """CREATE TABLE delivery (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, calendar TEXT NOT NULL,
        uid TEXT NOT NULL, recurrence_id TEXT NOT NULL, title TEXT NOT NULL, detail TEXT NOT NULL,
        start TEXT NOT NULL, event_key TEXT NOT NULL, over FLOAT NOT NULL, due FLOAT NOT NULL,
        at FLOAT NOT NULL, modality TEXT NOT NULL, reason TEXT NOT NULL,
        circumstances TEXT NOT NULL, attended BOOLEAN NOT NULL, status TEXT NOT NULL,
        answer TEXT NOT NULL, wakes FLOAT, raised FLOAT NOT NULL, shown FLOAT,
        channel TEXT NOT NULL, in_app BOOLEAN NOT NULL, printed BOOLEAN NOT NULL)""",
    "CREATE INDEX delivery_status ON delivery (status)",
    "CREATE TABLE fired (digest TEXT PRIMARY KEY, until FLOAT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE lesson (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at FLOAT NOT NULL, kind TEXT NOT NULL,
        delivery_id INTEGER UNIQUE, data TEXT NOT NULL)""",
    """CREATE TABLE rule (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at FLOAT NOT NULL, origin TEXT NOT NULL,
        fact TEXT NOT NULL, until FLOAT, delivery_id INTEGER)""",
    """CREATE TABLE action (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at FLOAT NOT NULL, state TEXT NOT NULL,
        action TEXT NOT NULL, context TEXT NOT NULL, label TEXT NOT NULL)""",
    "CREATE INDEX action_labelled ON action (id) WHERE label > ''",
    """CREATE TABLE shortcut (
        key TEXT PRIMARY KEY, at FLOAT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL,
        actions TEXT NOT NULL)""",
    """CREATE TABLE stay (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at FLOAT NOT NULL, program TEXT NOT NULL,
        seconds FLOAT NOT NULL, UNIQUE (at, program))""",
    "CREATE TABLE presence (pid INTEGER PRIMARY KEY, at FLOAT NOT NULL, data TEXT NOT NULL)",
    "CREATE TABLE note (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE model (
        name TEXT PRIMARY KEY, stamp TEXT NOT NULL, position INTEGER NOT NULL,
        data TEXT NOT NULL)""",
)
_INDEX_TRAINING_TIMESTAMPS = ("CREATE INDEX lesson_at ON lesson (at)",)

ASSISTANT_SCHEMA = DatabaseSchema(
    description="assistant database",
    migrations=[_CREATE_TABLES, _INDEX_TRAINING_TIMESTAMPS],
    main_table="note",
    is_irreplaceable=False,
)
