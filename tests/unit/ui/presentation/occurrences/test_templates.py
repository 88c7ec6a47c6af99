"""The templates of `--format`."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from support.command import TactRunner
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.ui.factories import open_reader
from tactful.ui.presentation.occurrences.templates import OccurrenceTemplate

NOW = datetime(2027, 1, 4, 8, 0, 20, tzinfo=ZoneInfo("Europe/Berlin"))
FORMATTER = DateFormatter(24, "dmy", lambda: NOW)


@pytest.fixture(scope="module")
def occurrence(tmp_path_factory):
    tact = TactRunner(tmp_path_factory.mktemp("home"))
    tact.run_command("add", "Review today 8:30-10 @Lab")
    with open_reader(tact.load_environment()) as reader:
        return reader.list_occurrences_on_days(NOW.date(), 1)[0]


@pytest.mark.parametrize(
    ("template_text", "expected_text"),
    [
        ("{date} {start}-{end} {title} @{location}", "Mon 4 Jan 08:30-10:00 Review @Lab"),
        ("{countdown}, {minutes}, {duration}", "in 30 min, 30, 1 h 30 min"),
        ("{title:.3}|{title:>8}|{calendar:9}|", "Rev|  Review|Personal |"),
        ("{start:%Y-%m-%dT%H:%M%z}", "2027-01-04T08:30+0100"),
        (r"{{{place}}}\t\n\\n", "{Lab}\t\n\\n"),
        ("{title}\t{start}\n", "Review\t08:30\n"),
    ],
)
def test_render_text_substitutes_fields(occurrence, template_text, expected_text):
    assert OccurrenceTemplate(template_text).render_text(occurrence, FORMATTER) == expected_text


def test_render_text_sanitizes_and_escapes_only_fields(occurrence):
    occurrence = occurrence._replace(title="a\tb\x1b{uid}\\n")
    text = OccurrenceTemplate("x\t{title}").render_text(occurrence, FORMATTER, str.upper)
    assert text == "x\tA B{UID}\\N"


def test_render_text_omits_times_of_all_day_event(occurrence):
    occurrence = occurrence._replace(start=date(2027, 1, 4), end=date(2027, 1, 6))
    text = OccurrenceTemplate("{start}|{end}|{duration}|{countdown}").render_text(
        occurrence, FORMATTER
    )
    assert text == "||2 days|1 day 16 h left"


@pytest.mark.parametrize(
    ("template_text", "expected_message"),
    [
        ("{titel}", "Did you mean 'title'"),
        ("{title.upper}", "Unknown field"),
        ("{}", "Unknown field"),
        ("{title", "unmatched brace"),
        ("{title!r}", "Invalid specification"),
        ("{title:%H}", "Invalid specification"),
        ("{title:9999}", "Invalid specification"),
    ],
)
def test_template_rejects_invalid_text(template_text, expected_message):
    with pytest.raises(TactError, match=expected_message):
        OccurrenceTemplate(template_text)
