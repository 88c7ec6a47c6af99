import copy
import json
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful.calendar_store.errors import PhraseError
from tactful.calendar_store.models import EventDraft
from tactful.calendar_store.phrases import parser

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 6, 10, tzinfo=BERLIN)
DATA_DIRECTORY = Path(__file__).parent
CORPUS_ROWS = [
    [cell.strip() for cell in line.split("|")]
    for line in (DATA_DIRECTORY / "phrases.txt").read_text().splitlines()
    if not line.startswith("%")
]
ACCEPTANCE_CASES = json.loads((DATA_DIRECTORY / "acceptance_phrases.json").read_text())


def parse_draft(text, now=NOW, date_order="mdy", *, is_todo=False):
    return parser.parse_phrase(text, now, date_order, is_todo=is_todo).draft


def parse_label_time(text):
    """Parse an ISO date or Berlin time. The year 2027 may be omitted."""
    if text[4] != "-":
        text = f"2027-{text}"
    if ":" in text:
        return datetime.fromisoformat(text).replace(tzinfo=BERLIN)
    return date.fromisoformat(text)


def normalize_draft(draft):
    """Replace the RRULE with its first occurrences, so that equivalent rules compare equal."""
    occurrences = None
    if draft.rrule:
        occurrences = list(islice(rrulestr(draft.rrule, dtstart=draft.start), 15))
    return draft.title, draft.start, draft.end, occurrences


def make_expected_draft(title, start_text, end_text="", rule_suffix=""):
    start = parse_label_time(start_text)
    default_duration = timedelta(hours=1) if isinstance(start, datetime) else timedelta(days=1)
    return EventDraft(
        title=title,
        start=start,
        end=parse_label_time(end_text) if end_text else start + default_duration,
        rrule=f"FREQ={rule_suffix}" if rule_suffix else None,
    )


@pytest.mark.parametrize("row", [row for row in CORPUS_ROWS if row[1:]], ids=lambda row: row[0])
def test_parse_phrase_matches_corpus_label(row):
    text, *label = row
    assert normalize_draft(parse_draft(text)) == normalize_draft(make_expected_draft(*label))


@pytest.mark.parametrize("text", [row[0] for row in CORPUS_ROWS if not row[1:]])
def test_parse_phrase_rejects_ambiguous_corpus_phrase(text):
    with pytest.raises(PhraseError):
        parse_draft(text)


@pytest.mark.parametrize("case", ACCEPTANCE_CASES, ids=lambda case: case["text"])
def test_parse_phrase_matches_acceptance_case(case):
    expected_draft = EventDraft(
        title=case["summary"],
        start=parse_label_time(case["start"]),
        end=parse_label_time(case["end"]),
        rrule=case["rrule"],
    )
    assert normalize_draft(parse_draft(case["text"])) == normalize_draft(expected_draft)


@pytest.mark.parametrize(
    ("marker_text", "field_name", "expected_value"),
    [
        pytest.param(*case, id=case[0])
        for case in [
            ("@Luigi's", "location", "Luigi's"),
            ("@ Blue Bottle, Main St", "location", "Blue Bottle, Main St"),
            ("@ 12 Elm Street", "location", "12 Elm Street"),
            ("@Room 4", "location", "Room 4"),
            ('@"Friday Bar"', "location", "Friday Bar"),
            ("#Work", "calendar", "Work"),
            ("/Work", "calendar", "Work"),
            ('#"Two words"', "calendar", "Two words"),
            ("!high", "priority", 1),
            ("!medium", "priority", 5),
            ("!normal", "priority", 5),
            ("!low", "priority", 9),
            ("https://meet.example/Ab-3pm?x=1#y", "url", "https://meet.example/Ab-3pm?x=1#y"),
            ("remind 10 min before", "alarms", (timedelta(minutes=10),)),
            ("remind me 1 day before", "alarms", (timedelta(days=1),)),
            ("alarm 15m", "alarms", (timedelta(minutes=15),)),
            ("with a 5 minute reminder", "alarms", (timedelta(minutes=5),)),
            ("remind me 1 day and 1 hour before", "alarms", (timedelta(1), timedelta(hours=1))),
        ]
    ],
)
@pytest.mark.parametrize(
    "template", ["Lunch {} tomorrow 1pm", "Lunch tomorrow 1pm {}"], ids=["middle", "end"]
)
def test_parse_phrase_sets_only_field_of_marker(template, marker_text, field_name, expected_value):
    base_draft = make_expected_draft("Lunch", "01-07 13:00")
    expected_draft = copy.replace(base_draft, **{field_name: expected_value})
    assert parse_draft(template.format(marker_text)) == expected_draft


def test_parse_phrase_ends_location_at_connective_word():
    draft = parse_draft("Lunch @Cafe Rio with Sam tomorrow 1pm")
    assert (draft.title, draft.location) == ("Lunch with Sam", "Cafe Rio")


def test_parse_phrase_accepts_todo_without_due_date():
    assert parse_draft("buy milk", is_todo=True) == EventDraft(title="buy milk", is_todo=True)


@pytest.mark.parametrize(
    "text", ["tax due Friday", "tax by Friday", "tax due by Friday", "tax due on Friday"]
)
def test_parse_phrase_sets_due_date_of_todo(text):
    expected_draft = EventDraft(title="tax", start=date(2027, 1, 8), is_todo=True)
    assert parse_draft(text, is_todo=True) == expected_draft


@pytest.mark.parametrize(
    ("text", "expected_result"),
    [
        ("a 3pm", False),
        ("a friday", False),
        ("a 3-4pm", True),
        ("a 3pm for 1h", True),
        ("a Mar 3-5", True),
    ],
)
def test_parse_phrase_reports_explicit_duration(text, expected_result):
    assert parser.parse_phrase(text, NOW, "mdy").has_explicit_duration is expected_result


