"""How feedback becomes experiences and rules."""

from datetime import timedelta

import pytest

from support.assistant import DAILY_RRULE, AssistantHarness, make_reminder_time
from support.calendars import OWN_ADDRESS, make_datetime, make_event, make_ics
from tactful.assistant.models import RuleScope
from tactful.assistant.storage.repositories.deliveries import DeliveryNotFoundError
from tactful.calendar_store.errors import TactError

ALL_TITLES = {"Dentist", "Gym", "Yoga"}
parametrize_config = pytest.mark.parametrize(
    "config_fields",
    [{"method": "ionwi"}, {"method": "ionwi+"}, {"learning": False}],
    ids=["ionwi", "ionwi+", "learning off"],
)


def deliver_daily_events(assistant, *titles):
    """Add a daily event for each title, and return the first delivery of the first title."""
    for title in titles:
        assistant.calendars.add_event(title, make_datetime("01-04 09:00"), rrule=DAILY_RRULE)
    deliveries = assistant.deliver_due(make_reminder_time(0))
    return next(delivery for delivery in deliveries if delivery.title == titles[0])


def list_notified_titles(assistant, day_index, program):
    assistant.sensors.set_foreground(program)
    modalities = assistant.deliver_modalities(make_reminder_time(day_index))
    return {title for title, modality in modalities.items() if modality == "notification"}


@parametrize_config
def test_do_not_interrupt_creates_narrow_rule_that_survives_restart(calendars, config_fields):
    with AssistantHarness(calendars, **config_fields) as assistant:
        gym_delivery = deliver_daily_events(assistant, "Gym", "Dentist")
        rule = assistant.give_feedback(gym_delivery, "do-not-interrupt")
        assert rule.sentence == "Reminders for Gym, up to 15 minutes ahead: notify."
        assistant.restart_process()
        modalities = assistant.deliver_modalities(make_reminder_time(1))
        assert modalities == {"Gym": "notification", "Dentist": "interruption"}


@parametrize_config
def test_revoke_feedback_deletes_rule_and_experience(calendars, config_fields):
    with AssistantHarness(calendars, **config_fields) as assistant:
        delivery = deliver_daily_events(assistant, "Gym")
        assistant.give_feedback(delivery, "do-not-interrupt")
        assistant.deliver_due(make_reminder_time(1))
        assistant.feedback.revoke_feedback(delivery.id)
        assert assistant.deliver_modalities(make_reminder_time(2)) == {"Gym": "interruption"}
        assert assistant.list_experiences() == []


def test_revoke_feedback_raises_without_feedback(assistant):
    delivery = assistant.deliver_new_event("Gym", 0)
    with pytest.raises(TactError, match="no answer"):
        assistant.feedback.revoke_feedback(delivery.id)


def test_revoke_feedback_ends_snooze_immediately(assistant):
    delivery = assistant.deliver_new_event("Gym", 0)
    assistant.give_feedback(delivery, "snooze")
    assistant.feedback.revoke_feedback(delivery.id)
    assistant.deliver_due(make_datetime("01-04 08:51"))
    assert len(assistant.dispatcher.messages) == 2


@pytest.mark.parametrize("delivery_id", [0, 1, 2**63], ids=["zero", "unused", "overflowing"])
def test_snooze_delivery_raises_for_unknown_id(assistant, delivery_id):
    with pytest.raises(DeliveryNotFoundError, match="tact inbox"):
        assistant.feedback.snooze_delivery(delivery_id, timedelta(minutes=1))


def test_experience_has_all_seven_parts_of_ionwi(calendars, assistant):
    meeting_event = make_event(
        "DTSTART:20270104T080000Z",
        "DURATION:PT1H",
        "LOCATION:Office",
        "PRIORITY:1",
        "ORGANIZER:mailto:boss@example.org",
        f"ATTENDEE:mailto:{OWN_ADDRESS}",
        "ATTENDEE:mailto:a@example.org",
        title="Project A",
    )
    calendars.import_ics(make_ics(meeting_event))
    calendars.add_event("Focus time", make_datetime("01-04 08:30"), alarms=(timedelta(days=-9),))
    assistant.publish_presence(
        task="new_event",
        is_focused=True,
        event_type="social",
        priority="low",
        visible_days=("2027-02-01", "2027-02-01"),
    )
    assistant.give_feedback(assistant.deliver_due(make_reminder_time(0))[0], "do-not-interrupt")
    (experience,) = assistant.list_experiences()
    assert experience.to_dict() == {
        "situation": {
            "type": "event_reminder",
            "event_type": "meeting",
            "calendar": "Personal",
            "organiser": "boss@example.org",
            "participants": ["a@example.org", "boss@example.org"],
            "attendees": "2",
            "external": "no",
            "domains": [],
            "role": "required",
            "response": "unanswered",
            "words": ["project"],
            "venue": "physical",
            "availability": "busy",
            "recurring": "no",
            "overlap": "yes",
            "alarm": "standard",
            "hour": "9",
            "reminder": "last",
            "topic": "Project A",
            "place": "Office",
            "priority": "high",
            "day": "Monday",
            "time": "morning",
            "lead_time": "minutes",
        },
        "modality": "interruption",
        "task": {
            "application": "calendar",
            "task": "new_event",
            "event_type": "social",
            "priority": "low",
            "busy": "focus",
        },
        "relevance": "irrelevant",
        "feedback": {"type": "explicit", "action": "do not interrupt"},
        "evaluation": "failure",
        "date": "2027-01-04T08:50:00+01:00",
        "certainty": 1.0,
    }


