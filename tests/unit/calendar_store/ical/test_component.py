"""The paths that avoid importing icalendar give the same results as icalendar."""

import random
from itertools import product

from icalendar import vText, vUTCOffset
from icalendar.parser import Contentline, Parameters, unescape_backslash
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from tactful.calendar_store.ical.component import (
    Component,
    escape_text,
    make_property,
    parse_property,
)
from tactful.calendar_store.ical.parser import parse_components
from tactful.calendar_store.ical.zones.vtimezone import parse_offsets

FRAGMENTS = (*"Ab1/_-é@", "UTC", "%2C", "^n", *' \t\u00a0",:;=\\\n\rnN’')
FRAGMENT_WEIGHTS = [8 if index < 8 else 1 for index in range(len(FRAGMENTS))]
PARAMETER_NAMES = ("TZID", "CN", "VALUE", "X-A", "role", "SENT-BY")


def generate_texts(count):
    generator = random.Random(1)
    return [
        "".join(generator.choices(FRAGMENTS, FRAGMENT_WEIGHTS, k=generator.randrange(6)))
        for _ in range(count)
    ]


def test_parse_property_agrees_with_icalendar():
    generator = random.Random(2)
    values = [form.format(text) for text in generate_texts(1500) for form in ("{}", '"{}"')]
    for value in values:
        parameters = [generator.choice(PARAMETER_NAMES) + "=" + text for text in (value, "x")]
        line = f"ATTENDEE;{';'.join(generator.sample(parameters, 2))}:mailto:a@example.org"
        line = line.replace("\n", "")
        prop = parse_property(line)
        assert prop.line == line
        if (separator_index := Contentline(line).value_separator_index()) < 0:
            continue
        assert len(prop.prefix) == separator_index + 1
        try:
            name, parameters, _ = Contentline(line[:separator_index].rstrip(";") + ":").raw_parts()
        except ValueError:
            name, parameters = "", {}
        assert (prop.name, prop.parameters) == (name, dict(parameters)), line


def test_make_property_formats_parameters_like_icalendar():
    for text in generate_texts(300):
        for name in PARAMETER_NAMES:
            parameters = {name: text, "RSVP": "TRUE"}
            expected_line = f"X;{Parameters(parameters).to_ical().decode()}:1"
            assert make_property("X", "1", parameters).line == expected_line


def test_text_escapes_agree_with_icalendar():
    for text in generate_texts(2000):
        assert parse_property(f"SUMMARY:{text}").text == unescape_backslash(text)
        if "\\N" not in text:  # icalendar treats the `\N` in `C:\New` as a newline
            assert escape_text(text) == vText(text).to_ical().decode()


def test_parse_offsets_agrees_with_icalendar():
    for sign, hour, minute in product("+-", range(20), (0, 30, 59)):
        text = f"{sign}{hour:02}{minute:02}"
        observance = Component("STANDARD", [make_property("TZOFFSETTO", text)])
        assert parse_offsets(observance)[1] == vUTCOffset.from_ical(text)


def test_windows_zone_names_contain_no_slash():
    assert not any("/" in name for name in WINDOWS_TO_OLSON)


def test_parse_components_keeps_lines_with_invalid_parameters_out_of_title():
    lines = ("SUMMARY:A", "ATTENDEE;CN=B\x0bo:mailto:b@c.org", "LOCATION:D", 'X-E;F="G:H')
    (event,) = parse_components("\n".join(("BEGIN:VEVENT", *lines, "END:VEVENT")))
    assert (event.get_text("SUMMARY"), event.get_text("LOCATION")) == ("A", "D")
    assert event.get_property("ATTENDEE").line == "ATTENDEE;CN=Bo:mailto:b@c.org"
