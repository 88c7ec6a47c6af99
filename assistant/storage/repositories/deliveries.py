"""Storage of the inbox."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from itertools import batched

lazy from sqlalchemy import insert, update
lazy from sqlmodel import col, select

from tactful.assistant.models import (
    IMMINENT_SECONDS,
    AlertKind,
    DecisionContext,
    Delivery,
    DeliveryStatus,
    FeedbackAction,
)
from tactful.assistant.storage.repositories.base import (
    INSERT_BATCH_SIZE,
    OPTIONAL_LIMIT,
    Repository,
)
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.calendar_store.datetimes import parse_iso_time, to_local_time
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.profiling import Modality
lazy from tactful.assistant.storage.encoders import (
    decode_context,
    encode_context,
    rename_calendar_in_json,
)
lazy from tactful.assistant.storage.records import CalendarRenamer, DecidedAlert
lazy from tactful.assistant.storage.tables import DeliveryRow
lazy from tactful.profiling import Decision

_MAX_ROW_ID = 2**63 - 1
_MAX_BOUND_PARAMETERS = 5000  # in one `IN` list; SQLite allows 32,766 per statement
_COLUMNS = """id, kind, calendar, uid, recurrence_id, title, detail, start, due, modality, reason,
    status, answer, raised, event_key, over, at, attended, wakes, shown, channel, in_app, printed"""
# Calling an enum takes several times as long as these lookups.
_KINDS = frozendict({kind.value: kind for kind in AlertKind})
_MODALITIES = frozendict({modality.value: modality for modality in Modality})
_STATUSES = frozendict({status.value: status for status in DeliveryStatus})
_ACTIONS = frozendict({action.value: action for action in FeedbackAction})
_IS_OPEN = f"status = '{DeliveryStatus.OPEN}'"
_IS_SNOOZED = f"status = '{DeliveryStatus.SNOOZED}'"
_IS_UNANSWERED = f"status IN ('{DeliveryStatus.OPEN}', '{DeliveryStatus.LAPSED}')"
_IS_INTERRUPTION = f"modality = '{Modality.INTERRUPTION}'"


class DeliveryNotFoundError(TactError):
    """No delivery has the requested ID."""


class DeliveryRepository(Repository):
    """Holds one row per delivered alert. Lists are oldest first, except for `list_latest`."""

    def add_deliveries(self, decided_alerts: Sequence[DecidedAlert], decided_at: float) -> None:
        """Add the rows in batches, because months of downtime leave thousands."""
        if not decided_alerts:
            return  # without importing SQLModel
        with self._database.open_session() as session:
            field_values = (
                {
                    "kind": alert.kind,
                    "calendar": alert.ref.calendar,
                    "uid": alert.ref.uid,
                    "recurrence_id": alert.ref.recurrence_id,
                    "title": alert.title,
                    "detail": alert.detail,
                    "start": alert.start.isoformat(),
                    "event_key": alert.event_key,
                    "expires_at": alert.expires_at,
                    "due_at": alert.due_at,
                    "decided_at": decided_at,
                    "raised_at": decided_at,
                    "modality": decision.modality,
                    "reason": decision.reason,
                    "context_json": encode_context(context),
                    "is_user_present": is_user_present,
                }
                for alert, context, decision, is_user_present in decided_alerts
            )
            for value_batch in batched(field_values, INSERT_BATCH_SIZE, strict=False):
                session.exec(insert(DeliveryRow), params=value_batch)

    def get_delivery(self, delivery_id: int) -> Delivery:
        """Return the delivery, or raise `DeliveryNotFoundError`."""
        if 0 < delivery_id <= _MAX_ROW_ID:
            for delivery in self._query_deliveries("id = ?", delivery_id):
                return delivery
        raise DeliveryNotFoundError(
            f"No such delivery '{delivery_id}'. Run `tact inbox` to list the deliveries."
        )

    def find_context(self, delivery_id: int) -> DecisionContext | None:
        """Return the context of the delivery's decision, or None if it has been erased."""
        query = "SELECT circumstances FROM delivery WHERE id = ?"
        context_json = self._fetch_value(query, delivery_id)
        return decode_context(context_json) if context_json else None

    def list_latest(self, limit: int | None = None) -> list[Delivery]:
        """Return the last `limit` deliveries, newest first."""
        rows = self._fetch_rows(
            f"SELECT {_COLUMNS} FROM delivery ORDER BY id DESC {OPTIONAL_LIMIT}", limit
        )
        return self._decode_delivery_rows(rows)

    def list_with_contexts(self, start_timestamp: float) -> list[tuple[Delivery, DecisionContext]]:
        """Return the deliveries since `start_timestamp` whose context has not been erased."""
        rows = self._fetch_rows(
            f"SELECT {_COLUMNS}, circumstances FROM delivery"
            " WHERE at >= ? AND circumstances != '' ORDER BY id",
            start_timestamp,
        )
        decision_contexts = (decode_context(row["circumstances"]) for row in rows)
        return list(zip(self._decode_delivery_rows(rows), decision_contexts, strict=True))

    def list_topics(self, start_timestamp: float) -> list[str]:
        """Return the distinct series titles of the deliveries since `start_timestamp`."""
        return self._fetch_values(
            "SELECT DISTINCT coalesce(json_extract(nullif(circumstances, ''), '$[0].topic'), title)"
            " FROM delivery WHERE at >= ?",
            start_timestamp,
        )

    def list_active_deliveries(self) -> list[Delivery]:
        """Return the open and the snoozed deliveries."""
        return self._query_deliveries(f"{_IS_OPEN} OR {_IS_SNOOZED}")

    def list_unexpired_deliveries(self, timestamp: float) -> list[Delivery]:
        """Return the deliveries that are snoozed, or open or withdrawn and due to appear again."""
        return self._query_deliveries(
            f"{_IS_SNOOZED} OR (status IN (?, ?) AND (over > ? OR wakes > ?))",
            DeliveryStatus.OPEN,
            DeliveryStatus.WITHDRAWN,
            timestamp,
            timestamp,
        )

    def list_pending_for_app(self, opened_at: float) -> list[Delivery]:
        """Return the open deliveries that an app started at `opened_at` has yet to display."""
        is_interrupting = f"({_IS_INTERRUPTION} AND over > ?1)"
        is_new = f"NOT in_app AND (shown IS NULL OR shown >= ?2 OR {is_interrupting})"
        # An earlier app displayed this interruption, and exited before it was answered.
        is_orphaned = f"{is_interrupting} AND in_app AND shown < ?2"
        return self._query_deliveries(
            f"{_IS_OPEN} AND (({is_new}) OR ({is_orphaned}))",
            self._database.get_timestamp(),
            opened_at,
        )

    def list_interruption_feedback(self, start_timestamp: float) -> list[tuple[float, str]]:
        """Return `decided_at` and the feedback, or "", of interruptions since `start_timestamp`."""
        query = f"SELECT at, answer FROM delivery WHERE {_IS_INTERRUPTION} AND at >= ?"
        return [(row["at"], row["answer"]) for row in self._fetch_rows(query, start_timestamp)]

    def filter_resolved_ids(self, delivery_ids: Sequence[int]) -> set[int]:
        """Return the members of `delivery_ids` that no longer need an answer."""
        if not delivery_ids:
            return set()
        unanswered_ids = self._fetch_values(
            "SELECT id FROM delivery"
            f" WHERE id IN (SELECT value FROM json_each(?)) AND {_IS_UNANSWERED}",
            json.dumps(delivery_ids),
        )
        return set(delivery_ids).difference(unanswered_ids)

    def count_unread_deliveries(self) -> int:
        """Count the unanswered deliveries that were added since `mark_all_read`."""
        with self._database.begin_read():
            last_read_id = StateRepository(self._database).get_value(StateKey.LAST_READ_DELIVERY_ID)
            query = f"SELECT count(*) FROM delivery WHERE id > ? AND {_IS_UNANSWERED}"
            return int(self._fetch_value(query, last_read_id))

    def mark_all_read(self) -> None:
        with self._database.begin_write():
            last_id = self._fetch_value("SELECT max(id) FROM delivery") or 0
            StateRepository(self._database).set_value(StateKey.LAST_READ_DELIVERY_ID, last_id)

    def mark_shown_in_app(self, delivery_ids: Sequence[int]) -> None:
        shown_at = self._database.get_timestamp()
        self._update_rows(delivery_ids, shown_at=shown_at, is_shown_in_app=True)

    def mark_shown_on_channel(self, delivery_ids: Sequence[int], channel: str) -> None:
        self._update_rows(delivery_ids, shown_at=self._database.get_timestamp(), channel=channel)

    def mark_unshown(self, delivery_ids: Sequence[int]) -> None:
        self._update_rows(delivery_ids, shown_at=None, channel="")

    def mark_printed(self, delivery_ids: Sequence[int]) -> None:
        self._update_rows(delivery_ids, is_printed=True)

    def mark_lapsed(self, delivery_ids: Sequence[int]) -> None:
        self._update_rows(delivery_ids, status=DeliveryStatus.LAPSED)

    def mark_answered(self, delivery_id: int) -> None:
        self._update_rows([delivery_id], status=DeliveryStatus.ANSWERED, snoozed_until=None)

    def mark_snoozed(self, delivery_id: int, snoozed_until: float) -> None:
        self._update_rows([delivery_id], status=DeliveryStatus.SNOOZED, snoozed_until=snoozed_until)

    def set_snoozed_until(self, delivery_id: int, snoozed_until: float) -> None:
        self._update_rows([delivery_id], snoozed_until=snoozed_until)

    def set_channel(self, delivery_ids: Sequence[int], channel: str) -> None:
        self._update_rows(delivery_ids, channel=channel)

    def set_status(self, delivery_id: int, status: DeliveryStatus) -> None:
        self._update_rows([delivery_id], status=status)

    def set_feedback(self, delivery_id: int, feedback: FeedbackAction | None) -> None:
        self._update_rows([delivery_id], feedback=feedback or "")

    def reopen_delivery(
        self,
        delivery_id: int,
        context: DecisionContext,
        decision: Decision,
        *,
        raised_at: float,
        expires_at: float,
    ) -> None:
        """End a snooze: the delivery becomes open and unseen, with a new context and decision."""
        self._update_rows(
            [delivery_id],
            status=DeliveryStatus.OPEN,
            snoozed_until=None,
            raised_at=raised_at,
            expires_at=expires_at,
            context_json=encode_context(context),
            modality=decision.modality,
            reason=decision.reason,
            shown_at=None,
            channel="",
            is_shown_in_app=False,
            is_printed=False,
        )

    def snooze_premature_reminders(self, decision: Decision, max_clock_skew_seconds: float) -> None:
        """Snooze until their due time the reminders that fired while the clock ran ahead.

        A reminder that fired on time is left alone, unless the clock has since been set back by
        more than `max_clock_skew_seconds`.
        """
        timestamp = self._database.get_timestamp()
        premature_ids = self._fetch_values(
            "SELECT id FROM delivery WHERE due > ? AND at > min(due + ?, ?) AND event_key > ''",
            timestamp,
            IMMINENT_SECONDS,
            timestamp + max_clock_skew_seconds,
        )
        if not premature_ids:
            return  # without importing `DeliveryRow`
        self._update_rows(
            premature_ids,
            status=DeliveryStatus.SNOOZED,
            snoozed_until=DeliveryRow.due_at,
            decided_at=timestamp,
            modality=decision.modality,
            reason=decision.reason,
        )

    def rename_calendars(self, rename: CalendarRenamer) -> None:
        with self._database.open_session() as session:
            for row in session.exec(select(DeliveryRow)).all():
                row.calendar = rename(row.calendar)
                if row.context_json:
                    # The situation is the array's first element.
                    row.context_json = rename_calendar_in_json(
                        row.context_json, 0, "calendar", rename
                    )

    def _query_deliveries(self, condition: str, *parameters: object) -> list[Delivery]:
        query = f"SELECT {_COLUMNS} FROM delivery WHERE {condition} ORDER BY id"
        return self._decode_delivery_rows(self._fetch_rows(query, *parameters))

    def _decode_delivery_rows(self, rows: Iterable[sqlite3.Row]) -> list[Delivery]:
        now = self._database.clock()
        timestamp = now.timestamp()
        return [_decode_delivery_row(row, now.tzinfo, timestamp) for row in rows]

    def _update_rows(self, delivery_ids: Sequence[int], **values: object) -> None:
        if not delivery_ids:
            return  # without taking the write lock
        with self._database.begin_write():
            for id_batch in batched(delivery_ids, _MAX_BOUND_PARAMETERS, strict=False):
                is_selected = col(DeliveryRow.id).in_(id_batch)
                self._execute_write(update(DeliveryRow).where(is_selected).values(**values))


def _decode_delivery_row(row: sqlite3.Row, zone: tzinfo | None, timestamp: float) -> Delivery:
    """`row` starts with `_COLUMNS`. Access is by position, because the inbox has thousands."""
    delivery_id, kind, calendar, uid, recurrence_id, title, detail, start_text = row[:8]
    due_at, modality, reason, status, feedback, raised_at, event_key, expires_at = row[8:16]
    decided_at, is_present, snoozed_until, shown_at, channel, is_in_app, is_printed = row[16:23]
    return Delivery(
        delivery_id,
        _KINDS[kind],
        ItemRef(calendar, uid, recurrence_id),
        title,
        detail,
        to_local_time(parse_iso_time(start_text), zone),
        datetime.fromtimestamp(int(due_at), zone),
        _MODALITIES[modality],
        reason,
        _STATUSES[status],
        _ACTIONS.get(feedback),
        modality == Modality.INTERRUPTION and expires_at > timestamp,
        raised_at,
        event_key,
        expires_at,
        decided_at,
        bool(is_present),
        snoozed_until,
        shown_at,
        channel,
        bool(is_in_app),
        bool(is_printed),
    )
