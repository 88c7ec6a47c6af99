"""Finds the conditions of a case that best explain a preference, with their counts."""

from math import log

from tactful.profiling.interruptions.experience import Modality
from tactful.profiling.interruptions.facts import Fact
from tactful.profiling.interruptions.history_index import HistoryIndex
from tactful.profiling.interruptions.items import decode_conditions, get_feature_name
from tactful.profiling.interruptions.priors import PriorKnowledge
from tactful.profiling.interruptions.records import ANSWERED_TAG, WITHDRAWN_TAG
from tactful.profiling.interruptions.transactions import Itemset

_RECENT_RECORD_COUNT = 1000
_RULE_CONFIDENCE = 0.95  # of the answers that a true reason covers
_MAX_BASE_RATE = 0.7
_EXTENDED_ITEM_COUNT = 4  # the best single items, which are also tried in pairs
_PAIR_LOG_PRIOR = -3.0


def rank_reasons(
    history: HistoryIndex,
    items: Itemset,
    modality: Modality,
    priors: PriorKnowledge,
) -> list[Fact]:
    """Return rules on one or two of `items`, by the posterior odds that each causes `modality`.

    Only the recent answers in the stratum of `items` are counted.
    """
    scope = [stratum for stratum in priors.strata if stratum in items]
    first_index = max(0, len(history.conditions) - _RECENT_RECORD_COUNT)
    answer_mask = history.conditions.get_cover(scope) & history.get_tag_mask(ANSWERED_TAG)
    answer_mask = (answer_mask & ~history.get_tag_mask(WITHDRAWN_TAG)) >> first_index
    agreeing_mask = answer_mask & (history.get_preference_mask(modality) >> first_index)
    answer_count = answer_mask.bit_count()
    base_rate = min(_MAX_BASE_RATE, (agreeing_mask.bit_count() + 1) / (answer_count + 2))
    agreement_score = log(_RULE_CONFIDENCE / base_rate)
    disagreement_score = log((1 - _RULE_CONFIDENCE) / (1 - base_rate))
    log_priors = {item: log(weight) for item in items if (weight := priors.get_weight(item))}
    covers = {
        item: answer_mask & (history.conditions.get_cover([item]) >> first_index)
        for item in log_priors
    }

    def score_cover(cover: int) -> float:
        agreeing_count = (cover & agreeing_mask).bit_count()
        disagreeing_count = cover.bit_count() - agreeing_count
        return agreeing_count * agreement_score + disagreeing_count * disagreement_score

    entries: dict[Itemset, tuple[float, int]] = {
        (item,): (log_priors[item] + score_cover(cover), cover) for item, cover in covers.items()
    }
    for first_item in sorted(covers, key=lambda item: -entries[item,][0])[:_EXTENDED_ITEM_COUNT]:
        for item, item_cover in covers.items():
            cover = covers[first_item] & item_cover
            score = log_priors[first_item] + log_priors[item] + _PAIR_LOG_PRIOR + score_cover(cover)
            is_better = score > max(entries[first_item,][0], entries[item,][0])
            if is_better and get_feature_name(item) != get_feature_name(first_item):
                entries[tuple(sorted((first_item, item)))] = (score, cover)
    facts = []
    for conditions, (_, cover) in sorted(entries.items(), key=lambda entry: -entry[1][0]):
        agreeing_count, seen_count = (cover & agreeing_mask).bit_count(), cover.bit_count()
        facts.append(
            Fact(
                when=decode_conditions(conditions),
                modality=modality,
                certainty=(agreeing_count + 1) / (seen_count + 2),
                support=agreeing_count / max(1, answer_count),
                confidence=agreeing_count / max(1, seen_count),
                agreeing=agreeing_count,
                seen=seen_count,
            )
        )
    return facts
