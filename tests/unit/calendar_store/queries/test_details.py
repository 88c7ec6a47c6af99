import pytest

from support.calendars import make_event, make_ics
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.queries.details import DetailsLoader, list_todos, load_details


@pytest.mark.parametrize(
    ("lines", "expected_link"),
    [
        pytest.param(
            ['DESCRIPTION:<a href="https://zoom.example/j/1?a=1&amp\\;pwd=2">Join</a>'],
            "https://zoom.example/j/1?a=1&pwd=2",
            id="html-description",
        ),
        pytest.param(
            ["DESCRIPTION:See https://a.example/x\\, then https://meet.example/b."],
            "https://meet.example/b",
            id="meeting-host-first",
        ),
        pytest.param(
            ["URL:file:///etc/passwd", "LOCATION:javascript:alert(1)"], "", id="other-schemes"
        ),
    ],
)
def test_meeting_link_is_http_url(calendars, lines, expected_link):
    calendars.import_ics(make_ics(make_event("DTSTART:20270301T100000Z", *lines)))
    details = load_details(calendars.reader, ItemRef(calendar="Personal", uid="one"))
    assert details.meeting_link == expected_link


def test_list_todos_sorts_by_status_then_due_time_then_priority(calendars):
    lines_by_uid = {
        "completed": ["DUE;VALUE=DATE:20270101", "STATUS:COMPLETED"],
        "undated": [],
        "no priority": ["DUE;VALUE=DATE:20270301"],
        "low priority": ["DUE;VALUE=DATE:20270301", "PRIORITY:9"],
    }
    components = [make_event(*lines, uid=uid, kind="VTODO") for uid, lines in lines_by_uid.items()]
    calendars.import_ics(make_ics(*components))
    uids = [todo.ref.uid for todo in list_todos(calendars.reader, include_done=True)]
    assert uids == ["low priority", "no priority", "undated", "completed"]


@pytest.mark.parametrize(
    "override_lines",
    [
        ["RECURRENCE-ID:20270327T013000Z", "DTSTART:20270329T080000Z", "LOCATION:Moved"],
        ["RECURRENCE-ID;TZID=Europe/Berlin:20270327T023000", "LOCATION:Same time"],
        ["RECURRENCE-ID;RANGE=THISANDFUTURE:20270327T013000Z", "DTSTART:20270327T080000Z"],
    ],
    ids=["moved", "without times", "range"],
)
def test_load_details_of_indexed_occurrence_equals_expansion(calendars, override_lines):
    series = make_event(
        "DTSTART;TZID=Europe/Berlin:20270326T023000", "DURATION:PT2H", "RRULE:FREQ=DAILY;COUNT=4"
    )
    calendars.import_ics(make_ics(series, make_event(*override_lines)))
    loader = DetailsLoader(calendars.reader)
    refs = [occurrence.ref for occurrence in calendars.list_occurrences()]
    assert len(refs) == 4
    for ref in refs:
        assert loader.load_details(ref, is_indexed=True) == loader.load_details(ref)


def test_open_todo_query_follows_completion_and_undo(calendars):
    calendars.import_ics(
        make_ics(
            make_event(kind="VTODO", uid="open"),
            make_event("PERCENT-COMPLETE:100", kind="VTODO", uid="done"),
        )
    )

    def list_open_uids():
        stored_items = calendars.reader.list_visible_todos(include_closed=False)
        return [stored_item.version.uid for stored_item in stored_items]

    calendars.editor.set_todo_completed(list_todos(calendars.reader)[0].ref)
    assert list_open_uids() == []
    calendars.editor.undo_change()
    assert list_open_uids() == ["open"]
