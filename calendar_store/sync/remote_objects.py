"""A copy of a provider's JSON objects: table `remote_object`.

A provider reports changes by object, but an item is a series with all of its exceptions. The copy
completes an incremental listing without further requests.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tactful.calendar_store.database.connection import begin_write, open_connection
from tactful.calendar_store.database.errors import translate_sqlite_errors
from tactful.calendar_store.providers.base import JsonObject
from tactful.calendar_store.storage.migrations import CALENDAR_SCHEMA

_IN_COLLECTION = "source_id = ? AND collection = ?"


class RemoteObject(NamedTuple):
    """One object of a provider, which is part of the item at `href`."""

    id: str
    href: str
    content: JsonObject


class RemoteObjectStore:
    """The objects of one source, by collection href. It has a connection of its own."""

    def __init__(self, database_path: Path, source_id: int) -> None:
        self._database_path = database_path
        self._source_id = source_id
        self._connection: sqlite3.Connection | None = None

    def find_object(self, collection: str, object_id: str) -> RemoteObject | None:
        return next(iter(self._select_objects(collection, "id = ?", object_id)), None)

    def list_item_objects(self, collection: str, href: str) -> list[RemoteObject]:
        """Return the objects of the item at `href`, in the order of their ids."""
        return sorted(self._select_objects(collection, "href = ?", href))

    def list_objects(self, collection: str) -> list[RemoteObject]:
        return self._select_objects(collection, "TRUE")

    def save_objects(
        self, collection: str, objects: Iterable[RemoteObject], *, is_complete: bool = False
    ) -> None:
        """Store `objects` atomically. If `is_complete`, they replace all others."""
        key = (self._source_id, collection)
        rows = [(*key, entry.id, entry.href, json.dumps(entry.content)) for entry in objects]
        with self._begin_write() as connection:
            if is_complete:
                connection.execute(f"DELETE FROM remote_object WHERE {_IN_COLLECTION}", key)
            connection.executemany("REPLACE INTO remote_object VALUES (?, ?, ?, ?, ?)", rows)

    def delete_items(self, collection: str, hrefs: Iterable[str]) -> None:
        """Delete all objects of the items at `hrefs`."""
        with self._begin_write() as connection:
            connection.executemany(
                f"DELETE FROM remote_object WHERE {_IN_COLLECTION} AND href = ?",
                [(self._source_id, collection, href) for href in hrefs],
            )

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _select_objects(self, collection: str, sql_filter: str, *values: str) -> list[RemoteObject]:
        rows = self._get_connection().execute(
            f"SELECT id, href, content FROM remote_object WHERE {_IN_COLLECTION} AND {sql_filter}",
            (self._source_id, collection, *values),
        )
        return [RemoteObject(object_id, href, json.loads(text)) for object_id, href, text in rows]

    @contextmanager
    def _begin_write(self) -> Iterator[sqlite3.Connection]:
        with translate_sqlite_errors(self._database_path):
            connection = self._get_connection()
            with begin_write(connection):
                yield connection

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = open_connection(self._database_path, CALENDAR_SCHEMA)
        return self._connection
