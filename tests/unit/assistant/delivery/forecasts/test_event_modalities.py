"""The predicted modality of upcoming events, and its reversal."""

from datetime import time

import pytest

from support.assistant import AssistantHarness, make_reminder_time
from support.calendars import make_datetime
from tactful.assistant.delivery.forecasts.event_modalities import (
    EventModalities,
    predict_upcoming_interruptions,
)
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.profiling import Modality


@pytest.fixture
def occurrence(calendars):
    calendars.add_event("Flight", make_datetime("01-05 09:00"))
    return calendars.list_occurrences()[0]


def create_modalities(assistant):
    formatter = DateFormatter(24, "dmy", assistant.clock)
    return EventModalities(assistant.profile, assistant.calendars.reader, formatter)


@pytest.mark.parametrize("quiet_hours", [None, (time(8), time(12))], ids=["default", "quiet"])
def test_flip_modality_reverses_prediction_and_delivery(calendars, occurrence, quiet_hours):
    is_interrupting = quiet_hours is None
    with AssistantHarness(calendars, quiet_hours=quiet_hours) as assistant:
        modalities = create_modalities(assistant)
        formatter = DateFormatter(24, "dmy", assistant.clock)
        for _ in range(3):
            marks = predict_upcoming_interruptions(assistant.services, calendars.reader, formatter)
            assert marks == {occurrence.ref: is_interrupting}
            is_interrupting = not is_interrupting
            assert modalities.flip_modality(occurrence) == is_interrupting
        assert len(assistant.profile.list_rules()) == 1
        assert assistant.deliver_single(make_reminder_time(1)).is_interrupting == is_interrupting


def test_flip_modality_changes_nothing_below_always_rule(assistant, occurrence):
    rule_conditions = {"situation.words": "flight"}
    rule = assistant.profile.add_rule(rule_conditions, Modality.INTERRUPTION, is_always=True)
    with pytest.raises(TactError, match="always interrupt"):
        create_modalities(assistant).flip_modality(occurrence)
    assert assistant.profile.list_rules() == [rule]
