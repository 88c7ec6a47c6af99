"""`tact add`, `show`, `edit`, `delete`, `undo`, `redo` and `reply`, on Monday 2027-01-04."""

import pytest

from support.calendars import OWN_ADDRESS, make_alarm, make_event, make_ics

UTC_START = "DTSTART:20270105T100000Z"
LONG_UID = "abcd2" + "0" * 20


def add_event(tact, phrase):
    """Add an event and return its UID."""
    return tact.run_json("add", phrase)["uid"]


def import_events(tact, *events):
    tact.run_command("import", "-", stdin=make_ics(*events))


def list_time_spans(tact, *options):
    """Return ("MM-DDTHH:MM", "HH:MM") for the start and end of each occurrence."""
    occurrences = tact.run_json("agenda", *options)
    return [(occurrence["start"][5:16], occurrence["end"][11:16]) for occurrence in occurrences]


@pytest.fixture
def old_series(tact):
    start = "DTSTART;TZID=Europe/Berlin:20250107T100000"
    import_events(tact, make_event(start, "RRULE:FREQ=WEEKLY"))


@pytest.fixture
def similar_uids(tact):
    uids = ["abcd1", "abcd1" + "0" * 20, LONG_UID, "job-12", "standup-notes@example.org"]
    import_events(tact, *(make_event(UTC_START, uid=uid) for uid in uids))


@pytest.fixture
def invitation(tact):
    event = make_event(
        UTC_START,
        "ORGANIZER:mailto:boss@example.org",
        f"ATTENDEE:mailto:{OWN_ADDRESS}",
        "ATTENDEE:mailto:b@example.org",
    )
    import_events(tact, event)


def test_add_dry_run_prints_event_without_saving(tact):
    event = tact.run_json("add", "Yoga every tuesday 6pm", "--dry-run")
    assert event["title"] == "Yoga"
    assert event["start"] == "2027-01-05T18:00:00+01:00"
    assert event["rrule"] == "FREQ=WEEKLY;BYDAY=TU"
    assert tact.run_json("agenda") == []


def test_add_dry_run_rejects_unknown_calendar(tact):
    command_result = tact.invoke_command("add", "Call 3pm /wrok", "--dry-run")
    assert command_result.exit_code == 1
    assert "No such calendar 'wrok'" in command_result.stderr


def test_add_warns_of_overlap(tact):
    add_event(tact, "Lunch tomorrow 1pm")
    assert tact.invoke_command("add", "Call tomorrow 1:30pm").stderr == "It overlaps Lunch.\n"


def test_edit_and_delete_change_only_selected_occurrences(tact):
    uid = add_event(tact, "Standup every day 9:30 for 15 min")
    tact.run_command("edit", uid, "--on", "2027-01-05", "--start", "11:00")
    tact.run_command(
        "edit", uid, "--on", "thursday", "--scope", "following", "--start", "2027-01-07T14:00"
    )
    tact.run_command("delete", uid, "--on", "2027-01-06")
    assert list_time_spans(tact, "--days", 4) == [
        ("01-04T09:30", "09:45"),
        ("01-05T11:00", "11:15"),
        ("01-07T14:00", "14:15"),
    ]


def test_undo_and_redo_reverse_deletion(tact):
    tact.run_command("delete", add_event(tact, "Standup tomorrow 9:30"))
    assert tact.run_command("undo") == "Undone: Delete Standup\n"
    assert len(tact.run_json("agenda")) == 1
    assert tact.run_command("redo") == "Redone: Delete Standup\n"
    assert tact.run_json("agenda") == []


def test_edit_start_keeps_event_zone(tact):
    uid = add_event(tact, "Call every monday 9am America/New_York")
    tact.run_command("edit", uid, "--start", "2027-01-04T16:00+01:00")
    assert list_time_spans(tact, "--from", "2027-03-15", "--days", 1) == [("03-15T15:00", "16:00")]


def test_edit_changes_several_fields_at_once(tact):
    uid = add_event(tact, "Review 2027-03-01 10:00")
    tact.run_command(
        *("edit", uid, "--notes", "a\nb", "--guests", "a@example.org", "--alarms", "1h,5m"),
        *("--priority", 1, "--all-day", "--end", "2027-03-02", "--repeat", "every year"),
    )
    event = tact.run_json("show", uid)
    expected_fields = {
        "start": "2027-03-01",
        "end": "2027-03-03",
        "alarms": [3600, 300],
        "notes": "a\nb",
        "priority": 1,
    }
    assert {key: event[key] for key in expected_fields} == expected_fields
    assert [guest["address"] for guest in event["guests"]] == ["a@example.org"]
    assert "every year" in tact.run_command("show", uid)


