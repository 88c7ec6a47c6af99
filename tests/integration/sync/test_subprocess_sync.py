"""The app's scheduler syncs in subprocesses, which share its cached password."""

from contextlib import closing
from functools import partial

from support.devices import put_events
from support.environment import make_environment
from support.servers import PASSWORD
from tactful.calendar_store.sync.accounts import add_account
from tactful.calendar_store.sync.credentials import AccountLogin
from tactful.calendar_store.sync.state import open_state_repository
from tactful.ui.factories import build_reader, create_sync_config, create_sync_scheduler
from tactful.ui.jobs.sync import sync_source_in_subprocess


def test_sync_in_subprocess_repeats_password_command_only_after_rejection(
    tmp_path, radicale, radicale_calendar
):
    environment = make_environment(tmp_path)
    password_path, log_path = tmp_path / "password", tmp_path / "log"
    password_path.write_text(PASSWORD)
    command = f"tee -a '{log_path}' < '{password_path}'"
    login = AccountLogin(username=radicale.username, password_command=command)
    add_account(create_sync_config(environment), name="dav", url=radicale.url, login=login)
    log_path.unlink()
    put_events(radicale_calendar, "c")
    scheduler = create_sync_scheduler(environment, partial(sync_source_in_subprocess, environment))
    with open_state_repository(environment.paths.calendar_database) as repository:
        for password in ("wrong", PASSWORD, "unused"):
            password_path.write_text(password)
            scheduler.request_sync()
            scheduler.sync_due_sources(repository)
    assert log_path.read_text() == f"wrong{PASSWORD}"
    with closing(build_reader(environment)) as reader:
        assert sum(reader.count_items_by_calendar().values()) == 3
