"""Storage of stated rules, imported facts and rejected suggestions."""

import copy
import json
import sqlite3
from collections.abc import Callable, Mapping

lazy from sqlalchemy import delete
lazy from sqlmodel import col, select

from tactful.assistant.storage.records import Rejection, RuleRecord
from tactful.assistant.storage.repositories.base import Repository
from tactful.profiling import Fact
lazy from tactful.assistant.storage.encoders import (
    decode_fact,
    encode_fact,
)
lazy from tactful.assistant.storage.tables import RuleRow

_STATED_ORIGIN = "stated"
_IMPORTED_ORIGIN = "learned"
_REJECTED_ORIGIN = "rejected"


class RuleRepository(Repository):
    """Holds the rules that do not come from the local learner, including expired ones."""

    def add_rule(self, rule: RuleRecord, delivery_id: int | None = None) -> None:
        """Store `rule`. `delivery_id` names the delivery whose feedback created it."""
        rule_flags = {
            "implicit_only": rule.is_implicit_only,
            "always": rule.is_always,
            "from_feedback": rule.is_from_feedback,
        }
        row = RuleRow(
            timestamp=rule.created_at,
            origin=_encode_origin(rule.is_stated),
            fact_json=encode_fact(rule.fact, rule_flags),
            expires_at=rule.expires_at,
            delivery_id=delivery_id,
        )
        with self._database.open_session() as session:
            session.add(row)

    def list_rules(self, *, is_stated: bool | None = None) -> list[RuleRecord]:
        """Return the rules, newest first. `is_stated` selects one origin."""
        rule_origins = (
            (_STATED_ORIGIN, _IMPORTED_ORIGIN)
            if is_stated is None
            else (_encode_origin(is_stated),)
        )
        return list(self._list_records(rule_origins))

    def add_rejected_suggestion(self, rejection: Rejection) -> None:
        """Store `rejection`, unless one with the same conditions and modality is stored."""
        fact = Fact(
            when=rejection.conditions,
            modality=rejection.modality,
            certainty=0,
            support=0,
            confidence=0,
        )
        row = RuleRow(
            timestamp=rejection.rejected_at,
            origin=_REJECTED_ORIGIN,
            fact_json=encode_fact(fact, {}),
        )
        with self._database.open_session() as session:
            if self._fetch_value("SELECT id FROM rule WHERE fact = ?", row.fact_json) is None:
                session.add(row)

    def list_rejected_suggestions(self) -> list[Rejection]:
        """Return the suggestions that the user refused, oldest first."""
        return [
            Rejection(
                conditions=rule.fact.when, modality=rule.fact.modality, rejected_at=rule.created_at
            )
            for rule in reversed(self._list_records((_REJECTED_ORIGIN,)))
        ]

    def list_row_states(self) -> list[tuple[object, ...]]:
        """Return undecoded values that change when any rule is changed or expires."""
        query = "SELECT id, at, origin, fact, until, until <= ? FROM rule ORDER BY id"
        return list(map(tuple, self._fetch_rows(query, self._database.get_timestamp())))

    def get_latest_timestamp(self) -> float:
        """Return the greatest `created_at`, or 0 if there is no rule."""
        return self._fetch_value("SELECT max(at) FROM rule") or 0

    def delete_by_conditions(self, conditions: Mapping[str, str]) -> None:
        """Delete every rule whose conditions equal `conditions`, whatever its modality."""
        with self._database.begin_write():
            for row in self._fetch_rows("SELECT * FROM rule"):
                if _decode_rule_row(row).fact.when == conditions:
                    self._delete_row(row["id"])

    def delete_rule(self, rule: RuleRecord) -> None:
        with self._database.begin_write():
            for row in self._fetch_rows("SELECT * FROM rule WHERE at = ?", rule.created_at):
                if _decode_rule_row(row) == rule:
                    self._delete_row(row["id"])

    def delete_by_delivery(self, delivery_id: int) -> None:
        self._execute_write(delete(RuleRow).where(col(RuleRow.delivery_id) == delivery_id))

    def rewrite_conditions(self, rewrite: Callable[[Mapping[str, str]], Mapping[str, str]]) -> None:
        with self._database.open_session() as session:
            for row in session.exec(select(RuleRow)).all():
                fact, rule_flags = decode_fact(row.fact_json)
                row.fact_json = encode_fact(copy.replace(fact, when=rewrite(fact.when)), rule_flags)

    def _delete_row(self, rule_id: int) -> None:
        self._execute_write(delete(RuleRow).where(col(RuleRow.id) == rule_id))

    def _list_records(self, rule_origins: tuple[str, ...]) -> tuple[RuleRecord, ...]:
        """Return the rules with one of `rule_origins`, newest first. Every decision reads them."""

        def read_records() -> tuple[RuleRecord, ...]:
            rows = self._fetch_rows(
                "SELECT * FROM rule WHERE origin IN (SELECT value FROM json_each(?))"
                " ORDER BY at DESC, id DESC",
                json.dumps(rule_origins),
            )
            return tuple(map(_decode_rule_row, rows))

        return self._read_cached(rule_origins, read_records)


def _encode_origin(is_stated: bool) -> str:
    return _STATED_ORIGIN if is_stated else _IMPORTED_ORIGIN


def _decode_rule_row(row: sqlite3.Row) -> RuleRecord:
    fact, rule_flags = decode_fact(row["fact"])
    return RuleRecord(
        fact=fact,
        is_stated=row["origin"] == _STATED_ORIGIN,
        created_at=row["at"],
        expires_at=row["until"],
        is_implicit_only=rule_flags["implicit_only"],
        is_always=rule_flags["always"],
        # Release 0.1 stored no such flag.
        is_from_feedback=rule_flags["from_feedback"] or row["delivery_id"] is not None,
    )
