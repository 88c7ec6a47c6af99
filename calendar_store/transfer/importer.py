"""Imports iCalendar files in one transaction."""

import copy
from collections import defaultdict
from collections.abc import Iterable

from tactful.calendar_store.editing.config import EditorConfig
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.events.itip import SUPPORTED_METHODS, UNSUPPORTED_METHOD_REASONS
from tactful.calendar_store.ical.documents import (
    CalendarDocument,
    merge_duplicate_uids,
    parse_documents,
)
from tactful.calendar_store.models import Calendar, ProgressCallback
from tactful.calendar_store.storage.store import CalendarStore
from tactful.calendar_store.text import quote_text, sanitize_text
from tactful.calendar_store.transfer.input_files import InputFile
from tactful.calendar_store.transfer.item_importer import ItemImporter
from tactful.calendar_store.transfer.owner_address import (
    infer_own_address,
    list_candidate_addresses,
)
from tactful.calendar_store.transfer.report import ImportReport
from tactful.calendar_store.transfer.targets import TargetResolver, get_declared_name

_PROGRESS_INTERVAL = 500  # in items
# A message is applied after the items that it can refer to. Other documents have the rank 0.
_METHOD_RANKS = frozendict(REQUEST=1, ADD=2, CANCEL=3, REPLY=4)

type _ParsedInput = tuple[InputFile, CalendarDocument]


def import_files(
    store: CalendarStore,
    input_files: Iterable[InputFile],
    config: EditorConfig,
    *,
    calendar_name: str | None = None,
    overwrite: bool = False,
    accept_organizer: bool = False,
    on_progress: ProgressCallback | None = None,
) -> ImportReport:
    """Add the files' items, or update stored items that have the same UID.

    Local edits and later revisions are kept unless `overwrite` is true. An invitation from another
    organizer than the stored one needs `accept_organizer`. On `TactError` nothing has changed.
    """
    report = ImportReport()
    parsed_inputs: list[_ParsedInput] = []
    for input_file in input_files:
        parsed_inputs += _parse_input_file(input_file, report)
    _merge_split_series(parsed_inputs, calendar_name)
    parsed_inputs.sort(key=lambda pair: _METHOD_RANKS.get(pair[1].header.get_keyword("METHOD"), 0))
    total_count = sum(len(document.items) for _, document in parsed_inputs)
    done_count = 0
    with store.begin_transaction() as transaction:
        known_addresses = transaction.list_own_addresses(config.own_addresses)
        _identify_user(parsed_inputs, known_addresses, transaction.list_calendars(), report)
        own_addresses = (*config.own_addresses, *report.inferred_addresses)
        config = config._replace(own_addresses=own_addresses)
        resolver = TargetResolver(transaction, config)
        importer = ItemImporter(
            transaction,
            config,
            resolver,
            report,
            overwrite=overwrite,
            accept_organizer=accept_organizer,
        )
        for input_file, document in parsed_inputs:
            target = resolver.resolve_target(input_file, document, calendar_name)
            for item in document.items:
                importer.import_item(item, target)
                done_count += 1
                is_progress_due = done_count % _PROGRESS_INTERVAL == 0 or done_count == total_count
                if on_progress and is_progress_due:
                    on_progress(done_count, total_count)
            document.items.clear()  # reduces peak memory
        importer.record_overlaps()
        # The user is asked once, and not whenever the same export is imported.
        if report.added_count < report.item_count:
            report.candidate_addresses.clear()
        transaction.undo_label = f"Import into {', '.join(report.calendar_names)}"
    return report


def _identify_user(
    parsed_inputs: list[_ParsedInput],
    known_addresses: list[str],
    calendars: list[Calendar],
    report: ImportReport,
) -> None:
    """Add to `report` the user's address, or the candidates for it if none is known."""
    documents = [(input_file.label, document) for input_file, document in parsed_inputs]
    if address := infer_own_address(documents, known_addresses):
        if not any(calendar.owner and calendar.owner.address == address for calendar in calendars):
            report.inferred_addresses.append(address)
    elif not known_addresses and sum(len(document.items) for _, document in documents) > 1:
        report.candidate_addresses = list_candidate_addresses(document for _, document in documents)


def _parse_input_file(input_file: InputFile, report: ImportReport) -> list[_ParsedInput]:
    """Parse one file. An invalid member of a directory or an archive only adds a warning."""
    try:
        documents = parse_documents(input_file.data)
    except TactError as error:
        if not input_file.is_member:
            raise TactError(
                f"Cannot import {quote_text(input_file.label)}: {error}. Nothing was imported."
            ) from None
        report.warnings.append(sanitize_text(f"{input_file.label}: {error}"))
        return []
    for document in documents:
        report.warnings += [
            sanitize_text(f"{input_file.label}: {message}") for message in document.errors
        ]
    file_metadata = copy.replace(input_file, data=b"")  # releases the file's contents
    return [(file_metadata, document) for document in documents]


def _merge_split_series(parsed_inputs: list[_ParsedInput], calendar_name: str | None) -> None:
    """Merge the components of a series that is spread over several documents of one calendar."""
    documents_by_calendar: dict[str, list[CalendarDocument]] = defaultdict(list)
    for input_file, document in parsed_inputs:
        method = document.header.get_keyword("METHOD")
        if method not in SUPPORTED_METHODS and method not in UNSUPPORTED_METHOD_REASONS:
            target_name = calendar_name or get_declared_name(document) or input_file.calendar_name
            documents_by_calendar[target_name].append(document)
    for documents in documents_by_calendar.values():
        if len(documents) > 1:
            merge_duplicate_uids(documents)
