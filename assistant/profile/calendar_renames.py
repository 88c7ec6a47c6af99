"""Propagates calendar renames to the rules, experiences and deliveries, which store names."""

from collections.abc import Iterable, Mapping

from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.state import StateRepository
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.text import normalize_text
lazy from tactful.assistant.profile.conditions import (
    Condition,
    Conditions,
    decode_conditions,
    encode_conditions,
)
lazy from tactful.assistant.storage.encoders import CALENDAR_CONDITION
lazy from tactful.assistant.storage.repositories.deliveries import DeliveryRepository
lazy from tactful.assistant.storage.repositories.rules import RuleRepository
lazy from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository


def apply_calendar_renames(database: AssistantDatabase, calendars: Iterable[Calendar]) -> None:
    """Compare `calendars` with their last known names, and rewrite the names that changed.

    Comparing by ID detects a rename from any source: the user, an undo, a sync or a restore.
    """
    state = StateRepository(database)
    current_names = {calendar.id: calendar.name for calendar in calendars}
    if state.get_calendar_names() == current_names:
        return
    with database.begin_write():
        new_names = {
            normalize_text(old_name): current_names[calendar_id]
            for calendar_id, old_name in state.get_calendar_names().items()
            if current_names.get(calendar_id, old_name) != old_name
        }
        if new_names:
            _rewrite_names(database, new_names)
        state.set_calendar_names(current_names)


def _rewrite_names(database: AssistantDatabase, new_names: Mapping[str, str]) -> None:
    """Replace the stored names. The keys of `new_names` are the normalized old names."""

    def get_new_name(old_name: str) -> str:
        return new_names.get(normalize_text(old_name), old_name)

    def rename_operands(condition: Condition) -> Condition:
        if condition.feature_name != CALENDAR_CONDITION or condition.operator.is_substring_test:
            return condition
        return condition._replace(operands=tuple(map(get_new_name, condition.operands)))

    def rewrite_conditions(conditions: Conditions) -> Conditions:
        return encode_conditions(map(rename_operands, decode_conditions(conditions)))

    RuleRepository(database).rewrite_conditions(rewrite_conditions)
    TrainingRecordRepository(database).rename_calendars(get_new_name)
    DeliveryRepository(database).rename_calendars(get_new_name)
