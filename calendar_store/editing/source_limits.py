"""Refuses an edit that the source of its calendar cannot express."""

from collections.abc import Callable, Sequence

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.models import CONFERENCE_REQUEST_PROPERTY, ItemKind
from tactful.calendar_store.storage.transaction import Transaction
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.providers.base import UnsupportedChangeError
lazy from tactful.calendar_store.providers.google.limits import check_change as check_google_change
lazy from tactful.calendar_store.providers.google.limits import check_move as check_google_move
lazy from tactful.calendar_store.providers.microsoft import limits as microsoft_limits

# Takes the new item, the item that it replaces and the account's addresses.
type ChangeCheck = Callable[[Item, Item | None, Sequence[str]], None]


def check_source_limits(
    transaction: Transaction, calendar_id: int, item: Item, old_item: Item | None
) -> None:
    """Raise `TactError` if the calendar's source cannot replace `old_item` by `item`."""
    row = transaction.connection.execute(
        "SELECT kind FROM source JOIN link ON source_id = source.id WHERE calendar_id = ?",
        (calendar_id,),
    ).fetchone()
    check_change = _find_check(row[0]) if row else None
    is_call_requested = _has_call_request(item) and not _has_call_request(old_item)
    if is_call_requested and (check_change is None or item.kind != ItemKind.EVENT):
        raise TactError("A call link can be added only to an event at Google or Microsoft.")
    if check_change is None:
        return
    try:
        check_change(item, old_item, transaction.list_account_addresses(calendar_id))
    except UnsupportedChangeError as error:
        raise TactError(f"Cannot save {quote_text(item.title)}. {error}") from None


def check_move_limits(
    transaction: Transaction, calendar_id: int, destination_id: int, item: Item
) -> None:
    """Raise `TactError` if the source of `calendar_id` has `item`, and cannot move it."""
    rows = transaction.connection.execute(
        """SELECT kind, source.id IN (SELECT source_id FROM link WHERE calendar_id = ?)
        FROM source JOIN link ON source_id = source.id JOIN agreed ON link_id = link.id
        WHERE calendar_id = ? AND uid = ?""",
        (destination_id, calendar_id, item.uid),
    )
    for kind, is_same_account in rows:
        try:
            if kind == "google" and is_same_account:
                check_google_move(item)
            elif kind == "microsoft":
                microsoft_limits.check_move(item, is_same_account=bool(is_same_account))
        except UnsupportedChangeError as error:
            raise TactError(f"Cannot move {quote_text(item.title)}. {error}") from None


def _has_call_request(item: Item | None) -> bool:
    components = item.components if item else []
    return any(part.get_property(CONFERENCE_REQUEST_PROPERTY) for part in components)


def _find_check(source_kind: str) -> ChangeCheck | None:
    """A function and not a table, so that only the provider in use is imported."""
    match source_kind:
        case "google":
            return check_google_change
        case "microsoft":
            return microsoft_limits.check_change
        case _:
            return None
