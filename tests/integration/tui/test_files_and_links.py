"""Import, export, invitation replies and links."""

import asyncio
import os
import stat

import pytest

from support.app import run_app
from support.environment import add_drafts, make_draft, make_environment, make_march_time
from support.scripts import make_script
from tactful.ui.jobs.calendar import import_path
from tactful.ui.tui.core.commands import ScreenId

INVITATION_ICS = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:kick-off
DTSTART:20270310T130000Z
DTEND:20270310T140000Z
SUMMARY:Kick-off
ORGANIZER:mailto:office@example.com
ATTENDEE:mailto:me@example.com
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def invitation_path(tmp_path):
    path = tmp_path / "invitation.ics"
    path.write_text(INVITATION_ICS)
    return path


@pytest.fixture
def text_file_path(tmp_path):
    path = tmp_path / "letter.txt"
    path.write_text("Dear all")
    return path


async def test_import_completes_path_and_reports_result(empty_environment, invitation_path):
    async with run_app(empty_environment) as driver:
        await driver.answer_prompt("ctrl+o", invitation_path.with_name("inv"), "tab")
        assert "1 added" in driver.toast_messages[0]
        assert not any(driver.state.badges.values())


async def test_import_asks_before_accepting_other_organizer(empty_environment, invitation_path):
    async with run_app(empty_environment) as driver:
        await driver.answer_prompt("ctrl+o", invitation_path)
        invitation_path.write_text(INVITATION_ICS.replace("office@", "other@"))
        await driver.answer_prompt("ctrl+o", invitation_path)
        assert "other@example.com" in driver.screen_text
        await driver.press_keys("down", "enter")
        assert "1 updated" in driver.toast_messages[-1]


async def test_import_saves_address_of_export(empty_environment, invitation_path):
    invitation_path.write_text(INVITATION_ICS.replace("2.0", "2.0\nX-WR-CALNAME:me@example.com"))
    async with run_app(empty_environment) as driver:
        await driver.answer_prompt("ctrl+o", invitation_path)
        assert driver.state.reader.own_addresses == {"me@example.com"}
    assert "me@example.com" in empty_environment.paths.settings_file.read_text()


async def test_import_reports_invalid_file(empty_environment, text_file_path):
    async with run_app(empty_environment) as driver:
        await driver.answer_prompt("ctrl+o", text_file_path)
        assert "not an iCalendar file" in driver.toast_messages[0]


async def test_export_writes_private_file(week_environment, tmp_path):
    export_path = tmp_path / "out.ics"
    async with run_app(week_environment) as driver:
        await driver.answer_prompt("ctrl+e", export_path)
    assert "SUMMARY:Design review" in export_path.read_text()
    assert stat.S_IMODE(export_path.stat().st_mode) == 0o600


async def test_export_does_not_overwrite_existing_file(week_environment, text_file_path):
    async with run_app(week_environment) as driver:
        await driver.answer_prompt("ctrl+e", text_file_path)
        assert driver.screen_id is ScreenId.PROMPT
    assert text_file_path.read_text() == "Dear all"


async def test_reply_updates_event_and_writes_private_message(tmp_path, invitation_path):
    environment = make_environment(tmp_path / "home", 'addresses = ["me@example.com"]')
    import_path(invitation_path, environment, lambda *_: None)
    async with run_app(environment) as driver:
        await driver.press_keys("r", "n")
        (reply_path,) = (environment.paths.data_directory / "replies").iterdir()
        assert str(reply_path) in driver.toast_messages[0]
        assert driver.list_occurrences("Kick-off")[0].is_declined
    assert "PARTSTAT=DECLINED" in reply_path.read_text()
    assert stat.S_IMODE(reply_path.stat().st_mode) == 0o600


async def test_first_reply_asks_for_own_address_and_saves_it(empty_environment, invitation_path):
    import_path(invitation_path, empty_environment, lambda *_: None)
    async with run_app(empty_environment) as driver:
        await driver.press_keys("r")
        assert "Which of these is you?" in driver.screen_text
        await driver.type_keys(["enter", "n"])
        assert driver.list_occurrences("Kick-off")[0].is_declined
    reloaded_environment = make_environment(empty_environment.paths.data_directory)
    assert reloaded_environment.settings.addresses == ("me@example.com",)


async def test_open_link_rejects_non_http_url(empty_environment):
    draft = make_draft("Local", make_march_time(10, 11), url="file:///notes.txt")
    add_drafts(empty_environment, draft)
    async with run_app(empty_environment) as driver:
        await driver.press_keys("o")
        assert driver.toast_messages == ["The selected item has no http or https link."]


async def test_open_link_starts_browser_without_terminal(tmp_path):
    log_path = tmp_path / "browser.log"
    browser_path = make_script(tmp_path / "browser", f'test -t 0 || echo "$1" >> {log_path}')
    environment = make_environment(
        tmp_path / "home", BROWSER=browser_path, PATH=os.defpath, TERM="xterm"
    )
    url = "https://example.com/a?b=1&c=2"
    add_drafts(environment, make_draft("Call", make_march_time(10, 12), url=url))
    async with run_app(environment) as driver:
        await driver.press_keys("o")
        await asyncio.wait_for(driver.app.workers.wait_for_complete(), 20)
    assert log_path.read_text() == f"{url}\n"


async def test_link_list_saves_embedded_file_in_downloads(tmp_path):
    (tmp_path / "Downloads").mkdir()
    environment = make_environment(tmp_path / "home", HOME=str(tmp_path))
    attachment = "ATTACH;ENCODING=BASE64;X-FILENAME=Plan.txt:aGVsbG8=\nEND:VEVENT"
    ics_path = tmp_path / "Work.ics"
    ics_path.write_text(INVITATION_ICS.replace("END:VEVENT", attachment))
    import_path(ics_path, environment, lambda *_: None)
    async with run_app(environment) as driver:
        await driver.press_keys("F")
        assert "Plan.txt  (embedded)" in driver.screen_text
        await driver.press_keys("enter")
    assert (tmp_path / "Downloads" / "Plan.txt").read_bytes() == b"hello"
