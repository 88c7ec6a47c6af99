"""Moving to a Google or Microsoft account, its check and status, and annotations in feeds."""

from base64 import urlsafe_b64decode
from datetime import timedelta
from unittest.mock import Mock

import pytest

from support.app import run_app
from support.command import TactRunner
from support.devices import EVENT_START, make_calendar_ics, make_component_lines
from support.google_server import make_error_response
from support.servers import HttpResponse
from tactful.calendar_store.editing.annotations import annotate_item
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Attendee, ItemRef
from tactful.calendar_store.providers.google.web_links import (
    make_event_link,
    make_occurrence_link,
    parse_feed_calendar_id,
)
from tactful.calendar_store.sync import service
from tactful.calendar_store.sync.account_check import check_account
from tactful.calendar_store.sync.accounts import add_subscription
from tactful.calendar_store.sync.provider_accounts import require_provider_account
from tactful.calendar_store.sync.service import sync_sources
from tactful.calendar_store.sync.status import list_source_statuses
from tactful.calendar_store.transfer.importer import import_files
from tactful.calendar_store.transfer.input_files import InputFile
from tactful.ui.config.environment import load_environment

LEAD_TIME = timedelta(minutes=25)


def make_ics(titles, *lines):
    return make_calendar_ics(
        *(line for title in titles for line in make_component_lines(title, *lines))
    )


def fill_calendar(provider, titles):
    calendar = provider.create_calendar("Primary")
    for title in titles:
        calendar.put_file(f"{title}.ics", make_ics(title))
    return calendar


def list_titles(device):
    rows = device.execute_sql(
        """SELECT name || ':' || title FROM occurrence JOIN item ON item.id = item_id
        JOIN calendar ON calendar.id = calendar_id"""
    )
    return sorted(rows)


@pytest.fixture
def feed(device, http_server_factory):
    """The server of the feed "Work", which publishes `feed.text`."""
    server = http_server_factory(lambda _: HttpResponse(200, server.text.encode()))
    server.text = make_ics("abc")
    add_subscription(device.config, f"{server.url}/secret.ics", "Work")
    return server


@pytest.fixture
def tact(device):
    return TactRunner(device.directory, **device.environ)


def test_add_account_replaces_feed_and_keeps_calendar(provider, feed, device):
    calendar = fill_calendar(provider, "abd")
    annotate_item(
        device.editor.store, ItemRef("Work", "a"), notes={"": "Raise"}, lead_times=[LEAD_TIME]
    )
    calendar_rows = device.execute_sql("SELECT id, name, colour FROM calendar")
    assert device.add_source(provider).calendar_names == ["Work"]
    assert device.execute_sql("SELECT id, name, colour FROM calendar") == calendar_rows
    assert not device.find_files_containing("secret.ics")
    device.add_event("e")
    device.run_sync()
    assert device.run_sync() == []
    assert list_titles(device) == ["Work:a", "Work:b", "Work:d", "Work:e"]
    assert sorted(calendar.list_titles()) == ["a", "b", "d", "e"]
    (uid,) = device.execute_sql("SELECT uid FROM item WHERE text LIKE '%Raise%'")
    assert LEAD_TIME in device.get_draft(uid).alarms
    assert not any(b"Raise" in request.body for request in provider.requests)


