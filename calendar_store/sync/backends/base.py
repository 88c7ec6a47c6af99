"""The interface between the sync engine and a source, and the errors that a backend raises."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple, Protocol

from tactful.calendar_store.errors import InvalidItemError, TactError
from tactful.calendar_store.sync.links import RemoteCollection
lazy from tactful.calendar_store.ical.item import Item
lazy from tactful.calendar_store.providers.base import UnsupportedChangeError

# An alias, because a field annotation would import `Item`, and with it icalendar.
type OptionalItem = Item | None


class OfflineError(TactError):
    """The source is temporarily unreachable."""


class RateLimitError(TactError):
    """The server sent a Retry-After header."""

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class AuthenticationError(TactError):
    """The server rejected the credentials."""


class RequestRejectedError(TactError):
    """One request failed. Other requests to the same source can succeed."""


class PreconditionFailedError(Exception):
    """A conditional write failed, because the remote item has changed."""


class SchedulingMode(Enum):
    """Whether a source mails the attendees of a meeting that is written to it (RFC 6638)."""

    NEVER = auto()
    UNLESS_CLIENT_AGENT = auto()  # obeys SCHEDULE-AGENT=CLIENT and Schedule-Reply
    # Obeys SCHEDULE-AGENT only on the ORGANIZER of the user's own meeting, as SOGo does.
    UNLESS_ORGANIZER_AGENT = auto()
    UNLESS_ALARMS_ONLY = auto()  # ignores both, but a change of alarms alone mails nobody
    ALWAYS = auto()  # ignores both, or is not known to obey them


@dataclass(frozen=True, slots=True, kw_only=True)
class BackendCapabilities:
    """What distinguishes one kind of source from another, outside its backend."""

    is_writable: bool = True  # if not, nothing is pushed, and its calendars are removed with it
    has_login: bool = False
    has_stable_uids: bool = True
    parses_all_items: bool = False  # any change makes the backend parse the whole calendar
    # The base URL of a JSON API. Such a source stores fields instead of iCalendar text, assigns
    # hrefs itself, and takes a series and its overrides in separate requests.
    default_api_url: str = ""
    # A series loses its exceptions with a new time or rule. Nothing else restores an occurrence.
    discards_exceptions: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeListing:
    """The resources of a collection, or those that changed since a sync token."""

    etags: Mapping[str, str | None]  # by href; None for a deleted resource
    is_complete: bool  # every resource is listed, so that any other has been deleted
    sync_token: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchedResource:
    """The result of fetching `href`. With neither `item` nor `error`, it does not exist."""

    href: str
    etag: str = ""
    item: OptionalItem = None
    header: str = ""  # VCALENDAR properties to write back with an update, one per line
    error: str = ""  # a lower-case clause
    is_uid_derived: bool = False  # from `href`: the source cannot store the UID of a new item
    creation_id: str = ""  # the stem of the href that a client proposed when it created the item
    creation_uid: str = ""  # the UID that the item had in that client


@dataclass(frozen=True, slots=True, kw_only=True)
class ResourceVersion:
    """Identifies one version of a remote item. `etag` is empty if the source reports none."""

    href: str
    etag: str
    # The content of a version that is replaced, for a backend that writes only changed fields.
    item: OptionalItem = field(default=None, compare=False)


class ResourceLocation(NamedTuple):
    """Identifies a remote item among all collections of its source."""

    collection_href: str
    href: str


class SyncBackend(Protocol):
    """A connection to one source, for the duration of one sync.

    An href is an opaque identifier that the backend chooses. Writes are conditional: they raise
    `PreconditionFailedError` instead of overwriting a version that the caller has not seen.
    """

    def list_collections(self) -> list[RemoteCollection]:
        """Return the source's calendars. The engine calls this before any other method."""

    def list_task_lists(self) -> list[RemoteCollection]:
        """Return the collections of a separate task API, which `list_collections` omits."""
        return []

    def list_own_addresses(self) -> list[str]:
        """Return the user's mail addresses at the source, the preferred one first."""

    def list_subscription_names(self) -> list[str]:
        """Return the names of the feeds of which the source stores only the URL."""
        return []

    def list_changes(self, collection_href: str, sync_token: str) -> ChangeListing:
        """Return the changes since `sync_token`, or a complete listing if that is not usable."""

    def fetch_items(self, collection_href: str, hrefs: Sequence[str]) -> list[FetchedResource]:
        """Return one result for each of `hrefs`, in the same order."""

    def create_item(self, collection_href: str, item: Item, proposed_href: str) -> ResourceVersion:
        """Store a new item, and return its href and ETag.

        The engine logs `proposed_href` first, to recognize the item if the response is lost. A
        source that assigns identifiers itself returns a different href.
        """

    def update_item(
        self, collection_href: str, expected_version: ResourceVersion, item: Item, header: str
    ) -> ResourceVersion:
        """Replace `expected_version` with `item`. `header` is the one that was fetched with it."""

    def delete_item(
        self, collection_href: str, expected_version: ResourceVersion, *, should_reply: bool = False
    ) -> None:
        """Delete `expected_version`. With `should_reply`, deleting an invitation declines it."""

    def move_item(self, collection_href: str, href: str, destination_href: str) -> bool:
        """Move any version of an item to the same href in the collection `destination_href`.

        Return whether the source confirmed the move, which it need not support.
        """
        return False

    def copy_unmapped_content(
        self, collection_href: str, href: str, copy: ResourceLocation | None
    ) -> None:
        """Before a moved item is deleted, give its `copy` the content that an `Item` lacks.

        `copy` is None if the item has left the source. Raises `RequestRejectedError` if the
        deletion would lose content. A repeated call changes nothing.
        """
        return

    def list_owner_addresses(self, collection_href: str) -> list[str]:
        """Return the addresses for which a write may schedule: the user's, and the owner's."""
        return self.list_own_addresses()

    def get_scheduling_mode(self, collection_href: str) -> SchedulingMode:
        """Return whether writes to the collection make the source send mail."""

    def restore_local_form(
        self, collection_href: str, remote_item: Item, known_items: Sequence[Item]
    ) -> Item:
        """Return `remote_item` with what the source has dropped from `known_items` or reworded."""
        return remote_item

    def query_busy_times(
        self, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, list[tuple[datetime, datetime]]]:
        """Return the busy periods of those of `addresses` for which the source reports them."""
        return {}

    def close(self) -> None:
        """Release the backend's connections."""


@contextmanager
def reject_unsupported_item() -> Iterator[None]:
    """An import or an undo can store an item that the editor would refuse."""
    try:
        yield
    except UnsupportedChangeError as error:
        raise RequestRejectedError(str(error)) from None
    except InvalidItemError as error:
        raise RequestRejectedError(f"Cannot convert it: {error}.") from None


def make_move_error(content_name: str) -> RequestRejectedError:
    return RequestRejectedError(
        f"Moving it would lose its {content_name}. Move it back to its calendar."
    )
