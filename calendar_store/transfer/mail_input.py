"""Extracts the iCalendar objects from a mail message (iMIP, RFC 6047)."""

import email
import re
from collections.abc import Iterator
from email.message import Message

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text

_CALENDAR_TYPES = frozenset(
    {"text/calendar", "text/x-vcalendar", "application/ics", "application/x-ics"}
)
_TNEF_TYPES = frozenset({"application/ms-tnef", "application/vnd.ms-tnef"})
_ENCRYPTED_TYPES = frozenset(
    {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
)
_CALENDAR_START_PATTERN = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN:VCALENDAR", re.IGNORECASE)
# An mbox separator follows a blank line, has a sender and a date, and precedes a header field.
_MBOX_SEPARATOR_PATTERN = re.compile(rb"(?<=\n)\r?\n(?=From \S+ +\w{3} \w{3} .*\n[\w-]+:)")
_FOLD_PATTERN = re.compile(rb"\r?\n[ \t]")
_PADDING_PATTERN = re.compile(rb"BEGIN:VCALENDAR([ \t]+)\r?\n", re.IGNORECASE)
# A space before a fold can be a part of the value.
_TRAILING_SPACE_PATTERN = re.compile(rb"(?<![ \t\n])[ \t]++(?=\r?\n(?![ \t]))")
_MAX_FORWARD_DEPTH = 10
# Mail programs use these labels for a superset, as the WHATWG Encoding Standard describes.
_CHARSET_SUPERSETS = frozendict(
    {"iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "ks_c_5601-1987": "cp949"}
)


def extract_calendars(data: bytes) -> list[bytes]:
    """Return each distinct iCalendar object of a message or an mbox, in UTF-8.

    The message of a `TactError` is a lowercase clause, which the caller prefixes with a file name.
    """
    try:
        parts = [
            part
            for message_data in _MBOX_SEPARATOR_PATTERN.split(data)
            for part in _iterate_parts(message_data, _MAX_FORWARD_DEPTH)
        ]
    except RecursionError:
        raise TactError("the mail message has too many nested parts") from None
    calendars_by_content: dict[bytes, bytes] = {}
    for calendar_data in map(_decode_calendar, filter(_is_calendar_part, parts)):
        # Google sends one object both inline and as an attachment, with different line ends.
        content = b"".join(_FOLD_PATTERN.sub(b"", calendar_data).split())
        calendars_by_content.setdefault(content, calendar_data)
    if not calendars_by_content:
        raise TactError(_explain_missing_calendar(parts))
    return list(calendars_by_content.values())


def _iterate_parts(data: bytes, remaining_depth: int) -> Iterator[Message]:
    """Yield every MIME part, including those of a forwarded message that is attached as a file."""
    for part in email.message_from_bytes(data.lstrip()).walk():
        yield part
        if remaining_depth and _get_file_name(part).endswith(".eml") and not part.is_multipart():
            yield from _iterate_parts(_get_payload(part), remaining_depth - 1)


def _is_calendar_part(part: Message) -> bool:
    """A part of a generic type is recognized by its content, not by its file name (2.6)."""
    payload = _get_payload(part)
    if part.get_content_type() in _CALENDAR_TYPES:
        return bool(payload.strip())
    return _CALENDAR_START_PATTERN.match(payload) is not None


def _decode_calendar(part: Message) -> bytes:
    """Data without a specific charset is left to the iCalendar parser, which expects UTF-8."""
    payload = _get_payload(part)
    charset = part.get_content_charset("utf-8")
    is_ascii_compatible = not charset.startswith(("utf-16", "utf-32"))
    if is_ascii_compatible:
        payload = _strip_line_padding(payload)
    if charset in ("utf-8", "utf8", "us-ascii"):
        return payload
    # A line may be folded inside a multibyte character.
    if is_ascii_compatible:
        payload = _FOLD_PATTERN.sub(b"", payload)
    try:
        return payload.decode(_CHARSET_SUPERSETS.get(charset, charset)).encode()
    except (LookupError, ValueError) as error:
        if payload.isascii() and isinstance(error, LookupError):
            return payload
        raise TactError(
            f"the calendar part cannot be decoded with its charset {quote_text(charset)}"
        ) from None


def _strip_line_padding(payload: bytes) -> bytes:
    """Remove the spaces that a mail gateway appends. The first line shows those before a fold."""
    if match := _PADDING_PATTERN.search(payload):
        payload = b"\r\n".join(line.removesuffix(match[1]) for line in payload.splitlines())
    return _TRAILING_SPACE_PATTERN.sub(b"", payload)


def _get_payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _get_file_name(part: Message) -> str:
    return part.get_filename("").lower()


def _explain_missing_calendar(parts: list[Message]) -> str:
    content_types = {part.get_content_type() for part in parts}
    if content_types & _TNEF_TYPES or "winmail.dat" in map(_get_file_name, parts):
        return (
            "the mail message is in Outlook's TNEF format (winmail.dat), which is not supported; "
            "ask the sender to forward the invitation as iCalendar"
        )
    if content_types & _ENCRYPTED_TYPES:
        return "the mail message is encrypted; decrypt it in your mail program first"
    return "the mail message has no calendar part"
