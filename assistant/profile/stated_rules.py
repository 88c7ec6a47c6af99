"""The user's rules in order of precedence, indexed by the title that they require."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import merge

from tactful.assistant.profile.conditions import TOPIC_FEATURE
from tactful.assistant.profile.models import ProfileRule
from tactful.calendar_store.text import normalize_text
from tactful.profiling.interruptions.experience import Case


class StatedRuleIndex:
    """Feedback leaves hundreds of rules for single titles, most of which a lookup can skip.

    `rules` are newest first. "Always" rules take precedence over the others.
    """

    def __init__(self, rules: Iterable[ProfileRule]) -> None:
        self._rules = sorted(rules, key=lambda rule: not rule.is_always)
        self._indexes_by_topic = defaultdict[str | None, list[int]](list)
        for index, rule in enumerate(self._rules):
            topic = rule.fact.when.get(TOPIC_FEATURE)
            self._indexes_by_topic[topic and normalize_text(topic)].append(index)

    def list_rules(self, timestamp: float) -> list[ProfileRule]:
        """Return the rules that have not expired at `timestamp`."""
        return [rule for rule in self._rules if rule.is_active(timestamp)]

    def find_rule(self, case: Case, timestamp: float) -> ProfileRule | None:
        """Return the first rule of `list_rules` that matches `case`."""
        topics = (None, normalize_text(str(case[TOPIC_FEATURE])))
        for index in merge(*(self._indexes_by_topic.get(topic, ()) for topic in topics)):
            rule = self._rules[index]
            if rule.is_active(timestamp) and rule.matches_case(case):
                return rule
        return None
