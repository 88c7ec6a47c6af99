"""The JSON formats of the database's columns.

Keys and positions are written out here, so that renaming a field cannot change stored data.
"""

import json
from collections.abc import Mapping
lazy import hashlib

from tactful.assistant.models import AppPresence, DecisionContext
lazy from tactful.assistant.storage.records import CalendarRenamer, Rejection
lazy from tactful.profiling import Experience, Fact, Modality

CALENDAR_CONDITION = "situation.calendar"
_SUGGESTION_ID_LENGTH = 6
RULE_FLAGS = ("implicit_only", "always", "from_feedback")


def encode_canonical_json(value: object) -> str:
    """Return equal text for equal values. An import detects duplicates by comparing this text."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def compute_suggestion_id(value: object) -> str:
    """Return a short digest of the JSON `value`, which the user types to answer a suggestion."""
    digest = hashlib.sha256(encode_canonical_json(value).encode())
    return digest.hexdigest()[:_SUGGESTION_ID_LENGTH]


def encode_context(context: DecisionContext) -> str:
    """Return the value of the column `delivery.circumstances`."""
    return json.dumps([context.situation, context.task, context.relevance], ensure_ascii=False)


def decode_context(context_json: str) -> DecisionContext:
    situation_features, task_features, relevance = json.loads(context_json)
    return DecisionContext(situation=situation_features, task=task_features, relevance=relevance)


def encode_fact(fact: Fact, flags: Mapping[str, bool]) -> str:
    """Return the value of the column `rule.fact`. The keys of `flags` are among `RULE_FLAGS`."""
    return encode_canonical_json(
        {
            "when": dict(fact.when),
            "modality": fact.modality,
            "certainty": fact.certainty,
            "support": fact.support,
            "confidence": fact.confidence,
            "agreeing": fact.agreeing,
            "seen": fact.seen,
            **flags,
        }
    )


def decode_fact(fact_json: str) -> tuple[Fact, dict[str, bool]]:
    """Return the arguments of `encode_fact`. A flag that is not stored is false."""
    fact_fields = json.loads(fact_json)
    fact = Fact(
        when=fact_fields["when"],
        modality=Modality(fact_fields["modality"]),
        certainty=fact_fields["certainty"],
        support=fact_fields["support"],
        confidence=fact_fields["confidence"],
        agreeing=fact_fields["agreeing"],
        seen=fact_fields["seen"],
    )
    return fact, {name: fact_fields.get(name, False) for name in RULE_FLAGS}


def encode_presence(presence: AppPresence) -> str:
    """Return the value of the column `presence.data`."""
    return json.dumps(
        {
            "task": presence.task,
            "focused": presence.is_focused,
            "active": presence.last_input_at,
            "desire": presence.desire,
            "in_sequence": presence.is_in_sequence,
            "uid": presence.uid,
            "event_type": presence.event_type,
            "priority": presence.priority,
            "days": presence.visible_days,
        }
    )


def decode_presence(presence_json: str) -> AppPresence:
    presence_fields = json.loads(presence_json)
    first_day, last_day = presence_fields["days"]
    return AppPresence(
        task=presence_fields["task"],
        is_focused=presence_fields["focused"],
        last_input_at=presence_fields["active"],
        desire=presence_fields["desire"],
        is_in_sequence=presence_fields["in_sequence"],
        uid=presence_fields["uid"],
        event_type=presence_fields["event_type"],
        priority=presence_fields["priority"],
        visible_days=(first_day, last_day),
    )


def encode_experience(experience: Experience) -> str:
    """Return the value of the column `lesson.data` for an experience."""
    return encode_canonical_json(experience.to_dict())


def decode_experience(payload_json: str) -> Experience:
    return Experience.from_dict(json.loads(payload_json))


def encode_rejection(conditions: Mapping[str, str], modality: Modality) -> str:
    """Return the value of the column `lesson.data` for a rejection."""
    return encode_canonical_json({"when": dict(conditions), "modality": modality})


def decode_rejection(payload_json: str, rejected_at: float) -> Rejection:
    rejection_fields = json.loads(payload_json)
    return Rejection(
        conditions=rejection_fields["when"],
        modality=Modality(rejection_fields["modality"]),
        rejected_at=rejected_at,
    )


def rename_calendar_in_json(
    column_json: str, section: str | int, feature_name: str, rename: CalendarRenamer
) -> str:
    """Return `column_json` with `rename` applied to the string at `[section][feature_name]`."""
    column_value = json.loads(column_json)
    old_name = column_value[section].get(feature_name)
    if not isinstance(old_name, str) or rename(old_name) == old_name:
        return column_json
    column_value[section][feature_name] = rename(old_name)
    return encode_canonical_json(column_value)