@pytest.mark.parametrize(
    ("action", "delay_seconds", "expected_action", "expected_evaluation"),
    [
        pytest.param("dismissed", 1, "dismissed at once", "failure", id="quick dismissal"),
        pytest.param("dismissed", 60, "dismissed", "success", id="slow dismissal"),
        pytest.param("opened", 10, "opened", "success", id="opened"),
        pytest.param("snooze", 10, "snoozed", "failure", id="snoozed"),
    ],
)
def test_implicit_feedback_has_reduced_certainty(
    assistant, action, delay_seconds, expected_action, expected_evaluation
):
    delivery = assistant.deliver_new_event("Gym", 0)
    assistant.clock.advance_time(seconds=delay_seconds)
    assistant.give_feedback(delivery, action)
    (experience,) = assistant.list_experiences()
    assert experience.feedback["action"] == expected_action
    assert experience.evaluation == expected_evaluation
    assert 0 < experience.certainty < 1


@pytest.mark.parametrize("implicit_action", ["dismissed", "opened", "snooze"])
def test_explicit_feedback_replaces_implicit_experience(assistant, implicit_action):
    delivery = assistant.deliver_new_event("Gym", 0)
    assistant.give_feedback(delivery, implicit_action)
    assistant.give_feedback(delivery, "ok")
    assert [experience.certainty for experience in assistant.list_experiences()] == [1]


@pytest.mark.parametrize(
    ("idle_seconds", "expected_actions"),
    [(5, ["ignored"]), (900, []), (None, [])],
    ids=["present", "away", "unknown"],
)
def test_lapse_is_evidence_only_when_user_is_present(assistant, idle_seconds, expected_actions):
    assistant.sensors.set_foreground("vim", idle_seconds)
    assistant.calendars.add_event("Gym", make_datetime("01-04 09:00"))
    assistant.deliver_due(make_reminder_time(0))
    assistant.deliver_due(make_datetime("01-04 12:00"))
    actions = [experience.feedback["action"] for experience in assistant.list_experiences()]
    assert actions == expected_actions


@pytest.mark.parametrize(
    ("scope", "expected_in_vim", "expected_in_mail"),
    [
        pytest.param("series", {"Gym"}, {"Gym"}, id="series"),
        pytest.param("kind", {"Gym", "Yoga"}, {"Gym", "Yoga"}, id="kind"),
        pytest.param("calendar", ALL_TITLES, ALL_TITLES, id="calendar"),
        pytest.param("task", ALL_TITLES, set(), id="task"),
        pytest.param("hour", set(), set(), id="hour"),
    ],
)
def test_repeated_feedback_replaces_rule_scope(assistant, scope, expected_in_vim, expected_in_mail):
    assistant.sensors.set_foreground("vim")
    gym_delivery = deliver_daily_events(assistant, "Gym", "Dentist", "Yoga")
    assistant.give_feedback(gym_delivery, "do-not-interrupt")
    assistant.give_feedback(gym_delivery, "do-not-interrupt", scope)
    assert list_notified_titles(assistant, 1, "vim") == expected_in_vim
    assert list_notified_titles(assistant, 2, "mail") == expected_in_mail


def test_task_scope_changes_nothing_when_task_is_unknown(assistant):
    delivery = assistant.deliver_new_event("Gym", 0)
    with pytest.raises(TactError, match="sensors"):
        assistant.give_feedback(delivery, "do-not-interrupt", "task")
    assert assistant.deliveries.get_delivery(delivery.id).feedback is None
    assert assistant.list_experiences() == []


@pytest.mark.parametrize("is_paused", [True, False], ids=["paused", "off"])
def test_delivery_omits_personal_features_without_learning(calendars, is_paused):
    participant_lines = ["ORGANIZER:mailto:ada@example.org", f"ATTENDEE:mailto:{OWN_ADDRESS}"]
    ics_data = make_ics(make_event("DTSTART:20270105T120000", *participant_lines))
    with AssistantHarness(calendars, learning=is_paused) as assistant:
        assistant.services.state.set_learning_paused(is_paused)
        calendars.import_ics(ics_data)
        delivery = assistant.deliver_due(make_datetime("01-05 11:55"))[-1]
        context = assistant.deliveries.find_context(delivery.id)
        assert "example.org" not in repr(context)
        assert "application" not in context.task
        assert RuleScope.TASK not in assistant.feedback.list_scopes(delivery.id)
        with pytest.raises(TactError, match="learning is on"):
            assistant.give_feedback(delivery, "do-not-interrupt", "task")


def test_feedback_creates_rule_but_no_experience_while_learning_is_paused(assistant):
    assistant.services.state.set_learning_paused(True)
    assistant.give_feedback(assistant.deliver_new_event("Gym", 0), "do-not-interrupt")
    assert assistant.list_experiences() == []
    assert assistant.deliver_new_event("Gym", 1).modality == "notification"


@pytest.mark.parametrize("final_action", ["ok", "dismissed", "opened"])
def test_rule_survives_feedback_after_snooze(calendars, assistant, final_action):
    calendars.add_event(
        "Gym", make_datetime("01-04 10:00"), rrule=DAILY_RRULE, alarms=(timedelta(hours=1),)
    )
    delivery = assistant.deliver_single(make_datetime("01-04 09:00"))
    assistant.give_feedback(delivery, "interrupt-me")
    assistant.give_feedback(delivery, "snooze")
    assistant.deliver_due(make_datetime("01-04 09:05"))
    assistant.give_feedback(delivery, final_action)
    assert assistant.deliver_modalities(make_datetime("01-05 09:00")) == {"Gym": "interruption"}
