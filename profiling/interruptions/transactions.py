"""A transaction database in vertical layout, where counting an itemset takes a few ANDs.

A mask is a set of transactions stored as an integer: bit n is set if transaction n is a member.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

# Items in ascending order.
type Itemset = tuple[str, ...]
type ItemsetCounts = dict[Itemset, int]


@dataclass(kw_only=True)
class TransactionDatabase:
    """One mask per item. Queries consider only the transactions in `row_mask`."""

    item_masks: dict[str, int]
    row_mask: int

    @classmethod
    def from_transactions(cls, transactions: Sequence[Iterable[str]]) -> Self:
        row_count = len(transactions)
        bitmaps: dict[str, bytearray] = defaultdict(lambda: bytearray(row_count // 8 + 1))
        for row_index, items in enumerate(transactions):
            byte_index = row_index >> 3
            bit = 1 << (row_index & 7)
            for item in items:
                bitmaps[item][byte_index] |= bit
        item_masks = {item: int.from_bytes(bitmap, "little") for item, bitmap in bitmaps.items()}
        return cls(item_masks=item_masks, row_mask=(1 << row_count) - 1)

    def __len__(self) -> int:
        return self.row_mask.bit_count()

    def append_transaction(self, items: Iterable[str]) -> None:
        bit = 1 << self.row_mask.bit_length()
        self.row_mask |= bit
        for item in items:
            self.item_masks[item] = self.item_masks.get(item, 0) | bit

    def remove_oldest(self, row_count: int) -> None:
        """Remove the first `row_count` transactions, and the items that only they contain."""
        self.row_mask >>= row_count
        self.item_masks = {
            item: mask >> row_count
            for item, mask in self.item_masks.items()
            if mask.bit_length() > row_count
        }

    def select_rows(self, mask: int) -> TransactionDatabase:
        """Return a view of the transactions in `mask`."""
        return TransactionDatabase(item_masks=self.item_masks, row_mask=self.row_mask & mask)

    def get_cover(self, itemset: Iterable[str]) -> int:
        """Return the mask of the transactions that contain every item of `itemset`."""
        cover = self.row_mask
        get_item_mask = self.item_masks.get
        for item in itemset:
            cover &= get_item_mask(item, 0)
        return cover

    def count_itemset(self, itemset: Iterable[str]) -> int:
        return self.get_cover(itemset).bit_count() if self.row_mask else 0


def iterate_proper_subsets(itemset: Itemset) -> Iterator[Itemset]:
    """Yield the non-empty proper subsets of `itemset`, smallest first."""
    for size in range(1, len(itemset)):
        yield from combinations(itemset, size)
