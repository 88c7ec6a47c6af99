"""Separates the organizer's words in an event's notes from the text that a call provider adds.

A line is boilerplate only if it is recognized itself. No rule hides everything after a marker or
between two markers, because organizers also type there.
"""

import re
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

lazy from tactful.calendar_store.events.notes.boilerplate_lines import LineKind, classify_line
lazy from tactful.calendar_store.html_text import convert_html_to_text

# Notes without one of these words are not classified, which keeps an import fast.
_PROVIDER_WORDS = (
    *("zoom", "teams", "meet.google", "-::~", "~%!~", "webex", "goto", "chime.aws"),
    *("meet.lync", "jit.si", "mail.google"),
)
_BLANK_LINES_PATTERN = re.compile(r"\n{3,}")
_MEETING_ID_SUFFIX_PATTERN = re.compile(r"[:：]\s*\d{3}(?: \d{1,4}){2,5}#?\s*$")
_VALUE_PATTERN = re.compile(r"\d[\d ]{3,30}|(?=\S*\d)\S{3,32}(?: \(\d[^()]*\))?")


class SplitNotes(NamedTuple):
    """Notes as plain text, in two parts."""

    organizer_text: str
    boilerplate: str


@lru_cache(maxsize=16)  # the overrides of a series repeat its notes
def split_notes(notes: str, title: str) -> SplitNotes:
    """Split plain or HTML `notes`. `title` is the event's, which Zoom repeats."""
    text = convert_html_to_text(notes) if "<" in notes else notes
    lowercase_text = text.lower()
    if not any(word in lowercase_text for word in _PROVIDER_WORDS):
        return SplitNotes(text, "")
    lines = text.splitlines()
    kinds = [classify_line(line, title) for line in lines]
    if not _has_provider_line(kinds):
        return SplitNotes(text, "")
    _resolve_sections(kinds, lines)
    _resolve_context(kinds, lines)
    folded_indexes = _find_folded_indexes(kinds)
    if not folded_indexes:
        return SplitNotes(text, "")
    return SplitNotes(
        _join_lines(["" if index in folded_indexes else line for index, line in enumerate(lines)]),
        _join_lines([line for index, line in enumerate(lines) if index in folded_indexes]),
    )


def _has_provider_line(kinds: list[LineKind]) -> bool:
    """Return False if there are only numbers, which other notes have too."""
    return not {
        LineKind.PROVIDER_TEXT,
        LineKind.CALL_INSTRUCTION,
        LineKind.CALL_URL,
        LineKind.LABELED_SERVICE_URL,
        LineKind.SECTION_MARKER,
    }.isdisjoint(kinds)


def _join_lines(lines: list[str]) -> str:
    return _BLANK_LINES_PATTERN.sub("\n\n", "\n".join(map(str.rstrip, lines))).strip("\n")


def _resolve_sections(kinds: list[LineKind], lines: list[str]) -> None:
    """Recognize lines in unlisted languages by their form, between a provider's two markers."""
    marker_indexes = [
        index
        for index, kind in enumerate(kinds)
        if kind is LineKind.SECTION_MARKER or (kind is LineKind.RULE and "_" * 50 in lines[index])
    ]
    for start, end in pairwise(marker_indexes):
        indexes = [index for index in range(start + 1, end) if kinds[index] is not LineKind.BLANK]
        section_kinds = {kinds[index] for index in indexes}
        if section_kinds.isdisjoint({LineKind.PROVIDER_TEXT, LineKind.LABELED_SERVICE_URL}):
            continue
        has_call_instruction = LineKind.CALL_INSTRUCTION in section_kinds
        for index in indexes:
            if kinds[index] is LineKind.LABELED_SERVICE_URL:
                kinds[index] = LineKind.PROVIDER_TEXT
            elif kinds[index] is LineKind.LABELED_CALL_URL and not has_call_instruction:
                kinds[index] = LineKind.CALL_INSTRUCTION
                has_call_instruction = True  # a second call link is the organizer's
            elif _MEETING_ID_SUFFIX_PATTERN.search(lines[index]):
                kinds[index] = LineKind.MEETING_ID
                if kinds[index + 1] is LineKind.LABELED_VALUE:
                    kinds[index + 1] = LineKind.PASSCODE
        if kinds[end] is LineKind.SECTION_MARKER and LineKind.SECTION_WARNING not in section_kinds:
            _resolve_section_warning(kinds, end)


