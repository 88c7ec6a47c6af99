"""Parses iCalendar text into components, tolerating the errors found in real files.

The message of each `TactError` is a lowercase clause, which the caller prefixes with a file name.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.component import Component, Property, parse_property

MAX_NESTING_DEPTH = 16
MAX_LINE_LENGTH = 32_000_000  # characters; an inline attachment is one line

_BLANK_LINES_PATTERN = re.compile(r"\n\n+")
_PARAMETER_START_PATTERN = re.compile(r"[A-Z][A-Z0-9-]+;+[^\s=:]*[=:]")
_FREE_TEXT_PROPERTIES = frozenset({"SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT"})
_TOP_LEVEL_COMPONENTS = frozenset({"VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"})


def unfold_lines(text: str) -> str:
    """Join folded lines, remove blank lines and convert CRLF and CR to LF."""
    text = _BLANK_LINES_PATTERN.sub("\n", text.replace("\r\n", "\n").replace("\r", "\n"))
    return text.replace("\n ", "").replace("\n\t", "")


def parse_components(text: str) -> list[Component]:
    """Return the outermost components of unfolded `text`. Lines outside them are ignored."""
    return parse_chunks([text])


def parse_chunks(chunks: Iterable[str]) -> list[Component]:
    """Like `parse_components`, for text that is split into `chunks` of whole lines."""
    root = Component("")
    stack = [root]
    properties = root.properties
    for prop in chain.from_iterable(map(_parse_lines, chunks)):
        if prop.name == "BEGIN":
            _open_component(stack, prop.value.strip().upper())
            properties = stack[-1].properties
        elif prop.name == "END":
            _close_component(stack, prop.value.strip().upper())
            properties = stack[-1].properties
        elif not prop.name and properties and _is_text_continuation(prop.line, properties[-1]):
            # Some clients do not escape newlines in text values.
            properties[-1] = parse_property(f"{properties[-1].line}\\n{prop.line}")
        else:
            properties.append(prop)
    if len(stack) > 1:
        raise TactError(f"the file is truncated: END:{stack[-1].name} is missing")
    return root.children


def _is_text_continuation(invalid_line: str, previous_property: Property) -> bool:
    """A property with malformed parameters is not a part of `previous_property`."""
    is_free_text = previous_property.name in _FREE_TEXT_PROPERTIES
    return is_free_text and not _PARAMETER_START_PATTERN.match(invalid_line)


def _parse_lines(text: str) -> Iterator[Property]:
    properties_by_line: dict[str, Property] = {}  # most lines of a calendar are duplicates
    for line in text.split("\n"):
        prop = properties_by_line.get(line)
        if prop is not None:
            yield prop
        elif len(line) > MAX_LINE_LENGTH:
            raise TactError(f"a line is longer than {MAX_LINE_LENGTH:,} characters")
        elif line:
            prop = parse_property(line)
            properties_by_line[line] = prop
            yield prop


def _open_component(stack: list[Component], name: str) -> None:
    if name == "VCALENDAR" and len(stack) > 1:
        raise TactError("the file is truncated: a VCALENDAR begins before the previous one ends")
    while name in _TOP_LEVEL_COMPONENTS and len(stack) > 1 and stack[-1].name != "VCALENDAR":
        stack.pop().is_unclosed = True
    if len(stack) > MAX_NESTING_DEPTH:
        raise TactError(f"components are nested more than {MAX_NESTING_DEPTH} levels deep")
    component = Component(name)
    stack[-1].children.append(component)
    stack.append(component)


def _close_component(stack: list[Component], name: str) -> None:
    if stack[-1].name != name and not any(component.name == name for component in stack):
        if name in _TOP_LEVEL_COMPONENTS or name == "VALARM":
            return  # a duplicate END line
        name = stack[-1].name  # a misspelled END line
    while stack[-1].name != name:
        stack.pop().is_unclosed = True
    if len(stack) > 1:
        stack.pop()
