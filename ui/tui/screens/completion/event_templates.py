"""Asynchronous lookup of the earlier event that the text being typed refers to."""

from collections.abc import Callable
from functools import partial

from tactful.assistant.prediction.event_defaults import normalize_title
from tactful.assistant.prediction.event_templates import EventTemplate

type EventTemplateLoader = Callable[[str, Callable[[EventTemplate | None], object]], object]
"""Starts a lookup for typed text, and later passes the result to its second argument."""


class EventTemplateCache:
    """Holds the template of the latest text, and calls `on_change` when another one arrives."""

    def __init__(
        self,
        load_template: EventTemplateLoader,
        *,
        is_enabled: bool,
        on_change: Callable[[], object],
    ) -> None:
        self._load_template = load_template
        self._is_enabled = is_enabled
        self._on_change = on_change
        self._text = ""
        self._template: EventTemplate | None = None

    def get_template(self, text: str) -> EventTemplate | None:
        """Return the previous text's template until the lookup ends, so that it never flickers."""
        if self._is_enabled and text != self._text:
            self._text = text
            self._load_template(text, partial(self._store_template, text))
        return self._template

    def _store_template(self, text: str, template: EventTemplate | None) -> None:
        if text == self._text and template != self._template:
            self._template = template
            self._on_change()


def find_title_suffix(text: str, title: str) -> str | None:
    """Return the rest of `title` if `text` starts it, ignoring case and accents, or else None."""
    prefix = normalize_title(text)
    if not prefix or not normalize_title(title).startswith(prefix):
        return None
    # Normalization can change the length, as from "ß" to "ss".
    for length in range(1, len(title) + 1):
        if normalize_title(title[:length]) == prefix:
            suffix = title[length:]
            if not text[-1].isspace():
                return suffix
            return suffix.lstrip() if not suffix or suffix[0].isspace() else None
    return None
