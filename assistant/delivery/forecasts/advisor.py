"""Previews and suggests rules, by their effect on past and upcoming reminders."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice

from tactful.assistant.delivery.feedback_evaluation import REQUESTED_MODALITIES
from tactful.assistant.delivery.forecasts.forecaster import ReminderForecast, ReminderForecaster
from tactful.assistant.delivery.policy import is_in_quiet_hours
from tactful.assistant.features.base import YES
from tactful.assistant.models import Delivery
from tactful.assistant.profile.conditions import Conditions, matches_conditions
from tactful.assistant.profile.models import RuleDraft
from tactful.assistant.profile.profile import Profile
from tactful.assistant.profile.ranking import rank_reasons, rank_rules
from tactful.assistant.storage.encoders import compute_suggestion_id
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.state import StateRepository
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import quote_text
from tactful.profiling import Modality
from tactful.profiling.interruptions.experience import Case

PAST_DAY_COUNT = 30
UPCOMING_DAY_COUNT = 14
_MAX_SUGGESTION_COUNT = 5
_MAX_REASON_COUNT = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class RulePreview:
    """The effect of a rule that has not been saved."""

    draft: RuleDraft
    past_match_count: int
    changed_deliveries: Sequence[Delivery]  # the past matches that had the other modality
    matches: Sequence[ReminderForecast]  # the upcoming reminders that the rule would decide


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleSuggestion:
    """A proposed rule. `id` depends only on the rule's conditions and modality."""

    id: str
    draft: RuleDraft
    matches: Sequence[ReminderForecast]

    @property
    def sentence(self) -> str:
        return self.draft.sentence


class RuleAdvisor:
    """Reads the calendar and the profile once, so create one for each request."""

    def __init__(self, profile: Profile, reader: CalendarReader, formatter: DateFormatter) -> None:
        self._profile = profile
        self._now = reader.clock()
        self._forecaster = ReminderForecaster(profile, reader, formatter)
        self._deliveries = DeliveryRepository(profile.database)
        self._state = StateRepository(profile.database)
        self._stated_rules = profile.list_stated_rules()

    def preview_rule(self, draft: RuleDraft) -> RulePreview:
        start = self._now - timedelta(days=PAST_DAY_COUNT)
        past_matches = [
            delivery
            for delivery, context in self._deliveries.list_with_contexts(start.timestamp())
            if delivery.decided_at < delivery.expires_at
            and self._is_rule_effective(draft, context.to_case(), delivery.due)
        ]
        return RulePreview(
            draft=draft,
            past_match_count=len(past_matches),
            changed_deliveries=[
                past_delivery
                for past_delivery in past_matches
                if past_delivery.modality != draft.modality
            ],
            matches=self._list_matches(draft),
        )

    def list_suggestions(self) -> list[RuleSuggestion]:
        """Return the most useful new rules, and store them for `resolve_suggestion`."""
        if not self._profile.config.learning:
            return []
        upcoming_decisions = [
            (forecast.case, forecast.decision.modality) for forecast in self._forecasts
        ]
        candidate_suggestions = self._iterate_new_rules(
            rank_rules(self._profile, upcoming_decisions)
        )
        matching_suggestions = (
            candidate_suggestion
            for candidate_suggestion in candidate_suggestions
            if candidate_suggestion.matches
        )
        return self._store_suggestions(islice(matching_suggestions, _MAX_SUGGESTION_COUNT))

    def list_reasons(self, delivery_id: int) -> list[RuleSuggestion]:
        """Return the general rules that most likely explain the correction of a one-off event."""
        modality = REQUESTED_MODALITIES.get(self._deliveries.get_delivery(delivery_id).feedback)
        context = self._deliveries.find_context(delivery_id)
        if modality is None or context is None or not self._profile.config.learning:
            return []
        if context.situation.get("recurring") == YES:
            return []
        ranked_reasons = rank_reasons(self._profile, context.to_case(), modality)
        candidate_suggestions = self._iterate_new_rules(
            (conditions, modality) for conditions in ranked_reasons
        )
        return self._store_suggestions(islice(candidate_suggestions, _MAX_REASON_COUNT))

    def _iterate_new_rules(
        self, rules: Iterable[tuple[Conditions, Modality]]
    ) -> Iterator[RuleSuggestion]:
        """Yield the `rules` that the user has not stated, deleted or refused."""
        known_rules = [(rule.fact.when, rule.fact.modality) for rule in self._stated_rules]
        known_rules += [
            (rejection.conditions, rejection.modality)
            for rejection in self._profile.list_rejections()
        ]
        for conditions, modality in rules:
            if (conditions, modality) not in known_rules:
                yield self._create_suggestion(RuleDraft(conditions=conditions, modality=modality))

    def _store_suggestions(
        self, candidate_suggestions: Iterable[RuleSuggestion]
    ) -> list[RuleSuggestion]:
        suggestions = list(candidate_suggestions)
        if suggestions:
            self._state.add_suggestions(
                {
                    suggestion.id: (suggestion.draft.conditions, suggestion.draft.modality)
                    for suggestion in suggestions
                }
            )
        return suggestions

    @cached_property
    def _forecasts(self) -> list[ReminderForecast]:
        end = self._now + timedelta(days=UPCOMING_DAY_COUNT)
        return self._forecaster.list_forecasts(self._now, end)

    def _create_suggestion(self, draft: RuleDraft) -> RuleSuggestion:
        return RuleSuggestion(
            id=compute_suggestion_id([dict(draft.conditions), draft.modality]),
            draft=draft,
            matches=self._list_matches(draft),
        )

    def _list_matches(self, draft: RuleDraft) -> list[ReminderForecast]:
        return [
            forecast
            for forecast in self._forecasts
            if self._is_rule_effective(draft, forecast.case, forecast.reminder.due)
        ]

    def _is_rule_effective(self, draft: RuleDraft, case: Case, due: datetime) -> bool:
        """Return whether `draft` matches `case`, and neither quiet hours nor a rule outranks it."""
        if not matches_conditions(draft.conditions, case):
            return False
        if draft.is_always:
            return True
        if draft.modality is Modality.INTERRUPTION and is_in_quiet_hours(self._profile.config, due):
            return False
        return not any(rule.is_always and rule.matches_case(case) for rule in self._stated_rules)


@contextmanager
def open_advisor(profile: Profile, formatter: DateFormatter) -> Iterator[RuleAdvisor]:
    with profile.open_reader() as reader:
        yield RuleAdvisor(profile, reader, formatter)


def resolve_suggestion(profile: Profile, suggestion_id: str, *, is_accepted: bool) -> RuleDraft:
    """State or reject a rule that `RuleAdvisor.list_suggestions` has returned, and return it."""
    with profile.database.begin_write():
        suggestion = StateRepository(profile.database).pop_suggestion(suggestion_id)
        if suggestion is None:
            raise TactError(
                f"No such suggestion {quote_text(suggestion_id)}. "
                "Run `tact profile suggest` to list them."
            )
        conditions, modality = suggestion
        if is_accepted:
            profile.add_rule(conditions, modality)
        else:
            profile.reject_suggestion(conditions, modality)
    return RuleDraft(conditions=conditions, modality=modality)
