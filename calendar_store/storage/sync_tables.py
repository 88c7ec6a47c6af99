"""The SQLModel tables of sync and mail, which are in the calendar database. See `tables.py`."""

from sqlmodel import Field, SQLModel


class OwnAddressRow(SQLModel, table=True):
    """A mail address of one of the user's sync accounts."""

    __tablename__ = "own_address"
    address: str = Field(primary_key=True)


class SourceRow(SQLModel, table=True):
    """An account, feed or directory, and its last sync. See `sync/state.py`."""

    __tablename__ = "source"
    id: int = Field(primary_key=True)
    name: str
    kind: str
    address: str
    user: str
    entry: str
    key: str
    mail_guests: bool
    addresses: str
    tried: int
    succeeded: int
    failures: int
    pause: int
    trouble: str
    error: str
    faults: str
    process: int
    done: int
    total: int


class LinkRow(SQLModel, table=True):
    """The link between a calendar and a collection of a source. See `sync/links.py`."""

    __tablename__ = "link"
    id: int = Field(primary_key=True)
    source_id: int | None
    calendar_id: int
    href: str
    name: str
    colour: str
    read_only: bool
    token: str
    filled: bool
    question: str
    at_stake: int
    answer: str
    item_kinds: str
    has_scheduling: bool | None


class AgreedVersionRow(SQLModel, table=True):
    """The version of an item that both sides last had. See `sync/item_state.py`."""

    __tablename__ = "agreed"
    __mapper_args__ = frozendict(primary_key=("link_id", "uid"))  # unique, but not the stored key
    link_id: int
    uid: str
    href: str
    etag: str
    digest: str
    disputed: str
    header: str
    zone_id: int
    text: str


class PendingUploadRow(SQLModel, table=True):
    """An upload or a deletion whose result is not known yet. See `sync/item_state.py`."""

    __tablename__ = "sending"
    link_id: int = Field(primary_key=True)
    uid: str = Field(primary_key=True)
    href: str
    text: str | None
    zone_text: str


class SkippedResourceRow(SQLModel, table=True):
    """A remote resource that could not be imported. See `sync/item_state.py`."""

    __tablename__ = "skipped"
    link_id: int = Field(primary_key=True)
    href: str = Field(primary_key=True)
    etag: str
    cause: str


class RemoteObjectRow(SQLModel, table=True):
    """A provider's stored JSON object. See `sync/remote_objects.py`."""

    __tablename__ = "remote_object"
    source_id: int = Field(primary_key=True)
    collection: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    href: str
    content: str


class OutboxRow(SQLModel, table=True):
    """The mail state of one meeting. See `outbox.py`."""

    __tablename__ = "outbox"
    uid: str = Field(primary_key=True)
    calendar_id: int
    first_change_id: int
    is_pending: bool
    is_deleted: bool
    is_approved: bool
    is_reported: bool
    held_until: int
    is_private_copy: bool
    sent_sequence: int
    sent_digests: str
    notified_text: str
