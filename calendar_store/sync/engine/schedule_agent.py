"""Predicts the mail that a write causes, and sets SCHEDULE-AGENT to prevent it (RFC 6638)."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from tactful.calendar_store.ical.attendees import (
    find_user_attendee,
    get_address,
    get_participation_status,
    has_other_organizer,
)
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.status import REMINDERS_PROPERTY
from tactful.calendar_store.merge.units import (
    DISMISSAL_PROPERTIES,
    TIMESTAMP_PROPERTIES,
    index_components,
    is_equivalent,
)
from tactful.calendar_store.models import ParticipationStatus
from tactful.calendar_store.storage.versions import LocalChange
from tactful.calendar_store.sync.backends.base import SchedulingMode

_SCHEDULE_AGENT = "SCHEDULE-AGENT"
_PERSONAL_PROPERTIES = TIMESTAMP_PROPERTIES | DISMISSAL_PROPERTIES | {"VALARM", REMINDERS_PROPERTY}


@dataclass(frozen=True, slots=True, kw_only=True)
class MeetingWrite:
    """The replacement of `remote_item` by `item`. None stands for a creation or a deletion."""

    mode: SchedulingMode
    owner_addresses: Collection[str]  # those for which the server schedules
    item: Item | None
    remote_item: Item | None
    local_change: LocalChange = LocalChange.NONE

    def is_mail_unavoidable(self) -> bool:
        """Return whether the server may send mail, other than an answer that the user gave."""
        if self.mode is SchedulingMode.NEVER:
            return False
        return self.may_mail_attendees() or self._may_mail_organizer()

    def may_mail_attendees(self) -> bool:
        """Return whether the server may mail the guests, whatever SCHEDULE-AGENT is sent.

        That is the case once it schedules for an attendee: changing the attendee's SCHEDULE-AGENT
        to CLIENT sends a cancellation (section 3.2.1.2).
        """
        remote_meetings = self._list_own_meetings(self.remote_item)
        has_own_meeting = bool(remote_meetings or self._list_own_meetings(self.item))
        if self.mode is SchedulingMode.ALWAYS:
            return has_own_meeting
        if self.mode is SchedulingMode.NEVER or self._is_personal_change():
            return False
        if self.mode is SchedulingMode.UNLESS_ALARMS_ONLY:
            return has_own_meeting
        if self.mode is SchedulingMode.UNLESS_ORGANIZER_AGENT:
            return any(map(_has_server_organizer, remote_meetings))
        return any(
            _is_server_scheduled(invitee)
            for meeting in remote_meetings
            for invitee in _list_invitees(meeting)
        )

    def assign_agents(self, item: Item, *, mail_guests: bool) -> Item:
        """Return a copy of `item` with the SCHEDULE-AGENT parameters that `mail_guests` implies."""
        item = item.deep_copy()
        if self.mode is SchedulingMode.NEVER:
            return item
        if self._is_personal_change():
            self._copy_remote_participants(item)
            return item
        # CLIENT may have been pulled from an upload without `mail_guests`, and is then removed.
        set_agent = _set_server_agent if mail_guests else _set_client_agent
        is_declining = self.remote_item and _has_removed_instances(item, self.remote_item)
        has_new_reply = self._has_new_reply() or (mail_guests and is_declining)
        for component in item.components:
            if not component.get_property("ORGANIZER"):
                continue
            if not has_other_organizer(component, self.owner_addresses):
                _update_participants(component, "ATTENDEE", set_agent)
                if mail_guests or self.mode is SchedulingMode.UNLESS_ORGANIZER_AGENT:
                    _update_participants(component, "ORGANIZER", set_agent)
            elif has_new_reply:
                _update_participants(component, "ORGANIZER", _set_server_agent)
            elif not self._has_server_replies():
                # An upload or an edit must not repeat the answer to an old invitation.
                _update_participants(component, "ORGANIZER", _set_client_agent)
        return item

    def _may_mail_organizer(self) -> bool:
        is_agent_obeyed = self.mode is SchedulingMode.UNLESS_CLIENT_AGENT
        if self.remote_item is None:
            # SOGo replies to a new invitation even if it is unanswered.
            return self._is_invitation(self.item) and not (is_agent_obeyed or self._has_new_reply())
        if not self._is_invitation(self.remote_item):
            return False
        if self.item is None:
            return not is_agent_obeyed
        # Removing an occurrence declines it, and no header prevents that (section 3.2.2.3).
        is_replying = not is_agent_obeyed or self._has_server_replies() or self._has_new_reply()
        return is_replying and _has_removed_instances(self.item, self.remote_item)

    def _is_personal_change(self) -> bool:
        """Return whether only alarms change, about which the known servers mail nobody."""
        if self.item is None or self.remote_item is None:
            return False
        return is_equivalent(self.item, self.remote_item, _PERSONAL_PROPERTIES)

    def _copy_remote_participants(self, item: Item) -> None:
        remote_components = index_components(self.remote_item or item)
        for recurrence_id, component in index_components(item).items():
            for name in ("ORGANIZER", "ATTENDEE"):
                participants = remote_components[recurrence_id].get_properties(name)
                component.replace_properties(name, participants)

    def _has_new_reply(self) -> bool:
        if self.remote_item is None:
            # Otherwise the answer was imported, or given in another calendar.
            return self.local_change.is_answered
        # An override that only repeats the answer to the series is no new answer.
        remote_replies = self._collect_replies(self.remote_item)
        return bool(self.local_change) and any(
            status != remote_replies.get(recurrence_id, remote_replies.get(""))
            for recurrence_id, status in self._collect_replies(self.item).items()
        )

    def _has_server_replies(self) -> bool:
        """Return whether the server sends the user's replies to the organizer."""
        return bool(self.remote_item and _has_server_organizer(self.remote_item.main_component))

    def _is_invitation(self, item: Item | None) -> bool:
        return any(
            has_other_organizer(component, self.owner_addresses)
            and find_user_attendee(component, self.owner_addresses)
            for component in (item.components if item else [])
        )

    def _list_own_meetings(self, item: Item | None) -> list[Component]:
        return [
            component
            for component in (item.components if item else [])
            if component.get_property("ORGANIZER")
            and not has_other_organizer(component, self.owner_addresses)
            and _list_invitees(component)
        ]

    def _collect_replies(self, item: Item | None) -> dict[str, str]:
        """Return the user's PARTSTAT by recurrence id, omitting NEEDS-ACTION."""
        statuses = {}
        for recurrence_id, component in index_components(item).items() if item else ():
            attendee = find_user_attendee(component, self.owner_addresses)
            if attendee and get_participation_status(attendee) != ParticipationStatus.NEEDS_ACTION:
                statuses[recurrence_id] = get_participation_status(attendee)
        return statuses


