"""Stores each forecast under a digest of its inputs, so that only changed ones are recomputed.

A forecast takes a millisecond, after imports that cost as much as a whole `tact next`.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Protocol

from tactful.assistant.config import AssistantConfig
from tactful.assistant.delivery.policy import find_expiry_decision
from tactful.assistant.delivery.reminders import create_reminder_alert, list_pending_reminders
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.models import Alert, ModelName
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.records import ModelSnapshot, create_training_window
from tactful.assistant.storage.repositories.model_snapshots import ModelSnapshotRepository
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.datetimes import SECONDS_PER_DAY, DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import Reminder
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Modality
lazy from tactful.assistant.delivery.forecasts.forecaster import ReminderForecaster
lazy from tactful.assistant.profile.profile import Profile

STORED_DAY_COUNT = 14
"""Forecasts for later reminders are computed on each request."""

# Equal to `Occurrence.ref`, and several times as fast.
_get_ref_fields = attrgetter("calendar", "uid", "recurrence_id")

type _Entries = dict[str, tuple[float, str, str]]
"""The due timestamp, modality and reason, by the digest of the reminder's own inputs."""


class ProfileSource(Protocol):
    """The part of `AssistantServices` that a forecast needs. Reading `profile` imports it."""

    database: AssistantDatabase
    config: AssistantConfig
    state: StateRepository

    @property
    def profile(self) -> Profile: ...


class StoredForecast(NamedTuple):
    """A `ReminderForecast` without its case."""

    reminder: Reminder
    modality: Modality
    reason: str


class ForecastStore:
    """Returns the decisions of `ReminderForecaster`. Create one for each request.

    Whatever `DeliveryPolicy` or a feature reads must be in `_get_fingerprint` or in `_list_keys`.
    """

    def __init__(
        self, services: ProfileSource, reader: CalendarReader, formatter: DateFormatter
    ) -> None:
        self._services = services
        self._database = services.database
        self._reader = reader
        self._formatter = formatter
        self._snapshots = ModelSnapshotRepository(services.database)
        self._now = reader.clock()
        self._quiet_until = services.state.get_quiet_until()

    def list_forecasts(self, start: datetime, end: datetime) -> list[StoredForecast]:
        """Return a forecast for each reminder that is due from `start` to `end`, in order."""
        reminders = list_pending_reminders(self._reader, self._database, start, end)
        return self.predict_decisions(reminders)

    def predict_decisions(self, reminders: Sequence[Reminder]) -> list[StoredForecast]:
        timestamp = self._now.timestamp()
        revision = self._reader.get_revision()
        fingerprint = self._get_fingerprint()
        stored = self._snapshots.load_model(ModelName.FORECASTS, fingerprint, dict)
        entries: _Entries = stored[0] if stored else {}
        alerts = [create_reminder_alert(entry, entry.due.timestamp()) for entry in reminders]
        forecaster = None
        new_entries: _Entries = {}
        forecasts = []
        for reminder, alert, key in zip(reminders, alerts, self._list_keys(alerts), strict=True):
            # The decision for an overdue reminder also depends on the present time.
            is_storable = timestamp < alert.due_at < timestamp + STORED_DAY_COUNT * SECONDS_PER_DAY
            if is_storable and key in entries:
                _, modality, reason = entries[key]
                forecasts.append(StoredForecast(reminder, Modality(modality), reason))
                continue
            decision = find_expiry_decision(alert, timestamp)
            if decision is None:
                forecaster = forecaster or self._create_forecaster()
                decision = forecaster.predict_decision(reminder).decision
                if is_storable:
                    new_entries[key] = (alert.due_at, decision.modality, decision.reason)
            forecasts.append(StoredForecast(reminder, decision.modality, decision.reason))
        is_exact = forecaster is not None and not forecaster.has_skipped_learner
        if new_entries and is_exact and self._reader.get_revision() == revision:
            self._store_entries(entries | new_entries, fingerprint)
        return forecasts

    def _create_forecaster(self) -> ReminderForecaster:
        return ReminderForecaster(self._services.profile, self._reader, self._formatter)

    def _get_fingerprint(self) -> str:
        """Return a digest of the inputs that all forecasts share."""
        now = self._reader.clock()
        window = create_training_window(now.timestamp(), self._services.config.horizon_days)
        records = TrainingRecordRepository(self._database)
        with self._database.begin_read():
            assistant_inputs = (
                self._services.state.get_value(StateKey.TRAINING_GENERATION),
                records.get_last_id(),
                # The learner starts to use a record with a future date as the clock advances.
                records.count_future_records(window),
                RuleRepository(self._database).list_row_states(),
            )
        return _compute_digest(
            assistant_inputs,
            self._services.config,
            self._reader.list_calendars(),
            sorted(self._reader.own_addresses),
            (str(now.tzinfo), now.year, self._formatter.clock_hours, self._formatter.date_order),
            Path(__file__).stat().st_mtime_ns,  # every installation rewrites the file
        )

    def _list_keys(self, alerts: Sequence[Alert]) -> list[str]:
        """Digest each alert with its item, and the items in progress at its start and due time."""
        calendar = CalendarCache(self._reader)
        ref_lists = [
            [
                list(map(_get_ref_fields, calendar.list_occurrences_at(timestamp)))
                for timestamp in (alert.starts_at, alert.due_at)
            ]
            for alert in alerts
        ]
        refs = {
            *(alert.ref for alert in alerts),
            *(ref for lists in ref_lists for ref in chain(*lists)),
        }
        item_digests = self._reader.get_item_digests({uid for _, uid, _ in refs})
        ref_digests = {ref: _compute_digest(*ref, item_digests.get(ref[1])) for ref in refs}
        return [
            _compute_digest(
                (alert.reminder_key, alert.title, alert.due_at, alert.starts_at, alert.expires_at),
                ref_digests[alert.ref],
                ["".join(map(ref_digests.__getitem__, other_refs)) for other_refs in lists],
                alert.due_at < self._quiet_until and self._quiet_until,
            )
            for alert, lists in zip(alerts, ref_lists, strict=True)
        ]

    def _store_entries(self, entries: _Entries, fingerprint: str) -> None:
        timestamp = self._now.timestamp()
        pending_entries = {key: entry for key, entry in entries.items() if entry[0] > timestamp}
        snapshot = ModelSnapshot(
            fingerprint=fingerprint, last_record_id=0, snapshot_json=json.dumps(pending_entries)
        )
        # A full or read-only disk must not fail a request.
        with suppress(TactError), self._database.begin_write():
            is_quiet_time_unchanged = self._services.state.get_quiet_until() == self._quiet_until
            if is_quiet_time_unchanged and self._get_fingerprint() == fingerprint:
                self._snapshots.save_snapshot(ModelName.FORECASTS, snapshot)


def _compute_digest(*values: object) -> str:
    return blake2b(repr(values).encode(), digest_size=12).hexdigest()
