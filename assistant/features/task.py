"""The features of the user's current task."""

from collections.abc import Callable

from tactful.assistant.features.base import UNKNOWN, Feature, FeatureExtractor, FeatureInput
from tactful.assistant.features.event_types import ABSENCE_TYPE, FOCUS_TYPE, MEETING_TYPE
from tactful.assistant.features.situation import PRIORITY_LEVELS
from tactful.assistant.models import AppPresence

VIEWING_TASK = "viewing"
_CALENDAR_APPLICATION = "calendar"
_BUSY_EVENT_TYPES = (MEETING_TYPE, FOCUS_TYPE)  # in order of precedence
_NOT_BUSY = "free"


def _extract_application(source: FeatureInput) -> str:
    if source.presence is not None:
        return _CALENDAR_APPLICATION
    return source.program or UNKNOWN


def _extract_busy_state(source: FeatureInput) -> str | None:
    if source.concurrent_event_types is None:
        return None
    for event_type in (*_BUSY_EVENT_TYPES, ABSENCE_TYPE):
        if event_type in source.concurrent_event_types:
            return event_type
    return _NOT_BUSY


def _make_presence_extractor(get_field: Callable[[AppPresence], str]) -> FeatureExtractor:
    """Return an extractor that applies if the app is in the foreground and has set the field."""

    def extract_field(source: FeatureInput) -> str | None:
        if source.presence is None:
            return None
        return get_field(source.presence) or None

    return extract_field


TASK_FEATURES = (
    Feature(
        name="task.application",
        description=f"The foreground program: `{_CALENDAR_APPLICATION}`, a name that a sensor "
        f"reports, or `{UNKNOWN}`.",
        extractor=_extract_application,
        phrase=", while you are in {}",
        value_phrases=frozendict(
            {
                _CALENDAR_APPLICATION: ", while you are in the calendar",
                UNKNOWN: ", while you are elsewhere",
            }
        ),
        catch_all_values=(UNKNOWN,),
        prior_weight=0.7,
        is_descriptive=True,
        is_personal=True,
    ),
    Feature(
        name="task.task",
        description="Your task in the calendar: `viewing`, `new_event`, `edit_event`, `search`, "
        "or another screen's name.",
        extractor=_make_presence_extractor(lambda presence: presence.task),
        phrase=", while you are at “{}”",
        value_phrases=frozendict(
            {
                VIEWING_TASK: ", while you look at your days",
                "new_event": ", while you add an event",
                "edit_event": ", while you edit an event",
                "search": ", while you search",
            }
        ),
        prior_weight=0.5,
        is_descriptive=True,
    ),
    Feature(
        name="task.desire",
        description="The desire that is inferred from your latest actions in the calendar.",
        extractor=_make_presence_extractor(lambda presence: presence.desire),
        phrase=", while you want to {}",
        prior_weight=0.2,
        is_descriptive=True,
    ),
    Feature(
        name="task.event_type",
        description="The type of the event that you are editing.",
        extractor=_make_presence_extractor(lambda presence: presence.event_type),
        phrase=", while you work on an event of the kind “{}”",
        prior_weight=0.1,
    ),
    Feature(
        name="task.priority",
        description="The priority of the event that you are editing.",
        extractor=_make_presence_extractor(lambda presence: presence.priority),
        phrase=", while you work on an event of {} priority",
        values=PRIORITY_LEVELS,
        prior_weight=0.1,
    ),
    Feature(
        name="task.busy",
        description="Whether another event in progress is a meeting, a focus block or an absence.",
        extractor=_extract_busy_state,
        phrase=", while you are {}",
        value_phrases=frozendict(
            {
                MEETING_TYPE: ", while you are in a meeting",
                FOCUS_TYPE: ", during a focus block",
                ABSENCE_TYPE: ", while you are out of office",
                _NOT_BUSY: ", outside meetings and focus blocks",
            }
        ),
        values=(*_BUSY_EVENT_TYPES, ABSENCE_TYPE, _NOT_BUSY),
        groups=frozendict(occupied=_BUSY_EVENT_TYPES),
        prior_weight=0.6,
        common_values=(_NOT_BUSY,),
        is_descriptive=True,
    ),
)
