"""The JSON of `tact invitations` and `tact outbox`."""

from collections.abc import Sequence
from datetime import date
from typing import TypedDict

from tactful.calendar_store.models import Occurrence
from tactful.calendar_store.queries.invitations import Invitation
lazy from tactful.calendar_store.mail.service import PendingMail


class OverlapJson(TypedDict):
    """An event that an invitation overlaps."""

    uid: str
    title: str
    start: date
    end: date


class InvitationJson(TypedDict):
    """An invitation. If `series` is true, the times are those of its next occurrence."""

    uid: str
    calendar: str
    title: str
    start: date
    end: date
    series: bool
    conflicts: list[OverlapJson]


def serialize_invitation(invitation: Invitation, conflicts: Sequence[Occurrence]) -> InvitationJson:
    occurrence = invitation.occurrence
    return {
        "uid": occurrence.uid,
        "calendar": occurrence.calendar,
        "title": occurrence.title,
        "start": occurrence.start,
        "end": occurrence.end,
        "series": invitation.is_series,
        "conflicts": [
            {"uid": other.uid, "title": other.title, "start": other.start, "end": other.end}
            for other in conflicts
        ],
    }


class OutboxMessageJson(TypedDict):
    """An unsent message. `route` is `mail_command`, `server`, `automatic` or `unknown`."""

    uid: str
    title: str
    kind: str
    recipients: list[str]
    route: str


def serialize_pending_mail(mail: PendingMail) -> list[OutboxMessageJson]:
    return [
        {
            "uid": mail.entry.uid,
            "title": mail.title,
            "kind": message.kind,
            "recipients": list(message.recipients),
            "route": mail.route,
        }
        for message in mail.messages
    ]
