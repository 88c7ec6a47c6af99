"""`tact edit` with a signed duration. In Berlin, DST starts on 2027-03-28."""

import pytest


def list_spans(tact):
    occurrences = tact.run_json("agenda", "2027-03-20", "--days", 60)
    return [f"{occurrence['start'][5:16]} {occurrence['end'][5:16]}" for occurrence in occurrences]


@pytest.mark.parametrize(
    ("phrase", "options", "expected_span"),
    [
        ("Mar 27 9am", "--start +30m", "03-27T09:30 03-27T10:30"),
        ("Mar 27 9am", "--start -1h", "03-27T08:00 03-27T09:00"),
        ("Mar 27 9am", "--start +1d", "03-28T09:00 03-28T10:00"),
        ("Mar 27 9am", "--start +24h", "03-28T10:00 03-28T11:00"),
        ("Mar 27 9am", "--start +1d2h", "03-28T11:00 03-28T12:00"),
        ("Mar 27 9am", "--start +1mo", "04-27T09:00 04-27T10:00"),
        ("Mar 27 9am", "--end +15m", "03-27T09:00 03-27T10:15"),
        ("Mar 27 9am", "--start +1h --end -15m", "03-27T10:00 03-27T10:45"),
        ("Mar 27 9am", "--length +15m", "03-27T09:00 03-27T10:15"),
        ("Mar 27", "--length +1d", "03-27 03-29"),
        ("Mar 27 8am UTC", "--start +1d", "03-28T09:00 03-28T10:00"),
        ("Mar 27", "--start -1w", "03-20 03-21"),
        ("Mar 27", "--end +2d", "03-27 03-30"),
    ],
)
def test_edit_shifts_time(tact, phrase, options, expected_span):
    tact.run_command("add", f"Review {phrase}")
    tact.run_command("edit", "review", *options.split())
    assert list_spans(tact) == [expected_span]


@pytest.mark.parametrize(
    ("phrase", "options"),
    [
        ("Mar 27", "--start +30m"),
        ("Mar 27", "--end -1d"),
        ("Mar 27 2:30am", "--start +1d"),
        ("Mar 27 9am", "--end -2h"),
        ("Mar 27 9am", "--length -2h"),
        ("Mar 27 9am", "--start +soon"),
        ("Mar 27 9am", "--start +9999999d"),
    ],
)
def test_edit_rejects_invalid_shift(tact, phrase, options):
    tact.run_command("add", f"Review {phrase}")
    original_spans = list_spans(tact)
    assert tact.invoke_command("edit", "review", *options.split()).exit_code != 0
    assert list_spans(tact) == original_spans


def test_edit_shifts_one_occurrence_repeatedly(tact):
    tact.run_command("add", "Review every day 9am starting Mar 27 2 times")
    for _ in range(2):
        tact.run_command("edit", "review", "--on", "2027-03-28", "--start", "+15m")
    assert list_spans(tact) == ["03-27T09:00 03-27T10:00", "03-28T09:30 03-28T10:30"]
