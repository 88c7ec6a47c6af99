"""Reads experiences from an exported profile or from a CSV table of preferred modalities."""

import csv
from collections.abc import Iterable, Mapping
from functools import partial

from tactful.profiling import Evaluation, Experience, Modality
from tactful.ui.evaluation.date_cells import detect_day_first, parse_date_cell
from tactful.ui.evaluation.input_files import normalize_csv, parse_file
lazy from tactful.assistant.features.base import SITUATION_PREFIX, TASK_PREFIX
lazy from tactful.assistant.profile.importer import parse_profile

_REQUIRED_COLUMNS = frozenset({"date", "wanted"})


def read_experiences(path: str) -> list[Experience]:
    return parse_file(path, partial(_parse_experiences, path))


def _parse_experiences(path: str, text: str) -> list[Experience]:
    is_json = text.lstrip().startswith(("{", "["))
    if not is_json:
        return _parse_preference_table(normalize_csv(text))
    experiences = parse_profile(text.encode(), path).experiences
    if not experiences:
        raise ValueError("no experiences; create the file with `tact profile export --experiences`")
    return list(experiences)


def _parse_preference_table(lines: Iterable[str]) -> list[Experience]:
    reader = csv.reader(lines)
    numbered_rows = [(reader.line_num, row) for row in reader if row]
    line_number, header = numbered_rows.pop(0) if numbered_rows else (1, [])
    experiences = []
    try:
        _validate_header(header)
        date_index = header.index("date")
        is_day_first = detect_day_first(
            row[date_index] for _, row in numbered_rows if date_index < len(row)
        )
        for numbered_row in numbered_rows:
            line_number, row = numbered_row
            cells = _map_cells_by_column(header, row)
            experiences.append(_parse_experience(cells, is_day_first=is_day_first))
    except ValueError as error:
        raise ValueError(f"line {line_number}: {error}") from None
    return experiences


def _validate_header(header: list[str]) -> None:
    column_names = [name for name in header if name]
    has_features = any(name.startswith((SITUATION_PREFIX, TASK_PREFIX)) for name in column_names)
    has_duplicates = len(set(column_names)) < len(column_names)
    if not has_features or has_duplicates or not _REQUIRED_COLUMNS.issubset(column_names):
        raise ValueError(
            "the header must contain date, wanted, and columns such as situation.place or "
            "task.activity, each once"
        )


def _map_cells_by_column(header: list[str], row: list[str]) -> dict[str, str]:
    if any(row[len(header) :]):
        raise ValueError("the row has more cells than the header")
    return {name: cell for name, cell in zip(header, row, strict=False) if cell}


def _parse_experience(cells: Mapping[str, str], *, is_day_first: bool | None) -> Experience:
    """Treat the row as explicit feedback that confirms the modality in its `wanted` column."""
    modality_text = cells.get("wanted", "").lower()
    if modality_text not in Modality:
        raise ValueError(f"wanted must be interruption or notification, not {modality_text!r:.40}")
    return Experience(
        situation=_select_features(cells, SITUATION_PREFIX),
        modality=modality_text,
        task=_select_features(cells, TASK_PREFIX),
        relevance=cells.get("relevance", "unknown"),
        feedback={"type": "explicit"},
        evaluation=Evaluation.SUCCESS,
        date=parse_date_cell(cells.get("date", ""), is_day_first=is_day_first),
    )


def _select_features(cells: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {
        name.removeprefix(prefix): cell for name, cell in cells.items() if name.startswith(prefix)
    }
