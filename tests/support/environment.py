"""Environments with a fixed clock and zone, and a sample week of events in March 2027."""

from datetime import date, datetime, timedelta

from support.calendars import BERLIN, FakeClock
from tactful.calendar_store.mail.service import MailService
from tactful.calendar_store.models import Attendee, EventDraft
from tactful.calendar_store.queries.details import load_details
from tactful.ui.config.environment import create_environment
from tactful.ui.config.paths import resolve_paths
from tactful.ui.config.settings_file import load_settings
from tactful.ui.demo.working_week import OWN_ADDRESS, import_working_week
from tactful.ui.factories import create_editor, open_reader

NOW = datetime(2027, 3, 10, 10, 40, tzinfo=BERLIN)  # a Wednesday
WORKING_WEEK_SETTINGS = f'addresses = ["{OWN_ADDRESS}"]\n'
_TERMINAL_VARIABLES = frozendict(LANG="en_GB.UTF-8", COLORTERM="truecolor")


def make_environment(directory, settings_text="", now=NOW, **variables):
    """Return an environment in `directory` whose time is `environment.clock.now`."""
    directory.mkdir(exist_ok=True)
    variables = {"TACT_HOME": str(directory), **_TERMINAL_VARIABLES, **variables}
    settings_file = resolve_paths(variables).settings_file
    if settings_text:
        settings_file.write_text(settings_text)
    return create_environment(variables, load_settings(settings_file, variables), FakeClock(now))


def make_march_time(day, hour, minute=0):
    return datetime(2027, 3, day, hour, minute, tzinfo=BERLIN)


def make_draft(title, start, minutes=60, **fields):
    return EventDraft(title=title, start=start, end=start + timedelta(minutes=minutes), **fields)


def make_all_day_draft(title, first_day, end_day, **fields):
    """Return an all-day event in March 2027. `end_day` is exclusive."""
    return EventDraft(
        title=title, start=date(2027, 3, first_day), end=date(2027, 3, end_day), **fields
    )


def add_drafts(environment, *drafts):
    with create_editor(environment) as editor:
        for draft in drafts:
            editor.add_item(draft)


def list_march_occurrences(environment, title):
    with open_reader(environment) as reader:
        occurrences = reader.list_occurrences_on_days(date(2027, 3, 1), 31)
    return [occurrence for occurrence in occurrences if occurrence.title == title]


def load_draft(environment, title):
    """Return the stored draft of the last occurrence of `title` in March 2027."""
    ref = list_march_occurrences(environment, title)[-1].ref
    with open_reader(environment) as reader:
        return load_details(reader, ref).draft


def add_working_week(environment):
    """Add the demo's working week around `NOW`. `environment` needs `WORKING_WEEK_SETTINGS`."""
    with create_editor(environment) as editor:
        import_working_week(editor, make_march_time(8, 0))


def add_sample_week(environment):
    """Add the calendars Work, Personal and Family, with items around `NOW`."""
    with create_editor(environment) as editor:
        for calendar_name in ("Work", "Personal", "Family"):
            editor.add_calendar(calendar_name)
        for draft in _make_sample_drafts():
            editor.add_item(draft)
        # Otherwise the next change, whatever it is, reports that the guests were not told.
        MailService(editor).list_pending_mail()


def _make_sample_drafts():
    def make_event(calendar, title, start, minutes=60, **fields):
        return make_draft(title, make_march_time(*start), minutes, calendar=calendar, **fields)

    return (
        make_event("Work", "Standup", (1, 9), 30, rrule="FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        make_event("Work", "Sprint planning", (8, 10), 120, location="Room 2"),
        make_event("Work", "Budget", (8, 14), 90),
        make_event("Personal", "Yoga", (1, 18), rrule="FREQ=WEEKLY;BYDAY=MO,TH"),
        make_event("Work", "Interview", (9, 11)),
        make_event("Work", "Focus time", (9, 13, 30), 180),
        make_event("Personal", "Dentist", (9, 15)),
        make_event(
            "Work",
            "Design review",
            (10, 11),
            90,
            location="Room 4",
            url="https://meet.example.com/design",
            notes="Bring the two drafts of the sign-up page.",
            attendees=(
                Attendee(address="design@example.com", name="Design team", status="ACCEPTED"),
            ),
            alarms=(timedelta(minutes=10),),
        ),
        make_event("Personal", "Lunch", (10, 13), location="Canteen"),
        make_event("Family", "Piano lesson", (3, 16, 30), rrule="FREQ=WEEKLY"),
        make_event("Work", "Customer call", (11, 10)),
        make_event("Work", "Workshop", (11, 13), 150, location="Library"),
        make_event("Work", "Retro", (12, 15)),
        make_event("Family", "Dinner out", (12, 19), 120),
        make_event("Family", "Market", (13, 10), 90),
        make_event("Personal", "Long run", (14, 9), 120),
        make_all_day_draft("Book fair", 11, 14, calendar="Family"),
        make_all_day_draft("Spring break", 24, 30, calendar="Family"),
        EventDraft(
            title="Pay the rent",
            start=date(2027, 3, 10),
            is_todo=True,
            priority=1,
            calendar="Personal",
        ),
        EventDraft(title="Renew the passport", is_todo=True, calendar="Personal"),
    )
