"""`tact service run --once`, `inbox`, `feedback`, `snooze` and `quiet`."""

import pytest

from tactful.ui.factories import create_assistant, create_scheduler


def deliver_reminders(tact, now):
    return tact.set_time(now).run_command("service", "run", "--once")


@pytest.fixture
def daily_event(tact):
    tact.run_command("add", "Gym every day 9:00")


@pytest.mark.usefixtures("daily_event")
def test_service_prints_due_reminder_once(tact):
    assert deliver_reminders(tact, "01-04T08:51").startswith("Interruption: Gym · 09:00, in 9 min")
    assert deliver_reminders(tact, "01-04T08:52") == ""


@pytest.mark.usefixtures("daily_event")
def test_feedback_changes_modality_of_same_title_only(tact):
    tact.run_command("add", "Dentist tomorrow 9:00")
    deliver_reminders(tact, "01-04T08:51")
    assert "Gym" in tact.run_command("feedback", 1, "do-not-interrupt")
    deliver_reminders(tact, "01-05T08:50")
    inbox = tact.run_json("inbox")
    assert [delivery["id"] for delivery in inbox] == [3, 2, 1]
    assert {(row["title"], row["modality"], row["due"]) for row in inbox[:2]} == {
        ("Gym", "notification", "2027-01-05T08:50:00+01:00"),
        ("Dentist", "interruption", "2027-01-05T08:50:00+01:00"),
    }


@pytest.mark.usefixtures("daily_event")
def test_feedback_creates_rule_until_revoked(tact):
    deliver_reminders(tact, "01-04T08:51")
    tact.run_command("feedback", 1, "do-not-interrupt")
    (rule,) = tact.run_json("profile", "show")
    assert (rule["when"]["situation.topic"], rule["origin"]) == ("Gym", "stated")
    tact.run_command("feedback", 1, "take-back")
    assert tact.run_json("profile", "show") == []


@pytest.mark.usefixtures("daily_event")
def test_feedback_suggests_scope_only_if_none_is_given(tact):
    deliver_reminders(tact, "01-04T08:51")
    arguments = ["feedback", "1", "do-not-interrupt"]
    assert "add --for" in tact.invoke_command(*arguments).stderr
    assert tact.invoke_command(*arguments, "--for", "calendar").stderr.endswith("take-back`.\n")


@pytest.mark.usefixtures("daily_event")
def test_snooze_shows_same_delivery_after_delay(tact):
    deliver_reminders(tact, "01-04T08:50")
    assert tact.run_command("snooze", 1, "3m") == "Snoozed until Mon Jan 4 08:53.\n"
    assert deliver_reminders(tact, "01-04T08:52") == ""
    assert deliver_reminders(tact, "01-04T08:54").startswith("Interruption: Gym")
    assert len(tact.run_json("inbox")) == 1


@pytest.mark.usefixtures("daily_event")
def test_quiet_suppresses_interruptions_until_turned_off(tact):
    tact.run_command("quiet", "2", "days")
    assert deliver_reminders(tact, "01-04T08:50").startswith("Notification: Gym")
    assert tact.run_command("quiet", "off") == "Quiet is off.\n"
    assert deliver_reminders(tact, "01-05T08:50").startswith("Interruption: Gym")


@pytest.mark.parametrize(
    ("end_text", "expected_end"),
    [
        pytest.param("3pm", "Mon Jan 4 15:00", id="today"),
        pytest.param("7am", "Tue Jan 5 07:00", id="tomorrow"),
    ],
)
def test_quiet_until_uses_next_matching_time(tact, end_text, expected_end):
    assert tact.run_command("quiet", "until", end_text) == f"Quiet until {expected_end}.\n"


def test_quiet_rejects_past_end(tact):
    command_result = tact.invoke_command("quiet", "until", "yesterday")
    assert command_result.exit_code == 2
    assert "past" in command_result.stderr


def test_rule_matches_regardless_of_case_and_accents(tact):
    tact.run_command("add", "Café run every day 9:00")
    condition_arguments = ["topic=cafe  RUN", "calendar=personal", "day=monday"]
    tact.run_command("profile", "rule", "notify", *condition_arguments)
    assert deliver_reminders(tact, "01-04T08:50").startswith("Notification")


@pytest.mark.usefixtures("daily_event")
def test_reminders_predicts_modality_of_stated_rule(tact):
    tact.run_command("profile", "rule", "notify", "day=weekend")
    reminders = tact.set_time("01-08T08:00").run_json("reminders", "--days", 2)
    assert [row["modality"] for row in reminders] == ["interruption", "notification"]
    assert reminders[1]["reason"] == "Your rule: Reminders and news on a weekend: notify."


def test_feedback_prints_reasons_that_profile_accepts(tact):
    tact.run_command("add", "Yoga today 9:00")
    deliver_reminders(tact, "01-04T08:51")
    first_reason = tact.run_command("feedback", 1, "do-not-interrupt").splitlines()[2]
    assert tact.run_command("profile", "accept", first_reason.split()[0]).strip() in first_reason


@pytest.mark.usefixtures("daily_event")
@pytest.mark.parametrize("is_scheduler_running", [False, True])
def test_feedback_leaves_training_to_running_scheduler(tact, is_scheduler_running):
    deliver_reminders(tact, "01-04T08:51")
    environment = tact.load_environment()
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
    ):
        if is_scheduler_running:
            scheduler.lock.acquire()
        tact.run_command("feedback", 1, "do-not-interrupt")
        assert services.profile.is_model_outdated() == is_scheduler_running
        assert {row["modality"] for row in tact.run_json("reminders")} == {"notification"}
