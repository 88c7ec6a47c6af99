"""Adds the current features to the experiences that an earlier release stored."""

import copy

from tactful.assistant.delivery.alerts import reconstruct_alert
from tactful.assistant.features.base import SITUATION_PREFIX
from tactful.assistant.features.calendar_cache import CalendarCache
from tactful.assistant.features.encoding import get_stage, truncate_lists
from tactful.assistant.features.extraction import build_context, load_event_input
from tactful.assistant.features.timing import STAGE_FEATURE
from tactful.assistant.models import Delivery
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
from tactful.assistant.storage.repositories.state import StateKey, StateRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Experience

_BATCH_SIZE = 200  # bounds the time for which reminders wait
_STAGE_NAME = STAGE_FEATURE.removeprefix(SITUATION_PREFIX)


def backfill_features(database: AssistantDatabase, reader: CalendarReader) -> bool:
    """Upgrade one batch of experiences. Return whether none is left."""
    records = TrainingRecordRepository(database)
    deliveries = DeliveryRepository(database)
    state = StateRepository(database)
    after_id = int(state.get_value(StateKey.LAST_BACKFILLED_ID))
    last_id = records.get_last_id()
    if not records.list_without_feature(STAGE_FEATURE, after_id, limit=1):
        if last_id > after_id:
            state.set_value(StateKey.LAST_BACKFILLED_ID, last_id)
        return True
    calendar = CalendarCache(reader)
    with database.begin_write():
        outdated_experiences = records.list_without_feature(
            STAGE_FEATURE, after_id, limit=_BATCH_SIZE + 1
        )
        is_last_batch = len(outdated_experiences) <= _BATCH_SIZE
        upgraded_experiences = {
            delivery_id: _upgrade_experience(
                experience, deliveries.get_delivery(delivery_id), calendar
            )
            for delivery_id, experience in outdated_experiences[:_BATCH_SIZE]
        }
        records.update_experiences(upgraded_experiences, should_invalidate=is_last_batch)
    return is_last_batch


def _upgrade_experience(
    experience: Experience, delivery: Delivery, calendar: CalendarCache
) -> Experience:
    """Keep the recorded values, because the event may have been edited since. Reclassify it."""
    # The stage is that of the earlier release, whose default the user's answer refers to.
    situation_features = {**experience.situation, _STAGE_NAME: get_stage(experience.case)}
    source = load_event_input(calendar, reconstruct_alert(delivery), delivery.decided_at)
    if source.details is not None:
        current_situation = truncate_lists(build_context(source).situation)
        situation_features = {**current_situation, **situation_features}
        situation_features["event_type"] = current_situation["event_type"]
    return copy.replace(experience, situation=situation_features)
