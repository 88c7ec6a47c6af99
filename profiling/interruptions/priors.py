"""What an application knows about its features before the user has given any answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.items import get_feature_name
from tactful.profiling.interruptions.transactions import Itemset


@dataclass(frozen=True, kw_only=True)
class PriorKnowledge:
    """An item is the string `feature=value`."""

    weights: Mapping[str, float]
    """How plausible an item, or else its feature, is as a reason: 1 is typical, and 0 if absent."""
    stakes: tuple[tuple[Itemset, float], ...]
    """The log odds that each itemset adds in favor of an interruption."""
    strata: Mapping[str, Modality]
    """Items that partition the cases, with their default. No answer generalizes across strata."""

    def get_weight(self, item: str) -> float:
        return self.weights.get(item, self.weights.get(get_feature_name(item), 0.0))

    def compute_stakes(self, items: Iterable[str]) -> float:
        item_set = set(items)
        return sum(log_odds for itemset, log_odds in self.stakes if item_set.issuperset(itemset))

    def to_dict(self) -> dict[str, Any]:
        """Return JSON values."""
        return {
            "weights": dict(self.weights),
            "stakes": [[list(itemset), log_odds] for itemset, log_odds in self.stakes],
            "strata": [[item, modality.value] for item, modality in self.strata.items()],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            weights=data["weights"],
            stakes=tuple((tuple(itemset), log_odds) for itemset, log_odds in data["stakes"]),
            strata={item: Modality(modality) for item, modality in data["strata"]},
        )
