"""The JSON of a Waybar custom module, as waybar-custom(5) defines it."""

from datetime import datetime
from typing import Annotated, TypedDict

from tactful.calendar_store.datetimes import DateFormatter, get_seconds_until
from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.meetings import GRACE_SECONDS
from tactful.calendar_store.text import UNTITLED, sanitize_text

_PANGO_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
)

WaybarJson = TypedDict(
    "WaybarJson",
    {
        "text": Annotated[str, "Pango markup; empty without an event, which hides the module."],
        "tooltip": Annotated[str, "Pango markup."],
        "alt": Annotated[str, "`now`, `soon` (within 5 minutes), `later` or `none`."],
        "class": Annotated[list[str], "The value of `alt`, and `call` if there is a call link."],
        "percentage": Annotated[int, "The part of the event that has passed."],
    },
)
EMPTY_WAYBAR_JSON: WaybarJson = {
    "text": "",
    "tooltip": "",
    "alt": "none",
    "class": ["none"],
    "percentage": 0,
}


def escape_pango(text: str) -> str:
    return text.translate(_PANGO_ENTITIES)


def serialize_waybar(
    occurrence: Occurrence, markup: str, now: datetime, formatter: DateFormatter
) -> WaybarJson:
    """Return the module's output with the text `markup`, which is already escaped."""
    start_offset = get_seconds_until(occurrence.start, now)
    duration_seconds = get_seconds_until(occurrence.end, now) - start_offset
    state = "now" if start_offset <= 0 else "soon" if start_offset <= GRACE_SECONDS else "later"
    tooltip_lines = (
        occurrence.title or UNTITLED,
        formatter.format_span(occurrence.start, occurrence.end),
        occurrence.location,
    )
    return {
        "text": markup,
        "tooltip": "\n".join(escape_pango(sanitize_text(line)) for line in tooltip_lines if line),
        "alt": state,
        "class": [state, "call"] if occurrence.has_call else [state],
        "percentage": min(max(int(-100 * start_offset / max(duration_seconds, 1)), 0), 100),
    }
