"""The labels, positions and placeholders of the form's fields."""

from typing import NamedTuple

from tactful.ui.tui.screens.form.model import FieldName

LEFT_COLUMN = 12
_TIME_COLUMN = 30
_RIGHT_COLUMN = 52
_RIGHT_LABEL_WIDTH = 10
_DAY_WIDTH = 17
_TIME_WIDTH = 10


class FieldLayout(NamedTuple):
    """A field's label and position. Without a `width`, it extends to the right edge."""

    label: str
    x: int
    y: int
    width: int | None = None
    height: int = 1

    @property
    def label_x(self) -> int:
        return 0 if self.x == LEFT_COLUMN else self.x - _RIGHT_LABEL_WIDTH


_TITLE_LAYOUT = FieldLayout("Title", x=LEFT_COLUMN, y=1)
_ZONE_LAYOUT = FieldLayout("Zone", x=_RIGHT_COLUMN, y=4)
_COMMON_LAYOUT = frozendict(
    {
        FieldName.RRULE: FieldLayout("Repeats", x=LEFT_COLUMN, y=6),
        FieldName.CALENDAR: FieldLayout("Calendar", x=LEFT_COLUMN, y=8, width=28),
        FieldName.PRIORITY: FieldLayout("Priority", x=_RIGHT_COLUMN, y=8),
        FieldName.LOCATION: FieldLayout("Place", x=LEFT_COLUMN, y=9),
        FieldName.LINK: FieldLayout("Link", x=LEFT_COLUMN, y=10),
        FieldName.ATTENDEES: FieldLayout("Guests", x=LEFT_COLUMN, y=11),
        FieldName.ALARMS: FieldLayout("Reminders", x=LEFT_COLUMN, y=12),
        FieldName.CATEGORIES: FieldLayout("Categories", x=LEFT_COLUMN, y=13),
        FieldName.NOTES: FieldLayout("Notes", x=LEFT_COLUMN, y=14, height=3),
    }
)

# The order of the keys is the tab order.
EVENT_LAYOUT = frozendict(
    {
        FieldName.TITLE: _TITLE_LAYOUT,
        FieldName.START_DAY: FieldLayout("Starts", x=LEFT_COLUMN, y=3, width=_DAY_WIDTH),
        FieldName.START_TIME: FieldLayout("", x=_TIME_COLUMN, y=3, width=_TIME_WIDTH),
        FieldName.ALL_DAY: FieldLayout("All day", x=_RIGHT_COLUMN, y=3),
        FieldName.END_DAY: FieldLayout("Ends", x=LEFT_COLUMN, y=4, width=_DAY_WIDTH),
        FieldName.END_TIME: FieldLayout("", x=_TIME_COLUMN, y=4, width=_TIME_WIDTH),
        FieldName.ZONE: _ZONE_LAYOUT,
        **_COMMON_LAYOUT,
    }
)
TODO_LAYOUT = frozendict(
    {
        FieldName.TITLE: _TITLE_LAYOUT,
        FieldName.START_DAY: FieldLayout("Due", x=LEFT_COLUMN, y=3, width=_DAY_WIDTH),
        FieldName.START_TIME: FieldLayout("", x=_TIME_COLUMN, y=3, width=_TIME_WIDTH),
        FieldName.ZONE: _ZONE_LAYOUT._replace(y=3),
        FieldName.ESTIMATE: FieldLayout("Estimate", x=LEFT_COLUMN, y=4, width=_DAY_WIDTH),
        **_COMMON_LAYOUT,
    }
)

PLACEHOLDERS = frozendict(
    {
        FieldName.TITLE: "What is it?",
        FieldName.START_DAY: "friday, Mar 5",
        FieldName.START_TIME: "9:30, 3pm",
        FieldName.ZONE: "Tokyo, floating",
        FieldName.ESTIMATE: "2h, 45 min",
        FieldName.RRULE: "never, or like “every other week until June”",
        FieldName.LOCATION: "a room or an address",
        FieldName.LINK: "https://…",
        FieldName.ATTENDEES: "addresses, between commas",
        FieldName.ALARMS: "the calendar's own, or like “10 min, 1 day”",
        FieldName.CATEGORIES: "between commas",
        FieldName.NOTES: "anything else",
    }
)
