"""Adds each imported item or merges it into a stored one, and reports the outcome."""

from collections.abc import Sequence

from tactful.calendar_store.editing.config import EditorConfig
from tactful.calendar_store.editing.update_detector import UpdateDetector
from tactful.calendar_store.errors import InvalidItemError
from tactful.calendar_store.events.itip import (
    SUPPORTED_METHODS,
    UNSUPPORTED_METHOD_REASONS,
    ItipMethod,
    add_user_attendee,
)
from tactful.calendar_store.ical.documents import CalendarDocument
from tactful.calendar_store.ical.item import Item, compute_digest
from tactful.calendar_store.ical.quoted_printable import find_undecoded_property
from tactful.calendar_store.models import Calendar
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.storage.versions import (
    ItemSummary,
    ItemVersion,
    LocalChange,
    encode_base,
)
from tactful.calendar_store.text import quote_text, sanitize_text
from tactful.calendar_store.transfer.organizer_changes import find_organizer_change
from tactful.calendar_store.transfer.report import EditSummary, ImportReport
from tactful.calendar_store.transfer.targets import ImportTarget, TargetResolver
lazy from tactful.calendar_store.merge.incoming import IncomingMerge, LocalState, merge_incoming
lazy from tactful.calendar_store.merge.revisions import RevisionOrder, prepare_cancellation
lazy from tactful.calendar_store.merge.units import (
    TIMESTAMP_PROPERTIES,
    MergeKey,
    get_unit_label,
    is_equivalent,
)

_ANSWER_LABEL = "answer"


class ItemImporter:
    """Imports items in one transaction, and records the outcomes in `report`."""

    def __init__(
        self,
        transaction: Transaction,
        config: EditorConfig,
        resolver: TargetResolver,
        report: ImportReport,
        *,
        overwrite: bool,
        accept_organizer: bool,
    ) -> None:
        self._transaction = transaction
        self._resolver = resolver
        self._report = report
        self._overwrite = overwrite
        self._accept_organizer = accept_organizer
        self._own_addresses = transaction.list_own_addresses(config.own_addresses)
        self._update_detector = UpdateDetector(transaction, config.own_addresses)
        self._deleted_imports = set() if overwrite else transaction.list_deleted_imports()

    def import_item(self, item: Item, target: ImportTarget) -> None:
        """Import `item`. If it is invalid, skip it and add a warning to the report."""
        try:
            warnings = self._route_item(item, target)
        except InvalidItemError as error:
            warnings = [f"skipped: {error}"]
        for warning in warnings:
            message = f"{target.input_file.label}: {quote_text(_get_title(item))}: {warning}"
            self._report.warnings.append(sanitize_text(message))

    def record_overlaps(self) -> None:
        """Call this once, after the last item."""
        self._update_detector.record_overlaps()

    def _route_item(self, item: Item, target: ImportTarget) -> list[str]:
        """Add, merge or skip `item`. Return warnings."""
        method = _get_itip_method(item, target.document)
        if method is ItipMethod.CANCEL:
            prepare_cancellation(item, self._transaction.now)
        is_invitation = method is not None or (target.is_single_item and _has_organizer(item))
        summary = self._resolver.find_summary(item.uid, target, is_invitation=is_invitation)
        if summary is None:
            return self._add_item(item, target, method)

        calendar = self._resolver.get_calendar(summary.calendar_id)
        self._record_calendar(calendar)
        # A digest ignores METHOD and DTSTAMP, which give a message its meaning.
        if method is None and self._is_unchanged(summary, item):
            self._report.unchanged_count += 1
            return []
        version = self._transaction.find_version(calendar.id, item.uid)
        assert version
        stored_item = version.parse_item()
        if calendar.is_read_only:
            self._report.unchanged_count += 1
            return [_describe_read_only_match(calendar, stored_item, item)]
        needs_consent = (is_invitation or target.is_single_item) and not self._accept_organizer
        if needs_consent and (change := find_organizer_change(version, stored_item, item, method)):
            self._report.organizer_changes.append(change)
            return []
        self._add_list_recipient(item, target, calendar, method)
        merge = merge_incoming(
            _build_local_state(version, stored_item),
            item,
            method,
            self._own_addresses,
            overwrite=self._overwrite,
        )
        return self._save_merge(calendar, version, stored_item, merge, method)

    def _add_list_recipient(
        self, item: Item, target: ImportTarget, calendar: Calendar, method: ItipMethod | None
    ) -> str:
        """Apply `add_user_attendee` to each received revision, so that a merge keeps the answer."""
        is_request = method in (ItipMethod.REQUEST, ItipMethod.ADD) and target.is_single_item
        if not is_request or calendar.owner:
            return ""
        return add_user_attendee(item, self._own_addresses)

    def _is_unchanged(self, summary: ItemSummary, item: Item) -> bool:
        digest = compute_digest(item.text, item.zone_text)
        is_last_import = digest == summary.imported_digest and not summary.local_change
        return digest == summary.digest or (is_last_import and not self._overwrite)

    def _add_item(self, item: Item, target: ImportTarget, method: ItipMethod | None) -> list[str]:
        if method in (ItipMethod.REPLY, ItipMethod.ADD):
            raise InvalidItemError("the message refers to an event that is not in your calendars")
        calendar = self._resolver.get_or_create_calendar(target, item.kind)
        self._record_calendar(calendar)
        added_address = self._add_list_recipient(item, target, calendar, method)
        text = item.text
        digest = compute_digest(text, item.zone_text)
        # Importing one event on its own is a request to restore it.
        if (calendar.id, item.uid, digest) in self._deleted_imports and not target.is_single_item:
            self._report.kept_count += 1
            self._report.kept_edits.append(EditSummary(_get_title(item), ("deleted",)))
            return []
        warnings = self._transaction.save_item(calendar.id, item, None, imported_digest=digest)
        self._resolver.record_import(
            ItemSummary(calendar.id, item.uid, digest, LocalChange.NONE, digest)
        )
        if method or not self._resolver.is_first_import(calendar.id):
            self._update_detector.compare_versions(calendar, None, item)
        self._report.added_count += 1
        if added_address:
            warnings.append(f"none of your addresses is a guest, so {added_address} was added")
        if name := find_undecoded_property(text):
            warnings.append(f"{name} is left as QUOTED-PRINTABLE: it is invalid in its CHARSET")
        return warnings

    def _save_merge(
        self,
        calendar: Calendar,
        version: ItemVersion,
        stored_item: Item,
        merge: IncomingMerge,
        method: ItipMethod | None,
    ) -> list[str]:
        item = merge.item
        digest = compute_digest(item.text, item.zone_text)
        imported_digest = version.imported_digest
        base_text = None
        if merge.base_item:
            imported_digest = compute_digest(merge.base_item.text, merge.base_item.zone_text)
            base_text = encode_base(merge.base_item.text, merge.base_item.zone_text)
        is_base = item is merge.base_item
        # A merge reorders lines, and a sender restamps a message, without changing the content.
        is_changed = digest != version.digest and not (
            (method or not is_base) and is_equivalent(item, stored_item, TIMESTAMP_PROPERTIES)
        )
        warnings: list[str] = []
        # A repeated answer still records the DTSTAMP of its reply.
        if is_changed or (method is ItipMethod.REPLY and digest != version.digest):
            local_change = LocalChange.NONE if is_base else version.local_change
            warnings = self._transaction.save_item(
                calendar.id,
                item,
                version,
                local_change=local_change,
                imported_digest=imported_digest,
                base_text="" if is_base else base_text,
            )
            self._resolver.record_import(
                ItemSummary(calendar.id, item.uid, digest, local_change, imported_digest)
            )
            self._update_detector.compare_versions(calendar, stored_item, item)
        elif base_text:
            self._transaction.update_base(calendar.id, item.uid, imported_digest, base_text)
        self._record_merge(merge, is_changed=is_changed, is_message=method is not None)
        return warnings

    def _record_merge(self, merge: IncomingMerge, *, is_changed: bool, is_message: bool) -> None:
        report = self._report
        title = _get_title(merge.item)
        # A message that is sent again is not expected to contain the user's answer or alarms.
        has_kept_edits = bool(merge.kept_keys) and (
            is_changed or not is_message or merge.has_conflicts
        )
        if is_changed:
            report.updated_count += 1
        elif has_kept_edits:
            report.kept_count += 1
        else:
            report.unchanged_count += 1
        if has_kept_edits:
            summary = self._summarize_edits(title, merge.kept_keys)
            if not (is_message and is_changed and summary.field_labels == (_ANSWER_LABEL,)):
                report.kept_edits.append(summary)
        if merge.replaced_keys:
            report.replaced_edits.append(self._summarize_edits(title, merge.replaced_keys))
        if merge.is_outdated:
            report.outdated_titles.append(title)

    def _summarize_edits(self, title: str, keys: Sequence[MergeKey]) -> EditSummary:
        labels = [
            _ANSWER_LABEL if key.discriminator in self._own_addresses else get_unit_label(key)
            for key in keys
        ]
        return EditSummary(title, tuple(dict.fromkeys(labels)))

    def _record_calendar(self, calendar: Calendar) -> None:
        if calendar.name not in self._report.calendar_names:
            self._report.calendar_names.append(calendar.name)


