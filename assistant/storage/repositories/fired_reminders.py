"""The keys of delivered reminders, which keep a reminder from firing twice."""

import json
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from itertools import batched

lazy from sqlalchemy import insert

from tactful.assistant.storage.repositories.base import INSERT_BATCH_SIZE, Repository
lazy from tactful.assistant.storage.tables import FiredReminderRow


class FiredReminderRepository(Repository):
    """Stores only a digest of each key, because a key identifies the event."""

    def add_keys(self, expiry_timestamps: Mapping[str, float]) -> None:
        """Store each key of `expiry_timestamps` until its value."""
        column_values = (
            {"digest": _hash_key(key), "until": expires_at}
            for key, expires_at in expiry_timestamps.items()
        )
        if expiry_timestamps:
            with self._database.open_session() as session:
                statement = insert(FiredReminderRow).prefix_with("OR REPLACE")
                for value_batch in batched(column_values, INSERT_BATCH_SIZE, strict=False):
                    session.connection().execute(statement, value_batch)

    def filter_fired_keys(self, keys: Iterable[str]) -> set[str]:
        """Return the members of `keys` that have been added."""
        keys_by_digest = {_hash_key(key): key for key in keys}
        fired_digests = self._fetch_values(
            "SELECT digest FROM fired WHERE digest IN (SELECT value FROM json_each(?))",
            json.dumps(list(keys_by_digest)),
        )
        return {keys_by_digest[digest] for digest in fired_digests}


def _hash_key(key: str) -> str:
    return blake2b(key.encode(), digest_size=10).hexdigest()
