"""`tact export` of one event or a range of days."""

import re

import pytest


@pytest.fixture(autouse=True)
def sample_events(tact):
    for phrase in ("Gym every monday 6pm", "Lunch tomorrow 1pm", "Lunch jan 20 1pm"):
        tact.run_command("add", phrase)


@pytest.mark.parametrize(
    ("arguments", "expected_titles"),
    [
        (["gym"], ["Gym"]),
        (["lunch", "--on", "tomorrow"], ["Lunch"]),
        (["--from", "next week"], ["Gym"]),
        (["--from", "tomorrow", "--to", "jan 20"], ["Lunch", "Gym", "Lunch"]),
        (["--days", 2], ["Gym", "Lunch"]),
    ],
)
def test_export_selects_items(tact, arguments, expected_titles):
    output = tact.run_command("export", *arguments)
    assert re.findall(r"^SUMMARY:(\w+)", output, re.MULTILINE) == expected_titles
    assert output.count("BEGIN:VTIMEZONE") == 1


def test_export_lists_matches_when_title_is_ambiguous(tact):
    command_result = tact.invoke_command("export", "lunch")
    assert (command_result.exit_code, command_result.stdout) == (1, "")
    assert command_result.stderr.count("Lunch (Personal)") == 2
