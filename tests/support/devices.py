"""One installation of Tactful for the tests of sync, and builders of remote iCalendar text."""

import re
import sqlite3
from contextlib import closing
from copy import replace
from datetime import UTC, datetime, timedelta

from support.calendars import FakeClock, make_editor_config
from support.google_server import ACCESS_TOKEN, FakeGoogle
from support.graph_server import GRAPH_TOKEN, FakeGraph
from support.servers import PASSWORD, VdirRoot
from tactful.calendar_store.editing.dismissals import acknowledge_alarms
from tactful.calendar_store.editing.editor import CalendarEditor
from tactful.calendar_store.events.drafts import extract_draft
from tactful.calendar_store.events.expansion import RecurrenceSet
from tactful.calendar_store.ical.documents import parse_documents
from tactful.calendar_store.models import EditScope, EventDraft, ItemRef
from tactful.calendar_store.sync.accounts import add_account, add_subscription
from tactful.calendar_store.sync.config import TransferLimits
from tactful.calendar_store.sync.conflicts import list_conflicts, resolve_conflict
from tactful.calendar_store.sync.credentials import AccountLogin
from tactful.calendar_store.sync.engine.run_context import SyncOptions
from tactful.calendar_store.sync.provider_accounts import add_provider_account
from tactful.calendar_store.sync.service import sync_sources
from tactful.calendar_store.sync.state import SourceKind
from tactful.calendar_store.sync.status import list_source_statuses
from tactful.calendar_store.transfer.importer import import_files
from tactful.calendar_store.transfer.input_files import InputFile
from tactful.ui.config.environment import load_environment
from tactful.ui.factories import create_sync_config

SOURCE_NAME = "home"
INITIAL_TIME = datetime(2027, 3, 1, 8, tzinfo=UTC)
EVENT_START = datetime(2027, 3, 2, 10, tzinfo=UTC)


def make_component_lines(uid, *lines, kind="VEVENT"):
    """Return a component titled `uid`. Each of `lines` replaces the default with its name."""
    default_values = {"SUMMARY": uid}
    if kind == "VEVENT":
        default_values |= {"DTSTART": "20270302T100000Z", "DTEND": "20270302T110000Z"}
    explicit_names = {re.split("[:;]", line)[0] for line in lines}
    default_lines = [
        f"{name}:{value}" for name, value in default_values.items() if name not in explicit_names
    ]
    header_lines = [f"BEGIN:{kind}", f"UID:{uid}", "DTSTAMP:20270101T000000Z"]
    return [*header_lines, *default_lines, *lines, f"END:{kind}"]


def make_calendar_ics(*lines):
    return "\r\n".join(
        ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:phone", *lines, "END:VCALENDAR", ""]
    )


def make_event_ics(uid, *lines, kind="VEVENT"):
    return make_calendar_ics(*make_component_lines(uid, *lines, kind=kind))


def parse_single_item(ics_text):
    (document,) = parse_documents(ics_text.encode())
    (item,) = document.items
    return item


def list_instances(device):
    items = [
        parse_single_item(make_calendar_ics(device.get_text(uid))) for uid in device.list_uids()
    ]
    return [(item, instance) for item in items for instance in RecurrenceSet(item).list_instances()]


def list_occurrences(device):
    """Return the device's equivalent of `FakeCalendar.list_all_occurrences`."""
    return sorted(
        (
            (start.astimezone(UTC) if isinstance(start, datetime) else start).isoformat(),
            instance.component.get_text("SUMMARY"),
        )
        for _, instance in list_instances(device)
        for start in [instance.start]
    )


def put_events(calendar, *uids):
    for uid in uids:
        calendar.put_file(f"{uid}.ics", make_event_ics(uid))


