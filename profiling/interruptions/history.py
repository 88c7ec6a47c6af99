"""The records that a learner holds, indexed by their conditions and by their outcome tags."""

from collections.abc import Callable, Iterable, Sequence
from typing import override

from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.history_index import HistoryIndex
from tactful.profiling.interruptions.items import SITUATION_PREFIX, has_title
from tactful.profiling.interruptions.records import (
    ANSWERED_TAG,
    CERTAINTY_PREFIX,
    MAX_CERTAINTY_LEVEL,
    WITHDRAWN_TAG,
    ExperienceRecord,
)
from tactful.profiling.interruptions.transactions import Itemset, TransactionDatabase

# The number of new agreeing answers that a rejected fact needs before it may be learned again.
_MIN_ANSWERS_AFTER_REJECTION = 3


class ExperienceHistory(HistoryIndex):
    """Records in the order in which they were learned. Bit n of a mask is `records[n]`."""

    def __init__(self, records: Iterable[ExperienceRecord] = ()) -> None:
        self._set_records(list(records))

    def _set_records(self, records: list[ExperienceRecord]) -> None:
        self.records = records
        self.conditions = TransactionDatabase.from_transactions(
            [record.items for record in records]
        )
        self.tags = TransactionDatabase.from_transactions(
            [record.list_tags() for record in records]
        )

    @property
    def answer_count(self) -> int:
        return self.get_tag_mask(ANSWERED_TAG).bit_count()

    def append_record(self, record: ExperienceRecord) -> None:
        self.records.append(record)
        self.conditions.append_transaction(record.items)
        self.tags.append_transaction(record.list_tags())

    def append_records(self, records: list[ExperienceRecord]) -> None:
        self._set_records(self.records + records)

    def remove_records(self, indexes: Sequence[int]) -> None:
        """Remove the records at `indexes`, which must be non-empty and ascending."""
        is_prefix = indexes[-1] == len(indexes) - 1
        if is_prefix:
            # With a horizon the oldest records expire at every step, so this case must be fast.
            del self.records[: len(indexes)]
            self.conditions.remove_oldest(len(indexes))
            self.tags.remove_oldest(len(indexes))
        else:
            index_set = set(indexes)
            self._set_records(
                [record for index, record in enumerate(self.records) if index not in index_set]
            )

    def revoke_records(self, conditions: Itemset, modality: Modality) -> None:
        """Set `is_withdrawn` on the records that meet `conditions` and prefer `modality`."""

        def is_supporting(record: ExperienceRecord) -> bool:
            return record.preferred_modality is modality and all(
                item in record.items for item in conditions
            )

        self._set_records(
            [
                record._replace(is_withdrawn=True) if is_supporting(record) else record
                for record in self.records
            ]
        )

    def find_indexes(self, predicate: Callable[[ExperienceRecord], bool]) -> list[int]:
        return [index for index, record in enumerate(self.records) if predicate(record)]

    def get_last_record(self, mask: int) -> ExperienceRecord:
        """Return the newest record in `mask`, which must not be empty."""
        return self.records[mask.bit_length() - 1]

    @override
    def get_last_subject(self, mask: int) -> Itemset:
        return self.get_last_record(mask).subject

    def list_certainty_masks(self) -> list[tuple[float, int]]:
        """Return (certainty, mask of the answered records with it) for each certainty level."""
        return [
            (level / MAX_CERTAINTY_LEVEL, self.get_tag_mask(f"{CERTAINTY_PREFIX}{level}"))
            for level in range(MAX_CERTAINTY_LEVEL + 1)
        ]

    def select_by_tag(self, tag: str) -> TransactionDatabase:
        """Return the conditions of the records that have `tag`."""
        return self.conditions.select_rows(self.get_tag_mask(tag))

    def is_rejected(self, conditions: Itemset, modality: Modality) -> bool:
        """Return whether a fact would restore a rejected one, under any conditions."""
        agreeing_mask = self.conditions.get_cover(conditions) & self.get_preference_mask(modality)
        withdrawn_count = (agreeing_mask & self.get_tag_mask(WITHDRAWN_TAG)).bit_count()
        new_answer_count = agreeing_mask.bit_count() - withdrawn_count
        return withdrawn_count > 0 and new_answer_count < _MIN_ANSWERS_AFTER_REJECTION

    def get_description_key(self, conditions: Itemset) -> tuple[int, bool, int, int, Itemset]:
        """Return a sort key that puts the best description of one set of records first.

        All reminders of a series share a title, a location and a calendar. The order is: fewest
        conditions; then a title, which is how a user names an event; then situation items before
        task items; then the rarest items, which generalize least to unseen events.
        """
        task_items = [item for item in conditions if not item.startswith(SITUATION_PREFIX)]
        total_frequency = sum(self.conditions.count_itemset([item]) for item in conditions)
        return (
            len(conditions),
            not has_title(conditions),
            len(task_items),
            total_frequency,
            conditions,
        )