def test_edit_strips_text_and_parses_priority_name(tact):
    uid = add_event(tact, "Call friday 9am")
    event = tact.run_json(
        "edit", uid, "--title", " Talk ", "--place", "Hall ", "--priority", "high"
    )
    assert (event["title"], event["place"], event["priority"]) == ("Talk", "Hall", 1)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        pytest.param(["--title", " "], "title cannot be empty", id="blank-title"),
        pytest.param(["--priority", "top"], "Invalid priority 'top'", id="unknown-priority"),
        pytest.param(["--all-day", "--length", "2h"], "whole days", id="partial-day-length"),
    ],
)
def test_edit_rejects_invalid_value(tact, options, expected_message):
    command_result = tact.invoke_command("edit", add_event(tact, "Call friday 9am"), *options)
    assert command_result.exit_code == 2
    assert expected_message in command_result.stderr


@pytest.mark.parametrize(
    ("option", "value", "expected_start", "expected_end"),
    [
        pytest.param("--start", "3", "15:00", "16:00", id="start-hour"),
        pytest.param("--end", "4", "09:00", "16:00", id="end-hour"),
        pytest.param("--start", "10am New York time", "16:00", "17:00", id="start-in-other-zone"),
    ],
)
def test_edit_time_keeps_event_date(tact, option, value, expected_start, expected_end):
    event = tact.run_json("edit", add_event(tact, "Call friday 9am"), option, value)
    assert event["start"].startswith(f"2027-01-08T{expected_start}")
    assert event["end"].startswith(f"2027-01-08T{expected_end}")


def test_show_omits_zone_of_utc_event(tact):
    import_events(tact, make_event(UTC_START))
    assert "UTC" not in tact.run_command("show", "one")


def test_edit_repeats_utc_event_in_local_zone(tact):
    import_events(tact, make_event(UTC_START))
    tact.run_command("edit", "one", "--repeat", "weekly")
    (summer_occurrence,) = tact.run_json("agenda", "--from", "2027-07-05")
    assert summer_occurrence["start"] == "2027-07-06T11:00:00+02:00"


def test_edit_prints_rewritten_recurrence(tact):
    uid = add_event(tact, "Gym every monday 6pm")
    assert "every Tuesday" in tact.run_command("edit", uid, "--start", "tomorrow")


@pytest.mark.parametrize(
    ("scope", "expected_output"),
    [
        pytest.param("this", "Deleted: Gym on Tue Jan 12\n", id="this"),
        pytest.param("following", "Deleted: Gym from Tue Jan 12 on\n", id="following"),
        pytest.param("all", "Deleted: Gym\n", id="all"),
    ],
)
def test_delete_prints_scope(tact, scope, expected_output):
    uid = add_event(tact, "Gym every tuesday 6pm")
    assert tact.run_command("delete", uid, "--on", "next tue", "--scope", scope) == expected_output


@pytest.mark.usefixtures("old_series")
def test_show_prints_next_occurrence_of_series(tact):
    assert "Tue Jan 5 10:00" in tact.run_command("show", "one")


@pytest.mark.usefixtures("old_series")
def test_show_json_prints_first_occurrence_of_series(tact):
    assert tact.run_json("show", "one")["start"].startswith("2025-01-07")


@pytest.mark.usefixtures("old_series")
def test_edit_rejects_relative_start_that_discards_past_occurrences(tact):
    command_result = tact.invoke_command("edit", "one", "--start", "friday")
    assert "would remove the past occurrences" in command_result.stderr


@pytest.mark.usefixtures("old_series")
@pytest.mark.parametrize(
    ("options", "expected_start"),
    [
        pytest.param(["--on", "tuesday", "--start", "friday"], "2025-01-10T10:00", id="relative"),
        pytest.param(["--start", "2027-02-05T10:00"], "2027-02-05T10:00", id="explicit-year"),
    ],
)
def test_edit_moves_whole_series(tact, options, expected_start):
    tact.run_command("edit", "one", "--scope", "all", *options)
    assert tact.run_json("show", "one")["start"].startswith(expected_start)


@pytest.mark.usefixtures("old_series")
def test_on_option_accepts_time_of_occurrence(tact):
    event = tact.run_json("show", "one", "--on", "2027-01-12T10:00")
    assert event["start"] == "2027-01-12T10:00:00+01:00"


def test_show_prints_default_reminder(tact):
    import_events(tact, make_event(UTC_START))
    assert "10 min before (calendar default)" in tact.run_command("show", "one")


def test_show_omits_attendee_name_equal_to_address(tact):
    import_events(tact, make_event(UTC_START, "ATTENDEE;CN=Bo@example.org:mailto:bo@example.org"))
    assert tact.run_command("show", "one").lower().count("bo@example.org") == 1


@pytest.mark.usefixtures("similar_uids")
@pytest.mark.parametrize(
    ("uid_text", "expected_uid"),
    [
        pytest.param("abcd1", "abcd1", id="exact-match"),
        pytest.param("abcd2", LONG_UID, id="unique-prefix"),
    ],
)
def test_uid_lookup_accepts_exact_match_or_unique_prefix(tact, uid_text, expected_uid):
    assert tact.run_json("delete", uid_text)["uid"] == expected_uid


