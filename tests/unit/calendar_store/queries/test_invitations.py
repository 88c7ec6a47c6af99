"""Which invitations await an answer."""

import sqlite3
from contextlib import closing

import pytest

from support.environment import make_environment
from support.mail import add_invitations, make_invitation
from tactful.calendar_store.database import background
from tactful.ui.factories import open_reader

WEEKLY_RULE = "RRULE:FREQ=WEEKLY"
MAIL_ALARM_LINES = ("BEGIN:VALARM", "TRIGGER:-PT5M", "ATTENDEE:mailto:me@example.org", "END:VALARM")


def make_override(start, status):
    recurrence_id = f"RECURRENCE-ID;TZID=Europe/Berlin:2027{start}"
    return make_invitation("A", start, recurrence_id, status=status)


@pytest.mark.parametrize(
    ("event_texts", "expected_rows"),
    [
        pytest.param([make_invitation("A", "0311T110000")], [("03-11", False)], id="single"),
        pytest.param([make_invitation("A", "0309T110000")], [], id="past"),
        pytest.param([make_invitation("A", "0311T110000", "STATUS:CANCELLED")], [], id="cancelled"),
        pytest.param([make_invitation("A", "0311T110000", status="TENTATIVE")], [], id="answered"),
        pytest.param(
            [
                make_invitation("A", "0304T110000", WEEKLY_RULE),
                make_override("0311T110000", "DECLINED"),
            ],
            [("03-18", True)],
            id="series",
        ),
        pytest.param(
            [
                make_invitation("A", "0304T110000", WEEKLY_RULE, status="ACCEPTED"),
                make_override("0318T110000", "NEEDS-ACTION"),
                make_override("0325T110000", "NEEDS-ACTION"),
            ],
            [("03-18", False), ("03-25", False)],
            id="occurrences",
        ),
        pytest.param(
            [
                make_invitation("A", "0304T110000", WEEKLY_RULE, *MAIL_ALARM_LINES).replace(
                    "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:me@", "X-OTHER:"
                ),
                make_override("0318T110000", "NEEDS-ACTION"),
            ],
            [("03-18", False)],
            id="user-only-in-alarm-of-master",
        ),
    ],
)
def test_list_invitations_returns_only_open_ones(tmp_path, event_texts, expected_rows):
    environment = make_environment(tmp_path, 'addresses = ["me@example.org"]')
    add_invitations(environment, *event_texts)
    with open_reader(environment) as reader:
        invitations = reader.list_invitations()
    rows = [(f"{entry.occurrence.start:%m-%d}", entry.is_series) for entry in invitations]
    assert rows == expected_rows


def test_list_invitations_waits_for_rebuild_of_large_index_after_upgrade(tmp_path, monkeypatch):
    environment = make_environment(tmp_path, 'addresses = ["me@example.org"]')
    add_invitations(environment, make_invitation("A", "0311T110000"))
    path = environment.paths.calendar_database
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        connection.execute("UPDATE occurrence SET attendee_keys = ''")
        connection.execute("UPDATE index_stamp SET zone_database = 'older format'")
    monkeypatch.setattr(background, "MIN_BACKGROUND_BYTES", 0)
    with open_reader(environment) as reader:
        assert len(reader.list_invitations()) == 1
