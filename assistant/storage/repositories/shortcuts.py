"""Storage of the user's shortcuts."""

lazy from sqlalchemy import delete
lazy from sqlmodel import col

from tactful.assistant.models import Shortcut
from tactful.assistant.storage.repositories.base import Repository
lazy from tactful.assistant.storage.tables import ShortcutRow


class ShortcutRepository(Repository):
    """Holds at most one shortcut per key."""

    def list_shortcuts(self) -> list[Shortcut]:
        """Return all shortcuts, oldest first."""
        rows = self._fetch_rows("SELECT * FROM shortcut ORDER BY at")
        return [
            Shortcut(
                key=row["key"],
                source_desire=row["source"],
                target_desire=row["target"],
                actions=tuple(row["actions"].split()),
            )
            for row in rows
        ]

    def add_shortcut(self, shortcut: Shortcut) -> None:
        row = ShortcutRow(
            key=shortcut.key,
            timestamp=self._database.get_timestamp(),
            source_desire=shortcut.source_desire,
            target_desire=shortcut.target_desire,
            actions=" ".join(shortcut.actions),
        )
        with self._database.open_session() as session:
            session.add(row)

    def delete_shortcut(self, key: str) -> None:
        self._execute_write(delete(ShortcutRow).where(col(ShortcutRow.key) == key))
