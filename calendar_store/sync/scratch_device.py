"""A temporary database that syncs one collection of an account, for `account_check`."""

from contextlib import ExitStack
from copy import replace
from datetime import date, timedelta
from typing import Any, cast

from tactful.calendar_store.editing.config import EditorConfig
from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import EditScope, ItemRef
from tactful.calendar_store.queries.details import list_todos, load_details
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.sync.backends.base import SyncBackend
from tactful.calendar_store.sync.backends.registry import open_backend
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.engine.confirmations import DeletionChoice
from tactful.calendar_store.sync.engine.run_context import SyncOptions
from tactful.calendar_store.sync.links import RemoteCollection
from tactful.calendar_store.sync.service import sync_source
from tactful.calendar_store.sync.state import SyncSource, open_state_repository

WEEK_COUNT = 33  # A weekly series lasts long enough to include a clock change.


class _SingleCollectionBackend:
    """Delegates to `backend`, and hides all collections except the one called `name`."""

    def __init__(self, backend: SyncBackend, name: str) -> None:
        self._backend = backend
        self._name = name

    def __getattr__(self, attribute_name: str) -> Any:
        return getattr(self._backend, attribute_name)

    def list_task_lists(self) -> list[RemoteCollection]:
        return []

    def list_collections(self) -> list[RemoteCollection]:
        for list_all in (self._backend.list_collections, self._backend.list_task_lists):
            if collections := [entry for entry in list_all() if entry.name == self._name]:
                return collections
        raise TactError("The account does not list the scratch collection.")


class ScratchDevice:
    """A new database that syncs only the collection `name` of `source`."""

    def __init__(
        self, config: SyncConfig, source: SyncSource, name: str, exit_stack: ExitStack
    ) -> None:
        self.first_day: date = config.clock().date() + timedelta(weeks=1)
        self._config = config
        self._name = name
        editor_config = EditorConfig(own_addresses=(), default_calendar=name, default_reminder=None)
        self.editor = CalendarEditor(config.open_store(), editor_config)
        exit_stack.callback(self.editor.close)
        self._reader = CalendarReader(config.database_path, config.clock)
        exit_stack.callback(self._reader.close)
        with open_state_repository(config.database_path) as repository:
            repository.add_source(replace(source, mail_guests=False))

    def run_sync(self) -> None:
        with open_state_repository(self._config.database_path) as repository:
            (source,) = repository.list_sources()
            links = repository.links.list_links(source.id)
        backend = _SingleCollectionBackend(open_backend(self._config, source, links), self._name)
        options = SyncOptions(deletion_choice=DeletionChoice.DELETE)
        result = sync_source(self._config, source, options, cast(SyncBackend, backend))
        errors = [result.error, *result.push_errors, *result.item_errors]
        if result.conflict_count:
            errors.append("The sync reported a conflict.")
        if any(errors):
            raise TactError(" ".join(filter(None, errors)))

    def edit_event(self, old_title: str, index: int, scope: EditScope, **changes: Any) -> None:
        ref = self._list_refs(old_title)[index]
        self.editor.edit_item(ref, replace(load_details(self._reader, ref).draft, **changes), scope)

    def delete_event(self, title: str, index: int, scope: EditScope) -> None:
        self.editor.delete_item(self._list_refs(title)[index], scope)

    def get_todo_ref(self) -> ItemRef:
        (todo,) = list_todos(self._reader, include_done=True)
        return todo.ref

    def list_rows(self) -> list[str]:
        """Return the compared fields of each to-do and occurrence."""
        rows = [
            repr((todo.draft.title, str(todo.draft.start), todo.draft.notes, todo.is_done))
            for todo in list_todos(self._reader, include_done=True)
        ]
        for occurrence in self._reader.list_occurrences_on_days(*self._get_day_range()):
            details = load_details(self._reader, occurrence.ref)
            lead_times = ", ".join(map(str, details.draft.alarms))
            times = f"{occurrence.start.isoformat()}/{occurrence.end.isoformat()}"
            texts = (occurrence.title, times, occurrence.location, details.plain_notes, lead_times)
            rows.append(repr(texts))
        return sorted(rows)

    def _list_refs(self, title: str) -> list[ItemRef]:
        occurrences = self._reader.list_occurrences_on_days(*self._get_day_range())
        return [occurrence.ref for occurrence in occurrences if occurrence.title == title]

    def _get_day_range(self) -> tuple[date, int]:
        return self.first_day - timedelta(weeks=1), 7 * (WEEK_COUNT + 3)
