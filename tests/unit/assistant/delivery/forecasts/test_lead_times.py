"""Lead times that are inferred from snoozes."""

from datetime import timedelta

import pytest

from support.assistant import DAILY_RRULE, make_reminder_time
from support.calendars import make_datetime
from tactful.assistant.delivery.forecasts.lead_times import apply_lead_time, list_lead_time_offers


def snooze_daily(calendars, assistant, day_count, **draft_fields):
    """Snooze each reminder for eight of its ten minutes, answer it, and return the offers."""
    calendars.add_event("Standup", make_datetime("01-04 09:00"), rrule=DAILY_RRULE, **draft_fields)
    for day_index in range(day_count):
        delivery = assistant.deliver_single(make_reminder_time(day_index))
        assistant.deliver_due(assistant.feedback.snooze_delivery(delivery.id, timedelta(minutes=8)))
        assistant.give_feedback(delivery, "ok")
    return list_lead_time_offers(assistant.profile, calendars.reader)


@pytest.mark.parametrize("alarms", [(), (timedelta(minutes=10),)], ids=["default", "alarm"])
def test_apply_lead_time_moves_reminder_to_end_of_snooze(calendars, assistant, alarms):
    (lead_time_offer,) = snooze_daily(calendars, assistant, 4, alarms=alarms)
    assert (lead_time_offer.series_ref is not None) == bool(alarms)
    assistant.deliver_due(make_datetime("01-07 12:00"))
    apply_lead_time(lead_time_offer, calendars.editor, calendars.reader)
    assert list_lead_time_offers(assistant.profile, calendars.reader) == []
    assert assistant.deliver_due(make_reminder_time(4)) == []
    assert assistant.deliver_single(make_datetime("01-08 08:58")).title == "Standup"


def test_list_lead_time_offers_requires_four_snoozes(calendars, assistant):
    assert snooze_daily(calendars, assistant, 3) == []


def test_list_lead_time_offers_omits_rejected_offer(calendars, assistant):
    (lead_time_offer,) = snooze_daily(calendars, assistant, 4)
    assistant.services.state.add_rejected_offer(lead_time_offer.id)
    assert list_lead_time_offers(assistant.profile, calendars.reader) == []
