"""Asynchronous lookup of the learned defaults for the title that is being typed."""

from collections.abc import Callable, Sequence
from functools import partial

from tactful.assistant.prediction.event_defaults import EventDefaults, normalize_title

type EventDefaultsLoader = Callable[[str, Callable[[EventDefaults], object]], object]
"""Starts a lookup for a normalized title, and later passes the result to its second argument."""


class EventDefaultsCache:
    """Holds the defaults of the latest title, and calls `on_change` when they arrive."""

    def __init__(
        self,
        load_defaults: EventDefaultsLoader,
        *,
        is_enabled: bool,
        on_change: Callable[[], object],
    ) -> None:
        self._load_defaults = load_defaults
        self._is_enabled = is_enabled
        self._on_change = on_change
        self._title = ""
        self._defaults = EventDefaults()
        self._accepted_defaults: dict[str, EventDefaults] = {}

    def get_defaults(self, title: str) -> EventDefaults:
        """Return empty defaults until the lookup ends, so that only previewed values are saved."""
        title = normalize_title(title)
        if title in self._accepted_defaults:
            return self._accepted_defaults[title]
        if self._is_enabled and title != self._title:
            self._title = title
            self._defaults = EventDefaults()
            self._load_defaults(title, partial(self._store_defaults, title))
        return self._defaults

    def set_defaults(self, title: str, defaults: EventDefaults) -> None:
        """Use `defaults` for `title` without a lookup."""
        self._accepted_defaults[normalize_title(title)] = defaults

    def _store_defaults(self, title: str, defaults: EventDefaults) -> None:
        if title == self._title and defaults != self._defaults:
            self._defaults = defaults
            self._on_change()


def format_defaults_suffix(default_names: Sequence[str]) -> str:
    """Return the end of a preview, which names the values that came from defaults."""
    return f" · your usual {', '.join(default_names)}" if default_names else ""
