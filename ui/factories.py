"""The composition root: constructs the services of the lower packages from an `Environment`.

Imports are lazy, so a command loads only the libraries of the factories that it calls.
"""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta

lazy from filelock import FileLock

from tactful.assistant.config import AssistantConfig
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.ui.config.environment import Environment
lazy from tactful.assistant.activity.sensors.base import SensorConfig
lazy from tactful.assistant.activity.sensors.manager import SensorManager
lazy from tactful.assistant.activity.tracker import ActivityTracker
lazy from tactful.assistant.channels.base import ChannelConfig, TerminalWriter
lazy from tactful.assistant.channels.dispatcher import ChannelDispatcher
lazy from tactful.assistant.delivery.forecasts.store import STORED_DAY_COUNT, ForecastStore
lazy from tactful.assistant.models import RebuildRunner
lazy from tactful.assistant.profile.calendar_renames import apply_calendar_renames
lazy from tactful.assistant.scheduler import ReminderScheduler
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.assistant.storage.database import AssistantDatabase
lazy from tactful.assistant.storage.joins import close_joined_deliveries
lazy from tactful.assistant.storage.repositories.interruption_marks import (
    InterruptionMarkRepository,
)
lazy from tactful.calendar_store.database.background import lock_file
lazy from tactful.calendar_store.editing.config import EditorConfig
lazy from tactful.calendar_store.editing.dismissals import acknowledge_alarms
lazy from tactful.calendar_store.editing.editor import CalendarEditor
lazy from tactful.calendar_store.mail.command import MailCommand
lazy from tactful.calendar_store.queries.reader import CalendarReader
lazy from tactful.calendar_store.storage.store import CalendarStore
lazy from tactful.calendar_store.sync.config import SyncConfig
lazy from tactful.calendar_store.sync.credentials import CredentialStore
lazy from tactful.calendar_store.sync.scheduler import SyncFunction, SyncScheduler

_SCHEDULER_LOCK_NAME = "assistant.lock"


def build_reader(environment: Environment) -> CalendarReader:
    """Return a calendar reader, which the caller must close."""
    return CalendarReader(
        environment.paths.calendar_database, environment.clock, environment.settings.addresses
    )


@contextmanager
def open_reader(environment: Environment) -> Iterator[CalendarReader]:
    """Yield a calendar reader. Each thread needs its own."""
    with closing(build_reader(environment)) as reader:
        yield reader


@contextmanager
def create_editor(environment: Environment) -> Iterator[CalendarEditor]:
    """Yield a calendar editor.

    Closing the last connection checkpoints the write-ahead log, so the next command skips it.
    """
    settings = environment.settings
    config = EditorConfig(
        own_addresses=settings.addresses,
        default_calendar=settings.default_calendar,
        default_reminder=settings.default_reminder,
    )
    store = CalendarStore(environment.paths.calendar_database, environment.clock)
    with closing(CalendarEditor(store, config)) as editor:
        yield editor


def create_mail_command(environment: Environment) -> MailCommand:
    return MailCommand(command=environment.settings.mail_command, environ=environment.variables)


@contextmanager
def create_assistant(
    environment: Environment, *, run_rebuild: RebuildRunner | None = None
) -> Iterator[AssistantServices]:
    """Yield the assistant's services. Without `run_rebuild`, models are trained in this process."""
    settings = environment.settings
    config = AssistantConfig(**{name: getattr(settings, name) for name in AssistantConfig._fields})
    database = AssistantDatabase(environment.paths.assistant_database, environment.clock)
    with closing(database):
        # A corrupt database is reported by the first operation that needs it.
        with suppress(TactError), open_reader(environment) as reader:
            apply_calendar_renames(database, reader.list_calendars())
        services = AssistantServices(
            database,
            config,
            lambda: open_reader(environment),
            run_rebuild,
            lambda ref, due_time: _acknowledge_reminder(environment, ref, due_time),
        )
        yield services
        # A process that has `run_rebuild` delegates this.
        if run_rebuild is None and database.has_written_records:
            _finish_writes(environment, services)


def load_interruption_marks(environment: Environment) -> dict[ItemRef, bool]:
    """Return the marks that an app last predicted, or none if they cannot be read."""
    path = environment.paths.assistant_database
    if path.exists():
        with suppress(TactError), closing(AssistantDatabase(path, environment.clock)) as database:
            return InterruptionMarkRepository(database).load_marks()
    return {}


def update_read_caches(environment: Environment, services: AssistantServices) -> None:
    """Train the model and store the forecasts now, so that no reading command has to."""
    with suppress(TactError), open_reader(environment) as reader:
        services.profile.update_model()
        now = reader.clock()
        store = ForecastStore(services, reader, environment.formatter)
        store.list_forecasts(now, now + timedelta(days=STORED_DAY_COUNT))


