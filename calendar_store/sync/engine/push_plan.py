"""Decides, for one unsent change, what to write or why nothing may be written."""

import shlex
from copy import replace
from dataclasses import dataclass
from uuid import uuid4

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.models import ItemKind
from tactful.calendar_store.providers.base import UNMAPPED_ATTACHMENTS, list_unmapped_content
from tactful.calendar_store.providers.creation_marker import set_creation_id
from tactful.calendar_store.storage.versions import ItemVersion, LocalChange, find_version
from tactful.calendar_store.sync.backends.base import (
    RequestRejectedError,
    ResourceLocation,
    ResourceVersion,
    SchedulingMode,
    make_move_error,
)
from tactful.calendar_store.sync.engine.pull_plan import ORPHANED_HREF
from tactful.calendar_store.sync.engine.results import SyncAction
from tactful.calendar_store.sync.engine.run_context import RunContext
from tactful.calendar_store.sync.engine.schedule_agent import MeetingWrite
from tactful.calendar_store.sync.item_state import BaseVersion, PendingWrite
from tactful.calendar_store.sync.links import CalendarLink
from tactful.calendar_store.sync.merge_decision import is_dismissal_only
from tactful.calendar_store.text import quote_text


class UnsentItemError(TactError):
    """The change to `item` was not sent, because of `reason`."""

    def __init__(self, item: Item, reason: str) -> None:
        super().__init__(f"{quote_text(item.title)} was not sent. {reason}")


@dataclass(frozen=True, slots=True, kw_only=True)
class PlannedWrite:
    """One conditional write."""

    action: SyncAction
    item: Item  # the item to send or, for a deletion, the remote item
    target: ResourceVersion  # the version to replace or, for a creation, the proposed href
    header: str = ""
    local_digest: str = ""
    should_reply: bool = False  # the deletion of an invitation declines it
    is_move: bool = False  # the deletion completes a move
    copy: ResourceLocation | None = None  # of a moved item, if the same source has it

    def to_pending_write(self) -> PendingWrite:
        text = "" if self.action is SyncAction.DELETE_REMOTE else self.item.text
        return PendingWrite(
            uid=self.item.uid, href=self.target.href, text=text, zone_text=self.item.zone_text
        )


