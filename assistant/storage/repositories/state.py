"""Single values that the assistant's processes share."""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any
lazy import secrets

from tactful.assistant.storage.repositories.base import Repository
lazy from tactful.profiling import Modality

_CALENDAR_NAMES_KEY = "calendars"
_SUGGESTIONS_KEY = "suggestions"
_REJECTED_OFFERS_KEY = "rejected_offers"
_MAX_STORED_SUGGESTIONS = 50

type _Suggestion = tuple[Mapping[str, str], Modality]


class StateKey(StrEnum):
    """The keys of the numeric values. Each value is initially 0."""

    DELIVERY_CHECKPOINT = "checked"  # every reminder due before this timestamp has been delivered
    LAST_UPDATE_ID = "news"  # of the last delivered `CalendarUpdate`
    LAST_UPDATE_TIMESTAMP = "news_at"
    LAST_READ_DELIVERY_ID = "read"  # the newest delivery that the user has seen in the inbox
    QUIET_UNTIL = "quiet_until"
    LEARNING_PAUSED = "learning_paused"
    SENSING_PAUSED = "sensing_paused"
    FALLBACK_WARNING_DAY = "warned"  # the day ordinal of the last `FallbackDatabaseError` message
    SUGGESTION_DAY = "suggested"  # the day ordinal of the last suggestion card in the app
    STALE_WARNING_DAY = "stale_warning_day"  # the same for stale sync sources
    FUTURE_RECORD_COUNT = "lessons set aside"  # training records dated too far ahead to be used
    LAST_BACKFILLED_ID = "last_backfilled_id"  # no training record up to it lacks a feature
    TRAINING_GENERATION = "generation of lesson"
    ACTION_GENERATION = "generation of action"
    FOREGROUND_GENERATION = "generation of stay"


GENERATION_KEYS = (
    StateKey.TRAINING_GENERATION,
    StateKey.ACTION_GENERATION,
    StateKey.FOREGROUND_GENERATION,
)
"""One key per training table. Its value changes whenever a row is updated or deleted."""


class StateRepository(Repository):
    """Reads and writes the key-value table."""

    def get_value(self, key: StateKey) -> float:
        return float(self._read_json(key) or 0)

    def set_value(self, key: StateKey, value: float) -> None:
        self._write_json(key, value)

    def get_quiet_until(self) -> float:
        """Return the timestamp at which quiet time ends, or 0 if it was turned off."""
        return self.get_value(StateKey.QUIET_UNTIL)

    def is_learning_paused(self) -> bool:
        return bool(self.get_value(StateKey.LEARNING_PAUSED))

    def set_learning_paused(self, is_paused: bool) -> None:
        self.set_value(StateKey.LEARNING_PAUSED, is_paused)

    def is_sensing_paused(self) -> bool:
        return bool(self.get_value(StateKey.SENSING_PAUSED))

    def set_sensing_paused(self, is_paused: bool) -> None:
        self.set_value(StateKey.SENSING_PAUSED, is_paused)

    def get_calendar_names(self) -> dict[int, str]:
        """Return the last known name of each calendar, by calendar ID."""
        stored_names = self._read_json(_CALENDAR_NAMES_KEY) or {}
        return {int(calendar_id): name for calendar_id, name in stored_names.items()}

    def set_calendar_names(self, names_by_id: Mapping[int, str]) -> None:
        self._write_json(_CALENDAR_NAMES_KEY, dict(names_by_id))

    def add_suggestions(self, suggestions: Mapping[str, _Suggestion]) -> None:
        """Store the conditions and modality of suggested rules by ID, and drop the oldest ones."""
        with self._database.begin_write():
            stored_suggestions = [
                suggestion_entry
                for suggestion_entry in self._read_suggestions().items()
                if suggestion_entry[0] not in suggestions
            ]
            stored_suggestions += [
                (key, (dict(rule_conditions), value))
                for key, (rule_conditions, value) in suggestions.items()
            ]
            self._write_json(_SUGGESTIONS_KEY, dict(stored_suggestions[-_MAX_STORED_SUGGESTIONS:]))

    def pop_suggestion(self, suggestion_id: str) -> _Suggestion | None:
        with self._database.begin_write():
            suggestions = self._read_suggestions()
            suggestion = suggestions.pop(suggestion_id, None)
            self._write_json(_SUGGESTIONS_KEY, suggestions)
        return suggestion

    def clear_suggestions(self) -> None:
        self._write_json(_SUGGESTIONS_KEY, {})

    def get_rejected_offer_ids(self) -> list[str]:
        """Return the IDs of the refused lead time offers. They are digests, and hold no text."""
        return list(self._read_json(_REJECTED_OFFERS_KEY) or ())

    def add_rejected_offer(self, offer_id: str) -> None:
        with self._database.begin_write():
            self._write_json(_REJECTED_OFFERS_KEY, [*self.get_rejected_offer_ids(), offer_id])

    def get_model_fingerprint(self, generation_key: StateKey, options: object = None) -> str:
        """Return the fingerprint of a model trained on that generation with JSON `options`."""
        return json.dumps([self.get_value(generation_key), options])

    def invalidate_model_cache(self, generation_key: StateKey) -> None:
        """Make every process retrain its model of the table that `generation_key` stands for."""
        # A counter would repeat a value after a backup is restored.
        self.set_value(generation_key, secrets.randbits(48))

    def _read_suggestions(self) -> dict[str, _Suggestion]:
        stored_suggestions = self._read_json(_SUGGESTIONS_KEY) or {}
        return {
            key: (rule_conditions, Modality(modality))
            for key, (rule_conditions, modality) in stored_suggestions.items()
        }

    def _read_json(self, key: str) -> Any:
        value_json = self._read_cached(
            key, lambda: self._fetch_value("SELECT value FROM note WHERE name = ?", key)
        )
        return None if value_json is None else json.loads(value_json)

    def _write_json(self, key: str, value: object) -> None:
        with self._database.open_cursor(is_writable=True) as cursor:
            cursor.execute(
                "REPLACE INTO note (name, value) VALUES (?, ?)", (key, json.dumps(value))
            )
