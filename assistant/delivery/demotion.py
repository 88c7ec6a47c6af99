"""Turns the interruptions that wait in an app into notifications, if a newer rule covers them."""

from collections.abc import Sequence

from tactful.assistant.delivery.policy import create_notification
from tactful.assistant.models import Delivery
from tactful.assistant.profile.conditions import TOPIC_FEATURE, matches_conditions
from tactful.assistant.profile.models import ProfileRule
from tactful.assistant.profile.profile import Profile
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.profiling import Modality
from tactful.profiling.interruptions.experience import Case


def demote_interruptions(profile: Profile, delivery_ids: Sequence[int]) -> set[int]:
    """Raise the covered deliveries again as notifications.

    Return the members of `delivery_ids` that are still unanswered interruptions.
    """
    repository = DeliveryRepository(profile.database)
    # An answer and its rule are one transaction, so reading the rules second misses none.
    remaining_ids = set(delivery_ids) - repository.filter_resolved_ids(delivery_ids)
    if not remaining_ids:
        return remaining_ids
    rules = profile.list_stated_rules()
    for delivery in repository.list_active_deliveries():
        if delivery.id not in remaining_ids:
            continue
        context = repository.find_context(delivery.id)
        if delivery.modality is Modality.NOTIFICATION:
            remaining_ids.remove(delivery.id)
        elif context and (rule := _find_demoting_rule(rules, delivery, context.to_case())):
            remaining_ids.remove(delivery.id)
            repository.reopen_delivery(
                delivery.id,
                context,
                create_notification(f"Your rule: {rule.sentence}"),
                raised_at=profile.database.get_timestamp(),
                expires_at=delivery.expires_at,
            )
    return remaining_ids


def _find_demoting_rule(
    rules: Sequence[ProfileRule], delivery: Delivery, case: Case
) -> ProfileRule | None:
    """Return the first of `rules` that applies, if it is newer than `delivery` and only notifies.

    Feedback about a title applies at any lead time here, because the user has just refused it.
    """
    for rule in rules:
        is_new = rule.created_at is not None and rule.created_at.timestamp() >= delivery.raised_at
        topic = rule.fact.when.get(TOPIC_FEATURE)
        is_about_title = topic and matches_conditions({TOPIC_FEATURE: topic}, case)
        if rule.matches_case(case) or (is_new and rule.is_from_feedback and is_about_title):
            return rule if is_new and rule.fact.modality is Modality.NOTIFICATION else None
    return None
