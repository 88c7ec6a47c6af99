"""Selects the suggestion that the app shows: a shorter lead time, or else a rule."""

from collections.abc import Callable

from tactful.assistant.delivery.forecasts.advisor import RuleAdvisor, RuleSuggestion
from tactful.assistant.delivery.forecasts.lead_times import LeadTimeOffer, list_lead_time_offers
from tactful.assistant.delivery.policy import is_in_quiet_hours
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.queries.reader import CalendarReader

type Proposal = RuleSuggestion | LeadTimeOffer


def find_proposal(
    profile: Profile, reader: CalendarReader, formatter: DateFormatter
) -> Proposal | None:
    proposals = (
        list_lead_time_offers(profile, reader)
        or RuleAdvisor(profile, reader, formatter).list_suggestions()
    )
    return proposals[0] if proposals else None


def claim_daily_proposal(
    profile: Profile, compute_proposal: Callable[[], Proposal | None]
) -> Proposal | None:
    """Return a proposal at most once a day across all processes, and none during quiet periods."""
    state_repository = StateRepository(profile.database)
    now = profile.database.clock()
    is_quiet = now.timestamp() < state_repository.get_quiet_until() or is_in_quiet_hours(
        profile.config, now
    )
    has_proposed_today = state_repository.get_value(StateKey.SUGGESTION_DAY) == now.toordinal()
    if is_quiet or has_proposed_today or state_repository.is_learning_paused():
        return None
    proposal = compute_proposal()
    if proposal is None:
        return None
    with profile.database.begin_write():
        if state_repository.get_value(StateKey.SUGGESTION_DAY) == now.toordinal():
            return None
        state_repository.set_value(StateKey.SUGGESTION_DAY, now.toordinal())
    return proposal
