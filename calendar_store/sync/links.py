"""Links between local calendars and remote collections: table `link`."""

import sqlite3
from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteCollection:
    """A calendar as its source describes it."""

    href: str
    name: str
    color: str = ""
    is_read_only: bool = False
    item_kinds: tuple[str, ...] = ()  # the component names that it accepts; empty for all

    def supports_kind(self, kind: str) -> bool:
        return not self.item_kinds or kind in self.item_kinds


@dataclass(frozen=True, slots=True, kw_only=True)
class CalendarLink:
    """The link between a local calendar and a remote collection.

    A link outlives its source, so that adding the source again resumes the sync.
    """

    id: int
    calendar_id: int
    collection: RemoteCollection  # as the source last described it
    sync_token: str
    is_initialized: bool  # the first pull has finished
    # The mass deletion that awaits confirmation, if any. See `engine.confirmations`.
    deletion_reason: str
    deletion_count: int
    deletion_choice: str
    default_reminder: timedelta | None  # of the local calendar


class LinkRepository:
    """Reads and writes links."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def list_links(self, source_id: int | None) -> list[CalendarLink]:
        """Return the links of a source or, if `source_id` is None, those of removed sources."""
        return self._select_links("source_id IS ?", source_id)

    def list_attached_links(self) -> list[CalendarLink]:
        """Return the links of all existing sources."""
        return self._select_links("source_id IS NOT NULL")

    def list_dangling_links(self, source_id: int | None) -> list[CalendarLink]:
        """Return those of `list_links(source_id)` whose local calendar has been deleted."""
        where_clause = "source_id IS ? AND calendar_id NOT IN (SELECT id FROM calendar)"
        return self._select_links(where_clause, source_id)

    def delete_dangling_links(self, source_id: int | None) -> None:
        for link in self.list_dangling_links(source_id):
            self.delete_link(link.id)

    def add_link(self, source_id: int, calendar_id: int, collection: RemoteCollection) -> None:
        self._connection.execute(
            """INSERT INTO link (
                source_id, calendar_id, href, name, colour, read_only, item_kinds,
                token, filled, question, at_stake, answer)
            VALUES (?, ?, ?, ?, ?, ?, ?, '', FALSE, '', 0, '')""",
            (
                source_id,
                calendar_id,
                collection.href,
                collection.name,
                collection.color,
                collection.is_read_only,
                " ".join(collection.item_kinds),
            ),
        )

    def update_link(self, link_id: int, source_id: int, collection: RemoteCollection) -> None:
        self._connection.execute(
            """UPDATE link SET source_id = ?, href = ?, name = ?, colour = ?, read_only = ?,
                item_kinds = ?
            WHERE id = ?""",
            (
                source_id,
                collection.href,
                collection.name,
                collection.color,
                collection.is_read_only,
                " ".join(collection.item_kinds),
                link_id,
            ),
        )

    def list_unprobed_links(self, source_id: int) -> list[CalendarLink]:
        """Return the links for which `save_scheduling_support` has not been called."""
        return self._select_links("source_id = ? AND has_scheduling IS NULL", source_id)

    def save_scheduling_support(self, link_id: int, *, has_scheduling: bool) -> None:
        """Store whether the collection's server sends mail, so that this is known offline."""
        self._connection.execute(
            "UPDATE link SET has_scheduling = ? WHERE id = ?", (has_scheduling, link_id)
        )

    def save_calendar_id(self, link_id: int, calendar_id: int) -> None:
        self._connection.execute(
            "UPDATE link SET calendar_id = ? WHERE id = ?", (calendar_id, link_id)
        )

    def delete_link(self, link_id: int) -> None:
        """Delete the link and, by cascade, its item state."""
        self._connection.execute("DELETE FROM link WHERE id = ?", (link_id,))

    def save_sync_token(self, link_id: int, sync_token: str) -> None:
        """Store the token of a finished pull, and mark the link as initialized."""
        self._connection.execute(
            "UPDATE link SET token = ?, filled = TRUE WHERE id = ?", (sync_token, link_id)
        )

    def clear_sync_token(self, link_id: int) -> None:
        self._connection.execute("UPDATE link SET token = '' WHERE id = ?", (link_id,))

    def save_pending_deletion(self, link_id: int, reason: str, item_count: int) -> None:
        """Store a mass deletion that awaits confirmation, and discard any earlier choice."""
        self._connection.execute(
            "UPDATE link SET question = ?, at_stake = ?, answer = '' WHERE id = ?",
            (reason, item_count, link_id),
        )

    def clear_pending_deletion(self, link_id: int) -> None:
        self.save_pending_deletion(link_id, reason="", item_count=0)

    def save_deletion_choice(self, link_id: int, choice: str) -> None:
        self._connection.execute("UPDATE link SET answer = ? WHERE id = ?", (choice, link_id))

    def _select_links(self, where_clause: str, *parameters: object) -> list[CalendarLink]:
        cursor = self._connection.execute(
            f"""SELECT id, calendar_id, href, name, colour, read_only, item_kinds,
                token, filled, question, at_stake, answer,
                (SELECT reminder FROM calendar WHERE id = calendar_id) AS reminder
            FROM link WHERE {where_clause} ORDER BY source_id, id""",
            parameters,
        )
        return [_decode_link(sqlite3.Row(cursor, values)) for values in cursor]


def _decode_link(row: sqlite3.Row) -> CalendarLink:
    return CalendarLink(
        id=row["id"],
        calendar_id=row["calendar_id"],
        collection=RemoteCollection(
            href=row["href"],
            name=row["name"],
            color=row["colour"],
            is_read_only=bool(row["read_only"]),
            item_kinds=tuple(row["item_kinds"].split()),
        ),
        sync_token=row["token"],
        is_initialized=bool(row["filled"]),
        deletion_reason=row["question"],
        deletion_count=row["at_stake"],
        deletion_choice=row["answer"],
        default_reminder=None if row["reminder"] is None else timedelta(seconds=row["reminder"]),
    )