@contextmanager
def create_dispatcher(
    environment: Environment,
    terminal: TerminalWriter | None = None,
    *,
    should_print_text: bool = True,
    receives_feedback: bool = True,
) -> Iterator[ChannelDispatcher]:
    """Yield a dispatcher for the configured channels. The options are `ChannelConfig`'s."""
    dispatcher = _build_dispatcher(environment, terminal, should_print_text, receives_feedback)
    with closing(dispatcher):
        yield dispatcher


@contextmanager
def create_sensor_manager(environment: Environment) -> Iterator[SensorManager]:
    with closing(_build_sensor_manager(environment)) as sensor_manager:
        yield sensor_manager


@contextmanager
def create_scheduler(
    environment: Environment,
    services: AssistantServices,
    terminal: TerminalWriter | None,
    *,
    should_print_text: bool = True,
    receives_feedback: bool = True,
) -> Iterator[ReminderScheduler]:
    """Yield a reminder scheduler, which owns its reader, tracker, dispatcher and lock."""
    state_directory = environment.paths.state_directory
    state_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    tracker = ActivityTracker(
        services.database,
        _build_sensor_manager(environment) if environment.settings.sensors else None,
        state_directory,
        is_learning_enabled=environment.settings.learning,
    )
    scheduler = ReminderScheduler(
        services=services,
        reader=build_reader(environment),
        tracker=tracker,
        dispatcher=_build_dispatcher(environment, terminal, should_print_text, receives_feedback),
        formatter=environment.formatter,
        lock=FileLock(state_directory / _SCHEDULER_LOCK_NAME, mode=0o600, thread_local=False),
    )
    with closing(scheduler):
        yield scheduler


def create_sync_config(environment: Environment, *, is_interactive: bool = False) -> SyncConfig:
    """Return the sync configuration. If `is_interactive`, a password command may prompt."""
    paths = environment.paths
    settings = environment.settings
    return SyncConfig(
        database_path=paths.calendar_database,
        lock_path=paths.state_directory / "sync.lock",
        credentials=CredentialStore(
            paths.data_directory / "sync-secrets.json", is_interactive=is_interactive
        ),
        clock=environment.clock,
        own_addresses=settings.addresses,
        default_reminder=settings.default_reminder,
        certificate_authority=settings.certificate_authority,
    )


def create_sync_scheduler(environment: Environment, sync_function: SyncFunction) -> SyncScheduler:
    """Return a scheduler, not yet started, that calls `sync_function` for each due source."""
    return SyncScheduler(
        create_sync_config(environment),
        environment.settings.sync_every,
        sync_function=sync_function,
    )


def record_join(environment: Environment, ref: ItemRef) -> None:
    """Do what `FeedbackService.record_join` does, without the cost of `create_assistant`."""
    path = environment.paths.assistant_database
    if path.exists():
        # The browser has already started. The service and `tact agenda` report a damaged database.
        with suppress(TactError), closing(AssistantDatabase(path, environment.clock)) as database:
            close_joined_deliveries(database, ref)


def _finish_writes(environment: Environment, services: AssistantServices) -> None:
    """Update the read caches, unless a running scheduler is about to delegate that."""
    with suppress(TactError):
        if not (_is_scheduler_running(environment) and services.profile.is_model_outdated()):
            update_read_caches(environment, services)


def _is_scheduler_running(environment: Environment) -> bool:
    lock_path = environment.paths.state_directory / _SCHEDULER_LOCK_NAME
    with suppress(OSError), lock_file(lock_path, should_wait=False) as locked_file:
        return locked_file is None
    return False


def _acknowledge_reminder(environment: Environment, ref: ItemRef, due_time: datetime) -> None:
    """Dismiss the reminder on the user's other devices. A failure must not lose the answer."""
    with suppress(TactError):
        with open_reader(environment) as reader:
            is_synced = reader.get_calendar(ref.calendar).is_synced
        if is_synced:
            with create_editor(environment) as editor:
                acknowledge_alarms(editor.store, ref, due_time)


def _build_dispatcher(
    environment: Environment,
    terminal: TerminalWriter | None,
    should_print_text: bool,
    receives_feedback: bool,
) -> ChannelDispatcher:
    config = ChannelConfig(
        environ=environment.variables,
        notify_command=environment.settings.notify_command,
        terminal=terminal,
        can_print=should_print_text,
        accepts_feedback=receives_feedback,
        tact_command=[sys.executable, "-P", "-m", "tactful.ui.cli"],
    )
    return ChannelDispatcher(environment.settings.channels, config)


def _build_sensor_manager(environment: Environment) -> SensorManager:
    config = SensorConfig(
        state_directory=environment.paths.state_directory,
        environ=environment.variables,
        activitywatch_url=environment.settings.activitywatch_url,
    )
    return SensorManager(environment.settings.sensors, config)
