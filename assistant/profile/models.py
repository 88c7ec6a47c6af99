"""The profile's records."""

from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from tactful.assistant.profile.conditions import Conditions, matches_conditions
from tactful.assistant.profile.sentences import format_rule
from tactful.profiling import Fact, Modality
from tactful.profiling.interruptions.experience import Case


class RuleOrigin(StrEnum):
    """Whether the user stated a rule, or a learner inferred it."""

    STATED = "stated"
    LEARNED = "learned"


class ExportFormat(StrEnum):
    """A file format of the profile. Only JSON can be imported."""

    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


class RuleDraft(NamedTuple):
    """A rule that has been typed or suggested, and not saved."""

    conditions: Conditions
    modality: Modality
    is_always: bool = False

    @property
    def sentence(self) -> str:
        return format_rule(self.conditions, self.modality, is_always=self.is_always)


class ProfileRule(NamedTuple):
    """One entry of the profile: a fact and its origin."""

    fact: Fact
    origin: RuleOrigin
    created_at: datetime | None = None  # when it was stated or imported
    expires_at: datetime | None = None
    is_implicit_only: bool = False  # if so, it never silences an event's last reminder
    is_always: bool = False  # if so, it outranks quiet hours, quiet time and later rules
    is_from_feedback: bool = False  # if so, it expires unless its title returns

    @property
    def sentence(self) -> str:
        fact = self.fact
        sentence = format_rule(
            fact.when, fact.modality, is_always=self.is_always, expires_at=self.expires_at
        )
        if fact.seen:
            sentence += f" {fact.agreeing} of {fact.seen} times."
        if self.is_implicit_only:
            sentence += " It never silences a last reminder."
        return sentence

    def is_active(self, timestamp: float) -> bool:
        return self.expires_at is None or self.expires_at.timestamp() > timestamp

    def matches_case(self, case: Case) -> bool:
        """Return whether all conditions hold, ignoring letter case and accents."""
        return matches_conditions(self.fact.when, case)


class WeeklyStatistics(NamedTuple):
    """The interruptions in the week that starts on `monday`."""

    monday: date
    interruption_count: int
    rejected_count: int  # those answered with "Do not interrupt"
