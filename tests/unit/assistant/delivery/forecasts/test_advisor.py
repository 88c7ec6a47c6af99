"""Rule previews, suggestions and "always" rules."""

from datetime import time, timedelta

import pytest

from support.assistant import DAILY_RRULE, AssistantHarness, make_reminder_time
from support.calendars import make_datetime
from tactful.assistant.delivery.forecasts.advisor import open_advisor, resolve_suggestion
from tactful.assistant.profile.rules import parse_rule
from tactful.assistant.storage.erasure import erase_history
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.errors import TactError
from tactful.profiling import Modality
from tactful.ui.presentation.rule_text import format_preview


def create_formatter(assistant):
    return DateFormatter(24, "dmy", assistant.clock)


def preview_rule(assistant, text):
    formatter = create_formatter(assistant)
    with open_advisor(assistant.profile, formatter) as advisor:
        return format_preview(advisor.preview_rule(parse_rule(text)), formatter)


def list_suggestions(assistant):
    with open_advisor(assistant.profile, create_formatter(assistant)) as advisor:
        return advisor.list_suggestions()


@pytest.fixture
def suggestion(calendars, assistant):
    assistant.train_preferences(range(2))
    for day_index in range(3, 8):
        start = make_reminder_time(day_index) + timedelta(minutes=10)
        calendars.add_event(f"Yoga {day_index}", start)
    return list_suggestions(assistant)[0]


def test_preview_rule_reports_past_changes_and_upcoming_matches(calendars, assistant):
    calendars.add_event("Standup", make_datetime("01-04 09:00"), rrule=DAILY_RRULE)
    assistant.deliver_single(make_reminder_time(0))
    assistant.clock.advance_time(hours=1)
    past_line, upcoming_line = preview_rule(assistant, "notify topic~stand")
    assert past_line == "Last 30 days: 1 match, of which it would have changed 1: Standup."
    assert upcoming_line.startswith("Next 14 days: 14 matches from ")
    assert "decides nothing" in preview_rule(assistant, "notify topic~lunch")[-1]
    assert "changes nothing" in preview_rule(assistant, "interrupt topic~stand")[-1]


def test_always_rule_outranks_quiet_hours_and_later_rule(calendars):
    with AssistantHarness(calendars, quiet_hours=(time(8), time(12))) as assistant:
        rule_conditions = parse_rule("interrupt topic~flight").conditions
        assistant.profile.add_rule(rule_conditions, Modality.INTERRUPTION, is_always=True)
        assistant.profile.add_rule({"situation.type": "event_reminder"}, Modality.NOTIFICATION)
        delivery = assistant.deliver_new_event("Flight to Oslo", 0)
        assert delivery.modality == "interruption"
        assert delivery.reason.endswith("always interrupt.")
        assert "decides nothing" in preview_rule(assistant, "notify topic~oslo")[-1]


def test_resolve_suggestion_states_accepted_rule(assistant, suggestion):
    resolve_suggestion(assistant.profile, suggestion.id, is_accepted=True)
    delivery = assistant.deliver_single(suggestion.matches[0].reminder.due)
    assert delivery.reason == f"Your rule: {suggestion.draft.sentence}"


def test_resolve_suggestion_does_not_repeat_rejected_rule(assistant, suggestion):
    resolve_suggestion(assistant.profile, suggestion.id, is_accepted=False)
    assert suggestion.id not in [
        remaining_suggestion.id for remaining_suggestion in list_suggestions(assistant)
    ]


def test_resolve_suggestion_fails_after_erasure(assistant, suggestion):
    erase_history(assistant.database)
    with pytest.raises(TactError, match="No such suggestion"):
        resolve_suggestion(assistant.profile, suggestion.id, is_accepted=True)


def test_list_reasons_covers_one_off_event_and_is_revocable(assistant):
    assistant.train_preferences(range(2))
    delivery = assistant.deliver_new_event("Swim", 3)
    assistant.give_feedback(delivery, "do-not-interrupt")
    with open_advisor(assistant.profile, create_formatter(assistant)) as advisor:
        reasons = advisor.list_reasons(delivery.id)
    assert 1 <= len(reasons) <= 3
    rule = assistant.feedback.record_reason(delivery.id, reasons[0].draft)
    assert rule.matches_case(assistant.deliveries.find_context(delivery.id).to_case())
    assistant.feedback.revoke_feedback(delivery.id)
    assert rule not in assistant.profile.list_rules()
