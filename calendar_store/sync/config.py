"""The paths, settings and limits that every sync operation takes."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

lazy from filelock import FileLock, Timeout

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Clock
from tactful.calendar_store.sync.credentials import CredentialStore
lazy from tactful.calendar_store.storage.store import CalendarStore
lazy from tactful.calendar_store.storage.transaction import Transaction

LOCK_TIMEOUT_SECONDS = 60
BYTES_PER_MEGABYTE = 1_000_000


class SyncLockTimeoutError(TactError):
    """Another sync held the lock for the whole timeout."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TransferLimits:
    """Limits on one HTTP response. `max_size_bytes` also applies to one vdir file."""

    read_timeout_seconds: float = 30
    # Replaces the read timeout for listings, which a server is slow to start for a large calendar.
    listing_timeout_seconds: float = 180
    body_timeout_seconds: float = 600
    max_size_bytes: int = 100 * BYTES_PER_MEGABYTE
    retry_delay_seconds: float = 1  # before the first repetition of an API request


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncConfig:
    """Where sync keeps its data, and the settings that affect it."""

    database_path: Path
    lock_path: Path
    credentials: CredentialStore
    clock: Clock
    own_addresses: tuple[str, ...] = ()  # in addition to those that the accounts report
    default_reminder: timedelta | None = None
    certificate_authority: str = ""  # path of a PEM file to trust besides the system's authorities
    limits: TransferLimits = field(default_factory=TransferLimits)

    def get_timestamp(self) -> int:
        """Return the clock's time in seconds since the epoch."""
        return int(self.clock().timestamp())

    def open_store(self) -> CalendarStore:
        return CalendarStore(self.database_path, self.clock)

    @contextmanager
    def begin_transaction(self, undo_label: str) -> Iterator[Transaction]:
        """Run one undoable transaction on a store that is opened for it."""
        with (
            closing(self.open_store()) as store,
            store.begin_transaction(undo_label) as transaction,
        ):
            yield transaction

    def acquire_lock(
        self, timeout_seconds: float = LOCK_TIMEOUT_SECONDS
    ) -> AbstractContextManager[None]:
        """Exclude every other sync. The operating system releases the lock of a killed process."""
        return _acquire_file_lock(self.lock_path, timeout_seconds)

    def acquire_token_lock(self) -> AbstractContextManager[None]:
        """Exclude every other refresh of an OAuth token, which can also occur outside a sync."""
        return _acquire_file_lock(self.lock_path.with_name("tokens.lock"), LOCK_TIMEOUT_SECONDS)

    def is_lock_held(self) -> bool:
        """Return whether any process, this one included, holds the sync lock."""
        try:
            with self.acquire_lock(timeout_seconds=0):
                return False
        except SyncLockTimeoutError:
            return True


@contextmanager
def _acquire_file_lock(path: Path, timeout_seconds: float) -> Iterator[None]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        acquired_lock = FileLock(path, mode=0o600).acquire(timeout_seconds)
    except Timeout:
        raise SyncLockTimeoutError(
            "Another sync is running. Try again when it has finished."
        ) from None
    with acquired_lock:
        yield
