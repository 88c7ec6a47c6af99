"""Exports the profile as JSON, CSV or Markdown. docs/profile.md describes the formats."""

import csv
import io
import json
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any

from tactful.assistant.profile.models import ExportFormat, ProfileRule
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.records import Rejection
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.text import escape_markdown, sanitize_text
from tactful.profiling import Experience
from tactful.profiling.interruptions.experience import list_members
from tactful.profiling.traces import escape_formula

FORMAT_VERSION = 1
_RULE_COLUMNS = ("origin", "modality", "sentence", "certainty", "support", "confidence", "when")
_EXPERIENCE_COLUMNS = ("date", "modality", "feedback", "evaluation", "certainty", "circumstances")

type _TableRow = Sequence[str | float]


def export_profile(
    profile: Profile,
    export_format: ExportFormat = ExportFormat.JSON,
    *,
    include_experiences: bool = False,
) -> str:
    """Return the file's text. CSV holds one table, so there the experiences replace the rules."""
    rules, dormant_rules = profile.partition_rules()
    experiences = None
    if include_experiences:
        experiences = TrainingRecordRepository(profile.database).list_experiences()
    if export_format == ExportFormat.JSON:
        return _format_json(profile, rules, dormant_rules, experiences)
    tables: dict[str, list[_TableRow]] = {"Profile": [_RULE_COLUMNS, *map(_format_rule_row, rules)]}
    if experiences is not None:
        tables["Experiences"] = [_EXPERIENCE_COLUMNS, *map(_format_experience_row, experiences)]
    if export_format == ExportFormat.CSV:
        return _format_csv(tables["Experiences" if include_experiences else "Profile"])
    return "\n".join(f"# {title}\n\n{_format_markdown(table)}" for title, table in tables.items())


def serialize_rule(rule: ProfileRule) -> dict[str, Any]:
    """Return `rule` as an element of the JSON document's `facts` array."""
    fact = rule.fact
    return {
        "when": dict(fact.when),
        "modality": fact.modality.value,
        "certainty": fact.certainty,
        "support": fact.support,
        "confidence": fact.confidence,
        "origin": rule.origin.value,
        "sentence": rule.sentence,
        "agreeing": fact.agreeing,
        "seen": fact.seen,
        "implicit_only": rule.is_implicit_only,
        "always": rule.is_always,
        "from_feedback": rule.is_from_feedback,
        "since": rule.created_at.isoformat() if rule.created_at else None,
        "until": rule.expires_at.isoformat() if rule.expires_at else None,
    }


def _format_json(
    profile: Profile,
    rules: Sequence[ProfileRule],
    dormant_rules: Sequence[ProfileRule],
    experiences: Sequence[Experience] | None,
) -> str:
    now = profile.database.clock()
    deleted_rules = TrainingRecordRepository(profile.database).list_rejections()
    document = {
        "version": FORMAT_VERSION,
        "exported": now.isoformat(timespec="seconds"),
        "method": profile.config.method,
        "facts": [serialize_rule(rule) for rule in rules],
        "dormant": [serialize_rule(rule) for rule in dormant_rules],
        "deleted": _serialize_rejections(deleted_rules, now.tzinfo),
        "rejected": _serialize_rejections(profile.list_rejected_suggestions(), now.tzinfo),
    }
    if experiences is not None:
        document["experiences"] = [experience.to_dict() for experience in experiences]
    return json.dumps(document, indent=2) + "\n"


def _serialize_rejections(
    rejections: Sequence[Rejection], zone: tzinfo | None
) -> list[dict[str, Any]]:
    return [
        {
            "modality": rejection.modality.value,
            "when": dict(rejection.conditions),
            "date": datetime.fromtimestamp(rejection.rejected_at, zone).isoformat(),
        }
        for rejection in rejections
    ]


def _format_rule_row(rule: ProfileRule) -> _TableRow:
    fact = rule.fact
    return [
        rule.origin.value,
        fact.modality.value,
        rule.sentence,
        round(fact.certainty, 3),
        round(fact.support, 3),
        round(fact.confidence, 3),
        "; ".join(f"{name}={value}" for name, value in fact.when.items()),
    ]


def _format_experience_row(experience: Experience) -> _TableRow:
    features = (
        f"{name}={', '.join(list_members(value))}" for name, value in experience.case.items()
    )
    return [
        experience.date.isoformat(timespec="seconds"),
        experience.modality.value,
        " ".join(experience.feedback.values()),
        experience.evaluation.value,
        experience.certainty,
        "; ".join(features),
    ]


def _format_csv(table: Sequence[_TableRow]) -> str:
    output = io.StringIO()
    # Quoting keeps a spreadsheet that splits at semicolons from starting a cell inside a title.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_escape_csv_cell, row) for row in table)
    return output.getvalue()


def _escape_csv_cell(cell: str | float) -> str | float:
    return escape_formula(sanitize_text(cell)) if isinstance(cell, str) else cell


def _format_markdown(table: Sequence[_TableRow]) -> str:
    header, *body = ([escape_markdown(str(cell)) for cell in row] for row in table)
    separator = ["---"] * len(header)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, separator, *body))
