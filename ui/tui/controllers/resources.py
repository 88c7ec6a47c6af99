"""The resources that controllers use through workers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tactful.calendar_store.queries.reader import CalendarReader
from tactful.ui.config.environment import Environment
from tactful.ui.tui.core.worker import ResourceFactory, SerialWorker
lazy from tactful.assistant.prediction.service import PredictionService
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.calendar_store.editing.editor import CalendarEditor

# The aliases are evaluated lazily, so naming a resource's type does not import its libraries.
type EditorWorker = SerialWorker[CalendarEditor]
type AssistantWorker = SerialWorker[AssistantServices]
type ReaderWorker = SerialWorker[CalendarReader]
type SyncWorker = SerialWorker[Environment]
type PredictionWorker = SerialWorker[PredictionResources]
type EnvironmentGetter = Callable[[], Environment]
type _PredictionService = PredictionService


class WorkerSet(NamedTuple):
    """The app's workers. Each has its own thread, so none waits for another."""

    editor: EditorWorker
    assistant: AssistantWorker
    sync: SyncWorker
    reader: ReaderWorker
    prediction: PredictionWorker


class PredictionResources(NamedTuple):
    """The resources of the prediction worker's thread."""

    service: _PredictionService
    reader: CalendarReader


class _ResourceInstance[Resource]:
    """One opened resource, and the number of `acquire_resource` blocks that are using it."""

    def __init__(self, open_resource: ResourceFactory[Resource]) -> None:
        self.exit_stack = ExitStack()
        self.resource = self.exit_stack.enter_context(open_resource())
        self.user_count = 0


class SharedResource[Resource]:
    """A thread-safe resource that is opened by the first thread that needs it."""

    def __init__(self, open_resource: ResourceFactory[Resource]) -> None:
        self._open_resource = open_resource
        self._lock = threading.Lock()
        self._instance: _ResourceInstance[Resource] | None = None

    @contextmanager
    def acquire_resource(self) -> Iterator[Resource]:
        """Yield the resource, which stays open until `close`. A failure to open it is retried."""
        with self._lock:
            instance = self._instance = self._instance or _ResourceInstance(self._open_resource)
            instance.user_count += 1
        try:
            yield instance.resource
        finally:
            with self._lock:
                instance.user_count -= 1
                if instance is not self._instance and not instance.user_count:
                    instance.exit_stack.close()

    def replace_resource(self, open_resource: ResourceFactory[Resource]) -> None:
        """Use `open_resource` from now on. The old resource is closed after its last user."""
        with self._lock:
            self._open_resource = open_resource
            instance = self._instance
            self._instance = None
            if instance and not instance.user_count:
                instance.exit_stack.close()

    def close(self) -> None:
        with self._lock:
            if self._instance:
                self._instance.exit_stack.close()
