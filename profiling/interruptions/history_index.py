"""The queries on a learner's records that need only their masks."""

from abc import ABC, abstractmethod

from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.records import PREFERRED_PREFIX, WITHDRAWN_TAG, OutcomeKind
from tactful.profiling.interruptions.transactions import Itemset, TransactionDatabase


class HistoryIndex(ABC):
    """Bit n of a mask stands for the record that was learned nth."""

    conditions: TransactionDatabase
    tags: TransactionDatabase

    @abstractmethod
    def get_last_subject(self, mask: int) -> Itemset:
        """Return the subject of the newest record in `mask`, which must not be empty."""

    def get_tag_mask(self, tag: str) -> int:
        return self.tags.item_masks.get(tag, 0)

    def get_preference_mask(self, modality: Modality) -> int:
        """Return the mask of the answered records that prefer `modality`."""
        return self.get_tag_mask(f"{PREFERRED_PREFIX}{modality}")

    def count_requested_subjects(self, conditions: Itemset, modality: Modality, limit: int) -> int:
        """Count, up to `limit`, the subjects of explicit answers for `modality` in `conditions`."""
        mask = self.conditions.get_cover(conditions) & self.get_preference_mask(modality)
        mask &= self.get_tag_mask(OutcomeKind.EXPLICIT_FAILURE) | self.get_tag_mask(
            OutcomeKind.EXPLICIT_SUCCESS
        )
        mask &= ~self.get_tag_mask(WITHDRAWN_TAG)
        subject_count = 0
        while mask and subject_count < limit:
            mask &= ~self.conditions.get_cover(self.get_last_subject(mask))
            subject_count += 1
        return subject_count