@pytest.mark.usefixtures("similar_uids")
def test_uid_lookup_rejects_ambiguous_prefix(tact):
    command_result = tact.invoke_command("delete", "abcd")
    assert command_result.exit_code == 1
    assert "2 UIDs" in command_result.stderr


@pytest.mark.usefixtures("similar_uids")
@pytest.mark.parametrize(
    "prefix",
    ["abc", "job-1", "standup", "job-\udcff"],
    ids=["too-short", "sequential-uid", "readable-uid", "undecodable"],
)
def test_uid_lookup_rejects_short_or_nonrandom_prefix(tact, prefix):
    command_result = tact.invoke_command("delete", prefix)
    assert command_result.exit_code == 1
    assert "No event has the UID" in command_result.stderr


@pytest.mark.usefixtures("invitation")
def test_reply_fails_without_own_address(tact):
    command_result = tact.invoke_command("reply", "one", "accept")
    assert command_result.exit_code == 1
    assert "addresses" in command_result.stderr


@pytest.mark.usefixtures("invitation")
def test_reply_prints_itip_message_with_only_own_attendee(tact):
    tact.write_settings(f'addresses = ["{OWN_ADDRESS.upper()}"]')
    reply_lines = tact.run_command("reply", "one", "tentative").splitlines()
    assert "METHOD:REPLY" in reply_lines
    assert [line for line in reply_lines if line.startswith("ATTENDEE")] == [
        f"ATTENDEE;PARTSTAT=TENTATIVE:mailto:{OWN_ADDRESS}"
    ]


@pytest.mark.parametrize(
    ("recurrence", "expected_starts"),
    [
        ("every tuesday 2 times", ["01-12T07:00", "01-19T07:00"]),
        ("second tuesday of every month 2 times", ["01-12T07:00", "02-09T07:00"]),
        ("every month on the 1st 2 times", ["02-01T07:00", "03-01T07:00"]),
    ],
)
def test_edit_reads_repeat_days_in_local_zone(tact, recurrence, expected_starts):
    uid = tact.run_json("add", "Review 2027-01-11 22:00 America/Los_Angeles")["uid"]
    tact.run_command("edit", uid, "--repeat", recurrence)
    occurrences = tact.run_json("agenda", "--days", "60")
    assert [occurrence["start"][5:16] for occurrence in occurrences] == expected_starts
    assert "DTSTART;TZID=America/Los_Angeles" in tact.run_command("export")


def test_all_day_event_relates_absolute_alarm_to_zone_setting(tact):
    tact.write_settings('zone = "Australia/Sydney"')
    import_events(tact, make_event("DTSTART;VALUE=DATE:20270106", make_alarm("20270105T100000Z")))
    assert tact.run_json("show", "one")["alarms"] == [3 * 3600]
    tact.run_command("edit", "one", "--start", "2027-07-06")  # after the end of summer time
    assert "20270705T110000Z" in tact.run_command("export")


def test_add_counts_unlisted_overlaps_when_there_are_more_than_five(tact):
    for title in "ABCDEF":
        tact.invoke_command("add", f"Review-{title} tomorrow 1pm")
    warning = tact.invoke_command("add", "Call tomorrow 1pm").stderr
    assert warning.count("Review-") == 5
    assert warning.endswith(" and 1 more.\n")


def test_edit_reads_past_time_as_written_with_24_hour_clock(tact):
    tact.write_settings("hours = 24")
    tact.set_time("01-04T14:00").run_command("add", "Review today 16:00")
    tact.run_command("edit", "Review", "--start", "today 10:40")
    (occurrence,) = tact.run_json("agenda")
    assert occurrence["start"].startswith("2027-01-04T10:40")


def test_date_options_count_business_days_by_working_days(tact):
    tact.write_settings('working_days = "sun-thu"')
    tact.run_command("add", "Review today 16:00")
    tact.run_command("edit", "Review", "--start", "in 4 business days")
    for date_arguments in (["in 4 business days"], ["--from", "in 4 business days"]):
        (occurrence,) = tact.run_json("agenda", *date_arguments)
        assert occurrence["start"].startswith("2027-01-10")


def test_delete_selects_past_occurrence_as_written_with_24_hour_clock(tact):
    tact.write_settings("hours = 24")
    rule = "RRULE:FREQ=HOURLY;INTERVAL=12;COUNT=2"
    event = make_event("DTSTART:20270104T104000", rule, title="Pills")
    tact.run_command("import", "-", stdin=make_ics(event))
    tact.set_time("01-04T14:00").run_command("delete", "Pills", "--on", "today 10:40")
    (occurrence,) = tact.run_json("agenda")
    assert occurrence["start"].startswith("2027-01-04T22:40")