def _resolve_section_warning(kinds: list[LineKind], end: int) -> None:
    """Google's warning is a paragraph of one line, between its help link and the marker."""
    if kinds[end - 3 : end] == [LineKind.PROVIDER_TEXT, LineKind.BLANK, LineKind.OTHER]:
        kinds[end - 1] = LineKind.SECTION_WARNING


def _resolve_context(kinds: list[LineKind], lines: list[str]) -> None:
    """Make each line OTHER that does not follow what it follows in an invitation."""
    previous_kind = LineKind.OTHER
    is_in_heading = False  # directly after an invitation's first sentence, or after its topic
    for index, kind in enumerate(kinds):
        if kind is LineKind.BLANK:
            continue
        is_adjacent = index > 0 and kinds[index - 1] is not LineKind.BLANK
        if previous_kind is LineKind.CREDENTIAL_LABEL and _VALUE_PATTERN.fullmatch(
            lines[index].strip()
        ):
            kinds[index] = LineKind.MEETING_ID
        elif kind is LineKind.TIME:
            kinds[index] = LineKind.PHRASE if is_in_heading else LineKind.OTHER
        elif not _can_follow(kind, previous_kind, is_adjacent=is_adjacent):
            kinds[index] = LineKind.OTHER
        is_in_heading = kind is LineKind.PROVIDER_TEXT or (
            is_in_heading and kind in (LineKind.TOPIC, LineKind.PHRASE)
        )
        previous_kind = kinds[index]


def _can_follow(kind: LineKind, previous_kind: LineKind, *, is_adjacent: bool) -> bool:
    match kind:
        case LineKind.PASSCODE:
            return previous_kind is LineKind.MEETING_ID or (
                is_adjacent
                and previous_kind
                in (LineKind.CALL_URL, LineKind.CALL_INSTRUCTION, LineKind.PHONE_NUMBER)
            )
        case LineKind.LABELED_SERVICE_URL:
            return is_adjacent and previous_kind is not LineKind.OTHER
        case LineKind.PHONE_NUMBER:
            return previous_kind is LineKind.DIAL_HEADING or (
                is_adjacent and previous_kind in (LineKind.PHONE_NUMBER, LineKind.DIAL_STRING)
            )
        case LineKind.CALL_URL:  # otherwise the organizer's words introduce it
            return previous_kind is not LineKind.OTHER
    return kind not in (LineKind.LABELED_CALL_URL, LineKind.LABELED_VALUE, LineKind.TOPIC)


def _find_folded_indexes(kinds: list[LineKind]) -> set[int]:
    """Return the runs of recognized lines that contain a line that only a provider writes."""
    specific_kinds = {
        LineKind.PROVIDER_TEXT,
        LineKind.CALL_INSTRUCTION,
        LineKind.SECTION_MARKER,
        LineKind.MEETING_ID,
        LineKind.DIAL_STRING,
    }
    folded_indexes: set[int] = set()
    for is_other, group in groupby(range(len(kinds)), lambda index: kinds[index] is LineKind.OTHER):
        indexes = list(group)
        run_kinds = {kinds[index] for index in indexes}
        has_introduced_url = run_kinds >= {LineKind.PHRASE, LineKind.CALL_URL}
        if is_other or not (has_introduced_url or run_kinds & specific_kinds):
            continue
        folded_indexes.update(_trim_phrases(indexes, kinds))
    return folded_indexes


def _trim_phrases(indexes: list[int], kinds: list[LineKind]) -> range:
    """Omit a word such as "Legal" at either end of a run, where it can be the organizer's."""
    text_indexes = [index for index in indexes if kinds[index] is not LineKind.BLANK]
    anchor_indexes = [
        index
        for index, next_index in pairwise([*text_indexes, text_indexes[-1]])
        if kinds[index] is not LineKind.PHRASE or kinds[next_index] is LineKind.CALL_URL
    ]
    return range(anchor_indexes[0], anchor_indexes[-1] + 1)
