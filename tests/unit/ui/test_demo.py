"""The simulated calendar of `tact demo`."""

from datetime import timedelta

from support.calendars import FakeClock
from support.command import TactRunner
from tactful.assistant.models import FeedbackAction
from tactful.ui.config.environment import create_environment
from tactful.ui.demo.session import DEMO_TUTORIAL, create_demo_environment
from tactful.ui.factories import create_assistant, create_scheduler

MIN_STATUS_LINE_WIDTH = 78


def test_tutorial_messages_fit_smallest_terminal():
    assert max(len(message) for _, message in DEMO_TUTORIAL.messages) <= MIN_STATUS_LINE_WIDTH


def test_demo_delivers_reminders_as_tutorial_describes(tmp_path):
    user_environment = TactRunner(tmp_path / "user").load_environment()
    demo_environment = create_demo_environment(tmp_path / "demo", user_environment)
    # The time of the feedback seeds the learner, so it must not depend on the real clock.
    start = demo_environment.clock().replace(second=0, microsecond=0)
    clock = FakeClock(start + timedelta(seconds=10))
    environment = create_environment(demo_environment.variables, demo_environment.settings, clock)
    with (
        create_assistant(environment) as services,
        create_scheduler(environment, services, None) as scheduler,
    ):
        assert all(delivery.feedback for delivery in services.deliveries.list_latest(1000))
        scheduler.run_once()
        (first_delivery,) = services.deliveries.list_latest(1)
        services.feedback.record_feedback(first_delivery.id, FeedbackAction.DO_NOT_INTERRUPT)
        for _ in range(3):
            clock.advance_time(seconds=15)
            scheduler.run_once()
        deliveries = services.deliveries.list_latest(4)[::-1]
    assert [(delivery.title, delivery.modality) for delivery in deliveries] == [
        ("Stretch", "interruption"),
        ("Stretch", "notification"),
        ("Design review", "interruption"),
        ("Run", "notification"),
    ]
    assert deliveries[-1].reason.startswith("Learned:")
    assert not user_environment.paths.data_directory.exists()