def test_sync_replaces_feed_after_interrupted_first_sync(google, feed, device, monkeypatch):
    fill_calendar(google, "abc")
    with monkeypatch.context() as patch:
        patch.setattr(service, "migrate_calendars", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            device.add_source(google)
    sync_sources(device.config, ["home"])
    assert list_titles(device) == ["Work:a", "Work:b", "Work:c"]


def test_add_account_keeps_feed_of_other_calendar(google, feed, device):
    fill_calendar(google, "axyz")
    device.add_source(google)
    assert len(list_source_statuses(device.config)) == 2
    assert {"Work:a", "Primary:a"} <= set(list_titles(device))


def test_add_account_replaces_export_and_uploads_no_local_event(provider, device):
    calendar = fill_calendar(provider, "abc")
    device.import_ics(make_ics("abc"))
    device.edit_event("b", title="edited")
    device.add_event("private")
    device.add_source(provider)
    device.run_sync()
    assert list_titles(device) == ["Work (local):private", "Work:a", "Work:c", "Work:edited"]
    assert sorted(calendar.list_titles()) == ["a", "c", "edited"]
    with pytest.raises(TactError, match="nothing to undo"):
        device.editor.undo_change()


def test_add_account_removes_imported_copy_from_unrelated_calendar(google, device):
    fill_calendar(google, "abc")
    device.import_ics(make_ics("ax"))
    device.add_source(google)
    assert list_titles(device) == ["Primary:a", "Primary:b", "Primary:c", "Work:x"]


def test_check_account_reports_failure_and_deletes_calendar(google, device):
    fill_calendar(google, "a")
    device.add_source(google)
    google.handler = lambda request: (
        make_error_response(403) if request.method == "PATCH" else google.forward_request(request)
    )
    steps = []
    check_account(device.config, require_provider_account(device.config, "home"), steps.append)
    assert [step.description for step in steps if step.error] == ["Change its place"]
    assert len(google.calendars) == 1


@pytest.mark.servers
def test_check_account_covers_todos_and_reports_missing_free_busy(provider, device):
    provider.create_calendar()
    provider.create_task_list()
    device.add_source(provider)
    steps = []
    check_account(device.config, require_provider_account(device.config, "home"), steps.append)
    assert "Complete the to-do" in [step.description for step in steps]
    assert [step for step in steps if step.error or step.skip_reason] == [steps[-1]]
    assert steps[-1].skip_reason
    assert device.run_sync() == []


def test_feed_replaces_imported_invitation_unless_edited(feed, device):
    organizer_line = "ORGANIZER:mailto:boss@example.org"
    input_file = InputFile(label="Mail.ics", data=make_ics("xyz", organizer_line).encode())
    import_files(device.editor.store, [input_file], device.editor.config, calendar_name="Mail")
    device.edit_event("y", alarms=(LEAD_TIME,))
    device.edit_event("z", notes="Ask")
    for location in ("Hall", "Lab"):
        feed.text = make_ics("abcxyz", organizer_line, f"LOCATION:{location}")
        device.run_sync()
    assert list_titles(device) == ["Mail:z", *(f"Work:{title}" for title in "abcxyz")]
    assert (device.get_draft("y").alarms, device.get_draft("y").location) == ((LEAD_TIME,), "Lab")


def test_edit_command_annotates_one_occurrence(feed, device, tact):
    feed.text = make_ics("abc", "RRULE:FREQ=WEEKLY")
    device.run_sync()
    tact.run_command("edit", "a", "--on", "2027-03-09", "--notes", "Ask twice")
    feed.text = make_ics("abc", "RRULE:FREQ=WEEKLY", "LOCATION:Hall")
    device.run_sync()
    assert "Ask twice" in tact.run_command("show", "a", "--on", "2027-03-09")
    assert "Ask twice" not in tact.run_command("show", "a", "--on", "2027-03-16")
    copy_ref = device.editor.duplicate_item(ItemRef("Work", "a"))
    assert "Ask twice" not in device.get_text(copy_ref.uid)


def test_google_feed_link_selects_occurrence():
    feed_url = "webcal://calendar.google.com/calendar/ical/ada%40example.org/private-1/basic.ics"
    link = make_event_link("abc_R20270302T100000@google.com", parse_feed_calendar_id(feed_url))
    encoded_ids = make_occurrence_link(link, EVENT_START + timedelta(7)).partition("eid=")[2]
    assert urlsafe_b64decode(f"{encoded_ids}==") == b"abc_20270309T100000Z ada@example.org"


def test_annotation_survives_feed_update_but_not_deletion(feed, device):
    for uid in "ab":
        ref = ItemRef("Work", uid)
        annotate_item(device.editor.store, ref, notes={"": "Ask; twice"}, lead_times=[LEAD_TIME])
    alarm_lines = ["BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-PT5M", "END:VALARM"]
    for location in ("Hall", "Lab"):
        feed.text = make_ics("ac", f"LOCATION:{location}", *alarm_lines)
        device.run_sync()
        draft = device.get_draft("a")
        assert (draft.location, draft.alarms) == (location, (timedelta(minutes=5), LEAD_TIME))
    assert "Ask\\; twice" in device.get_text("a")
    assert device.list_uids() == ["a", "c"]
    assert not device.list_conflicts()


def test_edit_command_annotates_feed_event(feed, device, tact):
    tact.run_command("edit", "a", "--notes", "Ask twice", "--alarms", "25m")
    assert "Ask twice" in tact.run_command("show", "a")
    reminders = tact.run_json("reminders", "--days", "3")
    assert [row["due"] for row in reminders if row["uid"] == "a"] == ["2027-03-02T09:35:00+00:00"]
    assert "read-only" in tact.invoke_command("edit", "a", "--title", "x", "--notes", "y").stderr
    assert "Ask twice" not in device.get_text(
        device.editor.duplicate_item(ItemRef("Work", "a")).uid
    )
    tact.run_command("edit", "a", "--notes", "", "--alarms", "")
    tact.run_command("unsubscribe", "Work")
    assert "Work" not in device.list_calendar_names()


async def test_app_annotates_feed_event(feed, device):
    async with run_app(load_environment(device.environ)) as driver:
        await driver.select_by_search("b")
        await driver.type_keys(["e", *"25m", "enter", *"Ask", "enter"])
        await driver.wait_for_text("Saved b")
    assert device.get_draft("b").alarms == (LEAD_TIME,)
    assert "NOTE:Ask" in device.get_text("b")


async def test_app_asks_before_sending_held_meeting(microsoft, device):
    microsoft.create_calendar()
    device.add_source(microsoft)
    device.add_event("New", attendees=(Attendee(address="bob@example.com"),))
    assert device.try_sync().push_errors
    async with run_app(load_environment(device.environ)) as driver:
        await driver.press_keys("S")
        await driver.wait_for_text("was not sent")
        await driver.press_keys("enter")
        await driver.wait_for_text("will mail the guests")
        assert microsoft.mail == []
        await driver.press_keys("down", "enter")
        await driver.wait_for_condition(lambda: "added there" in "".join(driver.toast_messages))
    assert microsoft.mail == ["invitation"]


def test_show_command_opens_day_of_feed_event(feed, device, tact):
    tact.variables["BROWSER"] = "true"
    assert "has no page" in tact.invoke_command("show", "a", "--web").stderr
    device.execute_sql("UPDATE source SET address = 'calendar.google.com'")
    expected_url = "https://calendar.google.com/calendar/r/day/2027/3/2"
    assert tact.run_command("show", "a", "--web").strip() == expected_url


def test_rejected_token_is_reported_at_once_and_loses_no_edit(google, device, tact):
    calendar = fill_calendar(google, "a")
    device.add_source(google)
    google.access_token = "renewed"
    device.edit_event("a", title="edited")
    assert device.try_sync().has_failed
    assert tact.run_json("account", "list")[0]["state"] == "signed-out"
    for command in ("agenda", "now", "next"):
        assert "is signed out" in tact.invoke_command(command).stderr
    for command in ("now", "next"):
        assert tact.invoke_command(command, "--tmux").stdout.endswith("[signed out]\n")
    assert tact.invoke_command("account", "login", "home", "--token-command", "echo x").exit_code
    tact.run_command("account", "login", "home", "--token-command", "echo renewed")
    assert calendar.list_titles() == ["edited"]
    assert "signed out" not in tact.invoke_command("agenda").stderr


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["google"], "seven days"),
        (["microsoft"], "administrator"),
        (["google", "--device-code"], "only to Microsoft"),
        (["microsoft", "--client-id", "id", "--api-url", "http://127.0.0.1:1"], "--authority"),
    ],
)
def test_account_add_reports_usage_error_without_waiting(tact, arguments, expected_text):
    result = tact.invoke_command("account", "add", "work", *arguments)
    assert (result.exit_code, expected_text in result.stderr) == (2, True)