def _get_title(item: Item) -> str:
    return sanitize_text(item.title or item.uid)


def _has_organizer(item: Item) -> bool:
    return item.main_component.get_property("ORGANIZER") is not None


def _get_itip_method(item: Item, document: CalendarDocument) -> ItipMethod | None:
    """Return the method if `item` is an iTIP message. Raise if the method is unsupported."""
    method = document.header.get_keyword("METHOD")
    if method in UNSUPPORTED_METHOD_REASONS:
        raise InvalidItemError(UNSUPPORTED_METHOD_REASONS[method])
    # Some programs label a whole export as a REQUEST.
    is_export = method == ItipMethod.REQUEST and not _has_organizer(item)
    return ItipMethod(method) if method in SUPPORTED_METHODS and not is_export else None


def _build_local_state(version: ItemVersion, item: Item) -> LocalState:
    is_imported_version = version.digest == version.imported_digest
    return LocalState(
        item=item,
        base_item=version.parse_base(),
        is_imported=bool(version.imported_digest and (version.base_text or is_imported_version)),
        is_edited=version.local_change.is_edited,
        has_local_timestamps=version.local_change is not LocalChange.NONE,
    )


def _describe_read_only_match(calendar: Calendar, stored_item: Item, item: Item) -> str:
    message = f"it is already in the read-only calendar {quote_text(calendar.name)}"
    if RevisionOrder().is_older(stored_item.main_component, item.main_component):
        message += ", in an older version until the source of that calendar updates it"
    return f"{message}; use --calendar NAME to import a copy"