def _list_invitees(component: Component) -> list[Property]:
    organizer_addresses = set(map(get_address, component.get_properties("ORGANIZER")))
    return [
        attendee
        for attendee in component.get_properties("ATTENDEE")
        if get_address(attendee) not in organizer_addresses
    ]


def _has_removed_instances(item: Item, remote_item: Item) -> bool:
    """Return whether `item` lacks a component of `remote_item`, or has another recurrence set."""
    components = index_components(item)
    for recurrence_id, remote_component in index_components(remote_item).items():
        component = components.get(recurrence_id)
        if component is None or _list_recurrence(component) != _list_recurrence(remote_component):
            return True
    return False


def _list_recurrence(component: Component) -> set[tuple[str, str]]:
    """Return the parts of the recurrence properties, which a server can reorder."""
    return {
        (name, part)
        for name in ("RRULE", "RDATE", "EXDATE")
        for recurrence_property in component.get_properties(name)
        for part in recurrence_property.value.split(";" if name == "RRULE" else ",")
    }


def _has_server_organizer(component: Component) -> bool:
    return any(map(_is_server_scheduled, component.get_properties("ORGANIZER")))


def _update_participants(
    component: Component, name: str, set_agent: Callable[[Property], Property]
) -> None:
    component.replace_properties(name, map(set_agent, component.get_properties(name)))


def _is_server_scheduled(participant: Property) -> bool:
    return participant.get_parameter(_SCHEDULE_AGENT).upper() in ("", "SERVER")


def _set_client_agent(participant: Property) -> Property:
    if _is_server_scheduled(participant):
        return participant.replace_parameters(SCHEDULE_AGENT="CLIENT")
    return participant


def _set_server_agent(participant: Property) -> Property:
    if participant.get_parameter(_SCHEDULE_AGENT).upper() == "CLIENT":
        return participant.replace_parameters(SCHEDULE_AGENT=None)
    return participant