class WritePlanner:
    """Plans the writes to the collection of `link`."""

    def __init__(self, context: RunContext, link: CalendarLink) -> None:
        self._context = context
        self._collection = link.collection
        self._item_state = context.repository.get_item_state(link)
        links = context.repository.links.list_links(context.source.id)
        self._other_links = [other_link for other_link in links if other_link.id != link.id]
        self._skipped_hrefs = {
            resource.href for resource in self._item_state.list_skipped_resources()
        }

    def plan_write(self, uid: str) -> PlannedWrite | None:
        """Return the write for `uid`, or None if none is due. Can raise `UnsentItemError`."""
        local_version = self._item_state.find_local_version(uid)
        base_version = self._item_state.find_base_version(uid)
        any_version = local_version or base_version
        if any_version is None or (base_version and base_version.conflict_keys):
            return None
        if base_version and base_version.href == ORPHANED_HREF:
            return None  # The next pull decides whether it has moved to another source.
        item = any_version.parse_item()
        try:
            if local_version:
                return self._plan_upload(item, local_version, base_version)
            return self._plan_deletion(item, base_version) if base_version else None
        except RequestRejectedError as error:
            raise UnsentItemError(item, str(error)) from None

    def _plan_deletion(self, item: Item, base_version: BaseVersion) -> PlannedWrite:
        self._check_writable(item, base_version)
        mail_guests = self._context.source.may_mail_guests(item.uid)
        if not mail_guests:
            self._check_mail(item, self._make_meeting_write(None, item))
        moved_calendar_id = self._item_state.find_moved_calendar_id(item.uid)
        copy = self._find_copy(item.uid)
        return PlannedWrite(
            action=SyncAction.DELETE_REMOTE,
            item=item,
            target=ResourceVersion(href=base_version.href, etag=base_version.etag),
            should_reply=mail_guests and moved_calendar_id is None,
            is_move=copy is not None or self._may_lose_content(item, moved_calendar_id),
            copy=copy,
        )

    def _may_lose_content(self, item: Item, moved_calendar_id: int | None) -> bool:
        """An imported copy of an invitation has the same UID, but is not the moved item."""
        if moved_calendar_id is None:
            return False
        version = find_version(self._context.repository.connection, moved_calendar_id, item.uid)
        return item.kind == ItemKind.TODO or bool(
            version and list_unmapped_content(version.parse_item())
        )

    def _find_copy(self, uid: str) -> ResourceLocation | None:
        for link in self._other_links:
            item_state = self._context.repository.get_item_state(link)
            base_version = item_state.find_base_version(uid)
            if base_version and item_state.find_local_version(uid):
                return ResourceLocation(link.collection.href, base_version.href)
        return None

    def _plan_upload(
        self, item: Item, local_version: ItemVersion, base_version: BaseVersion | None
    ) -> PlannedWrite | None:
        remote_item = base_version.parse_item() if base_version else None
        meeting_write = self._make_meeting_write(item, remote_item, local_version.local_change)
        is_dismissal = remote_item is not None and is_dismissal_only(item, remote_item)
        if base_version and is_dismissal and not self._can_send_dismissal(meeting_write):
            self._item_state.save_base_version(replace(base_version, digest=local_version.digest))
            return None
        self._check_writable(item, base_version)
        mail_guests = self._context.source.may_mail_guests(item.uid)
        if not mail_guests:
            self._check_mail(item, meeting_write)
        sent_item = meeting_write.assign_agents(item, mail_guests=mail_guests)
        if base_version is None:
            self._check_creation(item, meeting_write)
            return self._plan_creation(sent_item, local_version.digest)
        return PlannedWrite(
            action=SyncAction.UPDATE_REMOTE,
            item=sent_item,
            target=ResourceVersion(
                href=base_version.href, etag=base_version.etag, item=remote_item
            ),
            header=base_version.header,
            local_digest=local_version.digest,
        )

    def _plan_creation(self, item: Item, local_digest: str) -> PlannedWrite:
        """Modifies `item`. If it then differs from the local version, an update follows."""
        # The href is random, because a UID can contain anything and must never become a path.
        creation_id = str(uuid4())
        is_todo = item.kind == ItemKind.TODO
        if (
            self._context.capabilities.default_api_url
            and item.master
            and (item.overrides or is_todo)
        ):
            # The overrides follow as an update, so that an interruption cannot lose them.
            item.components = [item.main_component]
            if is_todo:
                set_creation_id(item.main_component, creation_id)
            local_digest = compute_digest(item.text, item.zone_text)
        return PlannedWrite(
            action=SyncAction.ADD_REMOTE,
            item=item,
            target=ResourceVersion(href=f"{creation_id}.ics", etag=""),
            local_digest=local_digest,
        )

    def _make_meeting_write(
        self,
        item: Item | None,
        remote_item: Item | None,
        local_change: LocalChange = LocalChange.NONE,
    ) -> MeetingWrite:
        """The server is queried only if one of the items is a meeting."""
        is_meeting = _has_organizer(item) or _has_organizer(remote_item)
        backend = self._context.backend
        href = self._collection.href
        return MeetingWrite(
            mode=backend.get_scheduling_mode(href) if is_meeting else SchedulingMode.NEVER,
            owner_addresses=backend.list_owner_addresses(href) if is_meeting else (),
            item=item,
            remote_item=remote_item,
            local_change=local_change,
        )

    def _can_send_dismissal(self, meeting_write: MeetingWrite) -> bool:
        """A dismissed reminder is never worth a mail or an error, even with `mail_guests`."""
        if meeting_write.mode is SchedulingMode.NEVER and _has_organizer(meeting_write.item):
            return False  # A hook, or the server behind a vdir, may mail about any change.
        return not self._collection.is_read_only and not meeting_write.is_mail_unavoidable()

    def _check_writable(self, item: Item, base_version: BaseVersion | None) -> None:
        if self._collection.is_read_only:
            raise UnsentItemError(item, "The calendar is read-only at its source.")
        if base_version and base_version.href in self._skipped_hrefs:
            raise UnsentItemError(
                item, "The remote version cannot be read, and would be overwritten."
            )

    def _check_mail(self, item: Item, meeting_write: MeetingWrite) -> None:
        if meeting_write.is_mail_unavoidable():
            recipients = "guests" if meeting_write.may_mail_attendees() else "organizer"
            verb = "might" if meeting_write.mode is SchedulingMode.ALWAYS else "would"
            source_name = shlex.quote(self._context.source.name)
            raise UnsentItemError(
                item,
                f"The server {verb} mail its {recipients}. To allow that once, run "
                f"`tact sync {source_name} --mail-guests`.",
            )

    def _check_creation(self, item: Item, meeting_write: MeetingWrite) -> None:
        if not self._collection.supports_kind(item.kind):
            kind_name = "to-dos" if item.kind == ItemKind.TODO else "events"
            raise UnsentItemError(
                item, f"The calendar accepts no {kind_name}. Move it to another calendar."
            )
        moved_version = self._item_state.find_moved_base_version(item.uid)
        if moved_version:
            original_item = moved_version.parse_item()
            # The source can have gained them since the editor accepted the move.
            if UNMAPPED_ATTACHMENTS in list_unmapped_content(original_item):
                raise UnsentItemError(item, str(make_move_error(UNMAPPED_ATTACHMENTS)))
            deletion = replace(meeting_write, item=None, remote_item=original_item)
            if deletion.may_mail_attendees():
                raise UnsentItemError(
                    item,
                    "The server did not move it, and deleting the original would cancel the "
                    "meeting. Move it back to its calendar.",
                )


def _has_organizer(item: Item | None) -> bool:
    return item is not None and any(
        component.get_property("ORGANIZER") for component in item.components
    )