class SyncDevice:
    """The data in `directory`, with a `clock` that stays at `INITIAL_TIME` until it is advanced."""

    def __init__(self, directory):
        self.directory = directory
        self.environ = {
            "TZ": "UTC",
            "TACT_NOW": INITIAL_TIME.isoformat(),
            "TACT_HOME": str(directory),
        }
        self.clock = FakeClock(INITIAL_TIME)
        self.config = replace(create_sync_config(load_environment(self.environ)), clock=self.clock)
        self.editor = CalendarEditor(self.config.open_store(), make_editor_config(own_addresses=()))

    def set_own_address(self, address):
        self.config = replace(self.config, own_addresses=(address,))
        self.editor = CalendarEditor(
            self.editor.store, make_editor_config(own_addresses=(address,))
        )

    def set_limits(self, **limits):
        self.config = replace(self.config, limits=TransferLimits(**limits))

    def add_source(self, server, url=None, password=PASSWORD, name=SOURCE_NAME):
        """Add a `VdirRoot` or a `DavServer` as `name`. `url` replaces the server's own."""
        if isinstance(server, VdirRoot):
            return add_subscription(self.config, str(server.directory), name)
        if isinstance(server, FakeGoogle):
            return add_provider_account(
                self.config,
                name,
                SourceKind.GOOGLE,
                token_command=f"echo {ACCESS_TOKEN}",
                api_url=f"{url or server.url}/calendar/v3",
            )
        if isinstance(server, FakeGraph):
            return add_provider_account(
                self.config,
                name,
                SourceKind.MICROSOFT,
                token_command=f"echo {GRAPH_TOKEN}",
                api_url=f"{url or server.url}/v1.0",
            )
        login = AccountLogin(username=server.username, password_command=f"echo {password}")
        return add_account(self.config, name, url or server.url, login)

    def try_sync(self, **options):
        """Sync the only source, and return its `SyncResult`."""
        (sync_result,) = sync_sources(self.config, options=SyncOptions(**options))
        return sync_result

    def run_sync(self, **options):
        """Run a sync that must succeed, and return its actions in alphabetical order."""
        sync_result = self.try_sync(**options)
        assert not sync_result.has_failed, sync_result
        return sorted(step.action for step in sync_result.steps)

    def add_event(self, title, calendar="Work", **fields):
        """Add an event at `EVENT_START`, and return its UID."""
        end = EVENT_START + timedelta(hours=1)
        draft = EventDraft(title=title, start=EVENT_START, end=end, calendar=calendar, **fields)
        return self.editor.add_item(draft).uid

    def get_draft(self, uid, recurrence_id=""):
        with self.editor.store.begin_transaction() as transaction:
            versions_by_calendar = {
                calendar.name: transaction.find_version(calendar.id, uid)
                for calendar in transaction.list_calendars()
            }
        (calendar_name,) = [name for name, version in versions_by_calendar.items() if version]
        item = versions_by_calendar[calendar_name].parse_item()
        return extract_draft(item, RecurrenceSet(item).find_instance(recurrence_id), calendar_name)

    def edit_event(self, uid, **fields):
        draft = self.get_draft(uid)
        self.editor.edit_item(ItemRef(draft.calendar, uid), replace(draft, **fields))

    def edit_following(self, uid, recurrence_id, **fields):
        """Split the series at `recurrence_id`, and return the UID of the later part."""
        ref = ItemRef("Work", uid, recurrence_id)
        draft = self.get_draft(uid, recurrence_id)
        return self.editor.edit_item(ref, replace(draft, **fields), EditScope.FOLLOWING).uid

    def import_ics(self, ics_text):
        input_file = InputFile(label="event.ics", data=ics_text.encode())
        import_files(self.editor.store, [input_file], self.editor.config, calendar_name="Work")

    def dismiss_reminder(self, uid):
        acknowledge_alarms(self.editor.store, ItemRef("Work", uid), self.clock())

    def delete_events(self, *uids):
        for uid in uids:
            self.editor.delete_item(ItemRef(self.get_draft(uid).calendar, uid))

    def execute_sql(self, statement, *parameters):
        """Return the rows of `statement`, or plain values if it selects one column."""
        with closing(sqlite3.connect(self.config.database_path, autocommit=True)) as connection:
            rows = connection.execute(statement, parameters).fetchall()
        return [row if len(row) > 1 else row[0] for row in rows]

    def list_uids(self):
        return self.execute_sql("SELECT uid FROM item ORDER BY uid")

    def get_text(self, uid):
        return self.execute_sql("SELECT text FROM item WHERE uid = ?", uid)[0]

    def list_calendar_names(self):
        return self.execute_sql("SELECT name FROM calendar ORDER BY name")

    def find_files_containing(self, text):
        paths = [path for path in self.directory.rglob("*") if path.is_file()]
        return [path for path in paths if text.encode() in path.read_bytes()]

    def get_status(self):
        (status,) = list_source_statuses(self.config)
        return status

    def list_conflicts(self):
        return list_conflicts(self.config)

    def resolve_conflicts(self, resolution):
        for conflict in self.list_conflicts():
            resolve_conflict(self.config, conflict, resolution)

    def close(self):
        self.editor.close()