@pytest.mark.parametrize(
    ("date_order", "date_text", "expected_date"),
    [
        ("dmy", "3/4", "04-03"),
        ("dmy", "3/25", "03-25"),
        ("ymd", "3/4", "03-04"),
        ("ymd", "27/3/4", "03-04"),
        ("mdy", "3.4.", "04-03"),
    ],
)
def test_parse_phrase_follows_date_order(date_order, date_text, expected_date):
    draft = parse_draft(f"tax {date_text}", date_order=date_order)
    assert draft.start == parse_label_time(expected_date)


def test_parse_phrase_keeps_end_of_day_today_after_business_hours():
    draft = parse_draft("report by EOD", parse_label_time("01-06 18:00"), is_todo=True)
    assert draft.start == parse_label_time("01-06 23:59")


def test_parse_phrase_keeps_named_zone():
    assert parse_draft("call every monday 9am PT").start.tzinfo.key == "America/Los_Angeles"


def test_parse_phrase_prefers_user_zone_with_same_abbreviation():
    now = NOW.astimezone(ZoneInfo("Asia/Shanghai"))
    assert parse_draft("call monday 9am CST", now).start.tzinfo == now.tzinfo


@pytest.mark.parametrize(
    ("now_text", "expected_start"),
    [
        pytest.param("03-28 01:00", "2027-03-28T04:00:00+02:00", id="gap"),
        pytest.param("10-31 01:30", "2027-10-31T02:30:00+01:00", id="fold"),
    ],
)
def test_parse_phrase_adds_elapsed_hours_across_dst(now_text, expected_start):
    draft = parse_draft("a in 2 hours", parse_label_time(now_text))
    assert draft.start.isoformat() == expected_start


CORPUS_WORDS = sorted({*row[0].split() for row in CORPUS_ROWS})
EDGE_CASE_WORDS = [
    *("0", "9999-12-31", "0001-01-01", "9" * 30, "²", "٣"),
    *("\x1b", "\ud800", "@", "FREQ=", "US/.."),
]
WORD_LISTS = st.lists(
    st.sampled_from(CORPUS_WORDS) | st.sampled_from(EDGE_CASE_WORDS) | st.text(max_size=3),
    max_size=6,
)


@settings(max_examples=200)
@given(words=WORD_LISTS, separator=st.sampled_from([" ", "", "-"]))
def test_parsers_return_valid_value_or_raise_phrase_error_for_any_text(words, separator):
    text = separator.join(words)
    with suppress(PhraseError):
        assert parse_draft(f"call {text}").title.isprintable() or not text.isascii()
    with suppress(PhraseError):
        assert isinstance(parser.parse_date(text, NOW.date(), "dmy"), date)
    with suppress(PhraseError):
        assert isinstance(parser.parse_datetime(text, NOW, "ymd"), date)
    with suppress(PhraseError):
        assert parser.parse_time_of_day(text).second == 0
    with suppress(PhraseError):
        assert parser.parse_duration(text) >= timedelta()
    with suppress(PhraseError):
        assert "FREQ=" in parser.parse_recurrence(text, NOW, "mdy")


def test_parse_phrase_resolves_thanksgiving_to_october_in_canadian_zone():
    now = NOW.astimezone(ZoneInfo("America/Toronto"))
    assert parse_draft("Dinner on Thanksgiving", now).start == date(2027, 10, 11)


@pytest.mark.parametrize(
    ("text", "now_text", "clock_hours", "expected_time"),
    [
        ("X today 10:40", "10:40:30", 12, "10:40"),
        ("X today 10:40", "11:10", 12, "10:40"),
        ("X today at 7", "07:01", 12, "07:00"),
        ("X 10:40", "10:42", 12, "10:40"),
        ("X today 10:40", "20:00", 12, "22:40"),
        ("X today 10:40", "22:41", 12, "22:40"),
        ("X today 10:40", "11:30", 24, "10:40"),
        ("X today 10:40", "20:00", 24, "10:40"),
        ("X today 09:40", "20:00", 12, "09:40"),
        ("Dinner today 8:00", "08:00:30", 12, "20:00"),
        ("Breakfast today 8:00", "14:00", 12, "08:00"),
    ],
)
def test_parse_phrase_resolves_time_that_has_passed(text, now_text, clock_hours, expected_time):
    now = parse_label_time(f"01-06 {now_text}")
    draft = parser.parse_phrase(text, now, "mdy", clock_hours=clock_hours).draft
    assert draft.start == parse_label_time(f"01-06 {expected_time}")


def test_parse_phrase_rejects_ambiguous_time_that_passed_an_hour_ago():
    with pytest.raises(PhraseError, match="add am or pm"):
        parse_draft("X today 9:00")


def test_parse_datetime_keeps_past_morning_time_on_default_day():
    now = NOW.replace(hour=16)
    assert parser.parse_datetime("10:00", now, "mdy", now.date()) == NOW


@pytest.mark.parametrize(
    ("text", "expected_day", "expected_rrule"),
    [
        ("X every workday", 6, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SU"),
        ("X every working day", 6, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SU"),
        ("X on workdays", 6, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SU"),
        ("X every weekday", 6, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("X in 2 working days", 10, None),
    ],
)
def test_parse_phrase_uses_working_days(text, expected_day, expected_rrule):
    draft = parser.parse_phrase(text, NOW, "mdy", working_days=frozenset({6, 0, 1, 2, 3})).draft
    assert (draft.start.day, draft.rrule) == (expected_day, expected_rrule)
