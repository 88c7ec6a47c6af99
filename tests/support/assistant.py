"""A real assistant on a `CalendarHarness`. Only its channels and sensors are fakes."""

from contextlib import closing
from datetime import timedelta

from filelock import FileLock

from support.calendars import OWN_ADDRESS, make_datetime
from tactful.assistant.activity.app_presence import PresencePublisher
from tactful.assistant.activity.sensors.base import SensorReading
from tactful.assistant.activity.tracker import ActivityTracker
from tactful.assistant.config import AssistantConfig
from tactful.assistant.models import AppPresence, FeedbackAction, RuleScope
from tactful.assistant.scheduler import ReminderScheduler
from tactful.assistant.services import AssistantServices
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.queries.reader import CalendarReader

DAILY_RRULE = "FREQ=DAILY"


def make_reminder_time(day_index, hour=9):
    """Return the time of the default reminder of an event at `hour`, counting from 4 January."""
    return make_datetime(f"01-04 {hour:02}:00") + timedelta(days=day_index, minutes=-10)


class FakeDispatcher:
    """A `ChannelDispatcher` that appends messages to a list while `is_available` is true."""

    def __init__(self):
        self.messages = []
        self.withdrawn_ids = []
        self.pending_feedback = []
        self.lost_ids = []
        self.is_available = True

    def send_message(self, message):
        if not self.is_available:
            return None
        self.messages.append(message)
        return "fake"

    def is_unconfirmed(self, delivery_id):
        return False

    def withdraw_message(self, delivery_id):
        self.withdrawn_ids.append(delivery_id)

    def poll_feedback(self):
        feedback = self.pending_feedback
        self.pending_feedback = []
        return feedback

    def poll_lost_deliveries(self):
        lost_ids = self.lost_ids
        self.lost_ids = []
        return lost_ids

    def close(self):
        pass

    def list_sent(self):
        """Return the delivery ID and the `is_interruption` flag of each message."""
        return [(message.delivery_id, message.is_interruption) for message in self.messages]


class FakeSensorManager:
    """A `SensorManager` that returns the reading that the test sets."""

    uses_shell_hook = False

    def __init__(self):
        self._sensor_reading = SensorReading()

    def set_foreground(self, program, idle_seconds=0):
        self._sensor_reading = SensorReading(program=program, idle_seconds=idle_seconds)

    def read_activity(self):
        return self._sensor_reading

    def close(self):
        pass


class AssistantHarness:
    """The assistant's services and scheduler. `config_fields` are those of `AssistantConfig`."""

    def __init__(self, calendars, run_rebuild=None, **config_fields):
        self.calendars = calendars
        self.clock = calendars.clock
        self.config = AssistantConfig(**config_fields)
        self.dispatcher = FakeDispatcher()
        self.sensors = FakeSensorManager()
        self._run_rebuild = run_rebuild
        self._create_components()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._publisher.close()
        self.scheduler.close()
        self.database.close()

    def restart_process(self):
        """Discard everything that is held in memory, except for the fakes."""
        self.close()
        self._create_components()

    def deliver_due(self, now=None):
        """Run the scheduler once at `now`, and return the new deliveries, oldest first."""
        self.clock.now = now or self.clock.now
        last_id = max((delivery.id for delivery in self.deliveries.list_latest(1)), default=0)
        self.scheduler.run_once()
        deliveries = reversed(self.deliveries.list_latest())
        return [delivery for delivery in deliveries if delivery.id > last_id]

    def deliver_single(self, now=None):
        """Run the scheduler once at `now`, and return its only new delivery."""
        (delivery,) = self.deliver_due(now)
        return delivery

    def deliver_modalities(self, now=None):
        """Run the scheduler once at `now`, and return each new delivery's modality by title."""
        return {delivery.title: delivery.modality for delivery in self.deliver_due(now)}

    def deliver_new_event(self, title, day_index, hour=9):
        """Add a short event, and return the delivery of its default reminder."""
        due_time = make_reminder_time(day_index, hour)
        self.calendars.add_event(title, due_time + timedelta(minutes=10), minutes=10)
        return self.deliver_single(due_time)

    def give_feedback(self, delivery, action, scope="event"):
        return self.feedback.record_feedback(delivery.id, FeedbackAction(action), RuleScope(scope))

    def train_preferences(self, day_indices, yoga_action="do-not-interrupt"):
        """On each day, give `yoga_action` for a yoga event and "interrupt-me" for a call."""
        for day_index in day_indices:
            yoga_delivery = self.deliver_new_event(f"Yoga {day_index}", day_index)
            self.give_feedback(yoga_delivery, yoga_action)
            call_delivery = self.deliver_new_event(f"Call {day_index}", day_index, hour=10)
            self.give_feedback(call_delivery, "interrupt-me")

    def publish_presence(self, **presence_fields):
        self._publisher.publish_presence(AppPresence(**presence_fields))

    def list_experiences(self):
        return TrainingRecordRepository(self.database).list_experiences()

    def list_learned_conditions(self):
        return [rule.fact.when for rule in self.profile.list_learned_rules()]

    def _create_reader(self):
        return CalendarReader(self.calendars.path, self.clock, [OWN_ADDRESS])

    def _create_components(self):
        directory = self.calendars.directory
        self.database = AssistantDatabase(directory / "assistant.db", self.clock)
        self.services = AssistantServices(
            self.database, self.config, lambda: closing(self._create_reader()), self._run_rebuild
        )
        self.deliveries = self.services.deliveries
        self.profile = self.services.profile
        self.feedback = self.services.feedback
        self._publisher = PresencePublisher(self.database)
        self.scheduler = ReminderScheduler(
            services=self.services,
            reader=self._create_reader(),
            tracker=ActivityTracker(
                self.database, self.sensors, directory, is_learning_enabled=True
            ),
            dispatcher=self.dispatcher,
            formatter=DateFormatter(24, "dmy", self.clock),
            lock=FileLock(directory / "assistant.lock"),
            poll_interval_seconds=0,
        )
