"""Storage of each app process's `AppPresence`."""

from tactful.assistant.models import AppPresence
from tactful.assistant.storage.encoders import decode_presence, encode_presence
from tactful.assistant.storage.repositories.base import Repository


class PresenceRepository(Repository):
    """Holds one row per process ID. That of a crashed process remains for up to a day."""

    def get_presences_by_pid(self) -> dict[int, AppPresence]:
        rows = self._fetch_rows("SELECT pid, data FROM presence")
        return {pid: decode_presence(presence_json) for pid, presence_json in rows}

    def save_presence(self, pid: int, presence: AppPresence) -> None:
        with self._database.open_cursor(is_writable=True) as cursor:
            cursor.execute(
                "REPLACE INTO presence (pid, at, data) VALUES (?, ?, ?)",
                (pid, self._database.get_timestamp(), encode_presence(presence)),
            )

    def delete_presence(self, pid: int) -> None:
        with self._database.open_cursor(is_writable=True) as cursor:
            cursor.execute("DELETE FROM presence WHERE pid = ?", (pid,))
