"""Creates, validates and selects calendars inside a transaction."""

import re
from collections.abc import Sequence
from datetime import timedelta

from tactful.calendar_store.calendar_names import (
    find_calendar,
    require_calendar,
    sanitize_calendar_name,
    select_default_calendar_name,
)
from tactful.calendar_store.errors import ErrorCode, TactError
from tactful.calendar_store.models import CALENDAR_COLORS, Calendar, EventDraft, ItemKind
from tactful.calendar_store.text import quote_text
lazy from tactful.calendar_store.editing.config import EditorConfig
lazy from tactful.calendar_store.storage.transaction import Transaction

MAX_DEFAULT_REMINDER = timedelta(days=28)

# Apple appends two digits of opacity.
_HEX_COLOR_PATTERN = re.compile(r"(?P<rgb>#[0-9a-f]{6})([0-9a-f]{2})?")


def get_or_create_default_calendar(
    transaction: Transaction, config: EditorConfig, kind: str = ""
) -> Calendar:
    """Return the calendar that `select_default_calendar_name` names."""
    calendars = transaction.list_calendars()
    name = select_default_calendar_name(calendars, config.default_calendar, kind)
    return find_calendar(calendars, name) or create_calendar(
        transaction, name, default_reminder=config.default_reminder
    )


def resolve_destination_name(
    calendars: Sequence[Calendar], draft: EventDraft, default_name: str
) -> str:
    """Return the exact name of the calendar that `draft` would be saved in, for a preview.

    The setting `default_name` applies if `draft` names none. Raises `TactError` as saving would.
    """
    kind = get_draft_kind(draft)
    if draft.calendar:
        name = require_calendar(calendars, draft.calendar).name
    else:
        name = select_default_calendar_name(calendars, default_name, kind)
    if calendar := find_calendar(calendars, name):
        require_writable(calendar)
        require_supported_kind(calendars, calendar, kind)
    return name


def get_draft_kind(draft: EventDraft) -> ItemKind:
    return ItemKind.TODO if draft.is_todo else ItemKind.EVENT


def require_supported_kind(calendars: Sequence[Calendar], calendar: Calendar, kind: str) -> None:
    """Raise `TactError`, which names alternatives in `calendars`, if `calendar` rejects `kind`."""
    if calendar.supports_kind(kind):
        return
    names = [
        other.name for other in calendars if other.supports_kind(kind) and not other.is_read_only
    ]
    hint = f" Use one of: {', '.join(names)}." if names else ""
    kind_name = "to-dos" if kind == ItemKind.TODO else "events"
    raise TactError(f"Calendar {quote_text(calendar.name)} accepts no {kind_name}.{hint}")


def create_calendar(
    transaction: Transaction,
    name: str,
    *,
    default_reminder: timedelta | None,
    color: str = "",
    is_read_only: bool = False,
) -> Calendar:
    """Add a calendar. If `color` is empty or invalid, the least used color is assigned."""
    calendars = transaction.list_calendars()
    valid_name = _validate_name(name, calendars)
    _validate_default_reminder(default_reminder)
    used_colors = [calendar.color for calendar in calendars]
    return transaction.add_calendar(
        name=valid_name,
        color=parse_color(color) or min(CALENDAR_COLORS.values(), key=used_colors.count),
        is_read_only=is_read_only,
        default_reminder=default_reminder,
    )


def save_calendar_settings(
    transaction: Transaction, calendar: Calendar, config: EditorConfig
) -> None:
    """Validate `calendar`, and store its fields in the calendar with the same id."""
    stored_calendar = transaction.find_calendar(calendar.id)
    if stored_calendar is None:
        raise TactError(f"Calendar {quote_text(calendar.name)} no longer exists.")
    owner = calendar.owner
    own_addresses = transaction.list_own_addresses(config.own_addresses)
    if owner and owner != stored_calendar.owner and owner.address in own_addresses:
        raise TactError(
            f"{owner.address} is one of your own addresses, from an account or the setting "
            "`addresses`. Only someone else's calendar has an owner."
        )
    if not calendar.is_read_only and transaction.has_read_only_source(calendar.id):
        raise TactError(
            f"Calendar {quote_text(calendar.name)} is read-only at its source, so changes could "
            "not be sent. To edit an event, duplicate it into another calendar.",
            code=ErrorCode.READ_ONLY,
        )
    color = parse_color(calendar.color)
    if not color:
        raise TactError(
            f"Invalid color {quote_text(calendar.color)}. "
            f"Use #rrggbb or one of: {', '.join(CALENDAR_COLORS)}."
        )
    other_calendars = [other for other in transaction.list_calendars() if other.id != calendar.id]
    name = _validate_name(calendar.name, other_calendars)
    _validate_default_reminder(calendar.default_reminder)
    transaction.update_calendar(calendar._replace(name=name, color=color))


def require_writable(calendar: Calendar) -> None:
    if calendar.is_read_only:
        message = f"Calendar {quote_text(calendar.name)} is read-only."
        raise TactError(message, code=ErrorCode.READ_ONLY)


def parse_color(text: str) -> str:
    """Return a color name or a hexadecimal color as #rrggbb, or "" if `text` is neither."""
    color_text = text.strip().lower()
    hex_match = _HEX_COLOR_PATTERN.fullmatch(color_text)
    return hex_match["rgb"] if hex_match else CALENDAR_COLORS.get(color_text, "")


def _validate_name(name: str, other_calendars: list[Calendar]) -> str:
    """Return the sanitized name. Raise `TactError` if it is empty or already in use."""
    sanitized_name = sanitize_calendar_name(name)
    if not sanitized_name:
        raise TactError("The calendar name must not be empty.")
    if find_calendar(other_calendars, name):
        raise TactError(f"A calendar named {quote_text(sanitized_name)} already exists.")
    return sanitized_name


def _validate_default_reminder(reminder: timedelta | None) -> None:
    if reminder is not None and not timedelta() <= reminder <= MAX_DEFAULT_REMINDER:
        raise TactError(
            f"The default reminder must be 0 to {MAX_DEFAULT_REMINDER.days} days before the start."
        )
