"""A sample of rule lists from their posterior, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from tactful.profiling.common.arrays import FloatArray, IndexArray
from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.informed.training_set import BoolArray, TrainingSet
from tactful.profiling.interruptions.transactions import Itemset

LIST_COUNT = 48
SLOT_COUNT = 7
SIGNS = frozendict({Modality.INTERRUPTION: 1, Modality.NOTIFICATION: -1})
NO_CHANGE_POINT = -1e18


class SampledRule(NamedTuple):
    """One rule of one list."""

    conditions: Itemset
    modality: Modality
    start_timestamp: float
    list_index: int


@dataclass(slots=True, kw_only=True)
class Population:
    """`LIST_COUNT` lists of `SLOT_COUNT` rules. The first matching rule of a list decides.

    The last axis of each array selects the list. A sign is a value of `SIGNS`, or 0 for an empty
    slot. A rule has two conditions, which are indexes into `items`; 0 always holds.
    """

    items: Sequence[str]
    conditions: IndexArray  # by slot, position and list
    signs: IndexArray  # by slot and list
    start_timestamps: FloatArray  # by slot and list; the rule does not explain earlier records
    default_signs: IndexArray

    @classmethod
    def create_empty(cls, default_modality: Modality) -> Self:
        return cls(
            items=[""],
            conditions=np.zeros((SLOT_COUNT, 2, LIST_COUNT), dtype=np.intp),
            signs=np.zeros((SLOT_COUNT, LIST_COUNT), dtype=np.intp),
            start_timestamps=np.full((SLOT_COUNT, LIST_COUNT), NO_CHANGE_POINT),
            default_signs=np.full(LIST_COUNT, SIGNS[default_modality], dtype=np.intp),
        )

    def align_columns(self, data: TrainingSet) -> None:
        """Use the columns of `data`. A rule is deleted if no record has one of its items."""
        indexes = np.array([data.column_indexes.get(item, -1) for item in self.items])
        conditions = indexes[self.conditions]
        self.signs = self.signs * (conditions >= 0).all(axis=1)
        self.conditions = np.maximum(conditions, 0)
        self.items = data.items

    def select_lists(self, list_indexes: IndexArray) -> None:
        self.conditions = self.conditions[..., list_indexes]
        self.signs = self.signs[..., list_indexes]
        self.start_timestamps = self.start_timestamps[..., list_indexes]
        self.default_signs = self.default_signs[list_indexes]

    def predict_interruptions(
        self, matrix: BoolArray, timestamps: FloatArray | None = None
    ) -> BoolArray:
        """Return, by list and row, whether the list interrupts at `timestamps`, by default now."""
        covers = matrix.T[self.conditions].all(axis=1) & (self.signs != 0)[..., None]
        if timestamps is not None:
            covers &= timestamps >= self.start_timestamps[..., None]
        predictions = np.repeat(self.default_signs[:, None] > 0, len(matrix), axis=1)
        for cover, signs in zip(covers[::-1], self.signs[::-1], strict=True):
            predictions = np.where(cover, signs[:, None] > 0, predictions)
        return predictions

    def list_rules(self, list_index: int) -> list[tuple[Sequence[str], bool]]:
        """Return the rules of one list, in the form of `WeightedList.rules`."""
        slots = zip(
            self.conditions[..., list_index].tolist(),
            self.signs[:, list_index].tolist(),
            strict=True,
        )
        rules: list[tuple[Sequence[str], bool]] = [
            ([self.items[column] for column in columns if column], sign > 0)
            for columns, sign in slots
            if sign
        ]
        return [*rules, ((), bool(self.default_signs[list_index] > 0))]

    def iterate_rules(self) -> Iterator[SampledRule]:
        for slot, list_index in np.argwhere(self.signs).tolist():
            columns = sorted(set(self.conditions[slot, :, list_index].tolist()) - {0})
            is_interruption = self.signs[slot, list_index] > 0
            if columns:
                yield SampledRule(
                    conditions=tuple(self.items[column] for column in columns),
                    modality=Modality.INTERRUPTION if is_interruption else Modality.NOTIFICATION,
                    start_timestamp=float(self.start_timestamps[slot, list_index]),
                    list_index=list_index,
                )

    def dump_state(self) -> list[Any]:
        """Return the arrays as JSON values. `items` follows from the history."""
        arrays = (self.conditions, self.signs, self.start_timestamps, self.default_signs)
        return [array.tolist() for array in arrays]

    @classmethod
    def from_state(cls, state: list[Any], items: Sequence[str]) -> Self:
        conditions, signs, start_timestamps, default_signs = map(np.array, state)
        return cls(
            items=items,
            conditions=conditions,
            signs=signs,
            start_timestamps=start_timestamps,
            default_signs=default_signs,
        )
