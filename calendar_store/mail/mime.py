"""Wraps an iTIP message in a mail (RFC 6047, section 2)."""

import re
from datetime import date, datetime, timedelta
from email.charset import QP, Charset
from email.header import Header
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart
from email.utils import format_datetime, make_msgid

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.html_text import convert_html_to_text
from tactful.calendar_store.ical.attendees import get_participation_status
from tactful.calendar_store.ical.component import Component
from tactful.calendar_store.ical.item import Item
from tactful.calendar_store.ical.times import parse_span
from tactful.calendar_store.mail.messages import ItipMessage, MessageKind
from tactful.calendar_store.models import ParticipationStatus
from tactful.calendar_store.phrases.formatter import format_recurrence
from tactful.calendar_store.text import UNTITLED, quote_text, sanitize_lines, sanitize_text

# Narrower than RFC 5322: with "|" or "/", sendmail would deliver to a program or a file.
_ADDRESS_PATTERN = re.compile(r"[\w'+][\w.'+=&#~$%-]*@[\w-]+(?:\.[\w-]+)*", re.ASCII)
_MAX_SUBJECT_TITLE_LENGTH = 200
_SUBJECT_PREFIXES = frozendict(
    {
        MessageKind.INVITATION: "Invitation",
        MessageKind.UPDATE: "Updated invitation",
        MessageKind.CANCELLATION: "Cancelled",
    }
)
_REPLY_PREFIXES = frozendict[str, str](
    {
        ParticipationStatus.ACCEPTED: "Accepted",
        ParticipationStatus.TENTATIVE: "Tentative",
        ParticipationStatus.DECLINED: "Declined",
    }
)


def build_mail(message: ItipMessage, now: datetime) -> bytes:
    """Return the mail in 7-bit ASCII with LF line ends, as sendmail reads it."""
    if not message.sender:
        raise TactError("Your own address is unknown. Add it to the setting 'addresses'.")
    sender = _encode_address(message.sender)
    title = sanitize_text(message.item.title)[:_MAX_SUBJECT_TITLE_LENGTH] or UNTITLED
    subject = f"{get_subject_prefix(message)}: {title}"
    # The default policy would decode a title that resembles an encoded word (RFC 2047).
    subject_charset = "us-ascii" if subject.isascii() and "=?" not in subject else "utf-8"
    mail = MIMEMultipart("alternative")
    mail["From"] = sender
    mail["To"] = ", ".join(map(_encode_address, message.recipients))
    mail["Subject"] = Header(subject, subject_charset, header_name="Subject").encode()
    mail["Date"] = format_datetime(now)
    mail["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2])
    text_charset = Charset("utf-8")
    text_charset.body_encoding = QP
    mail.attach(_make_part("plain", _format_body(message, subject).encode(), text_charset))
    # Base64 preserves the CRLF line ends of iCalendar.
    calendar_part = _make_part("calendar", message.to_ics(), Charset("utf-8"))
    calendar_part.set_param("method", message.method.value, requote=False)
    mail.attach(calendar_part)
    return mail.as_bytes()


def _make_part(subtype: str, data: bytes, charset: Charset) -> Message:
    part = MIMENonMultipart("text", subtype)
    part.set_payload(data.decode(), charset)
    return part


def _encode_address(address: str) -> str:
    """Return `address` with its domain in IDNA form. Display names are never sent."""
    local_part, _, domain = address.rpartition("@")
    try:
        encoded_address = f"{local_part}@{domain.encode('idna').decode()}"
    except UnicodeError:
        encoded_address = ""
    if not _ADDRESS_PATTERN.fullmatch(encoded_address) or "=?" in encoded_address:
        raise TactError(f"Cannot send mail to or from the address {quote_text(address)}.")
    return encoded_address


def get_subject_prefix(message: ItipMessage) -> str:
    if message.kind is not MessageKind.REPLY:
        return _SUBJECT_PREFIXES[message.kind]
    (attendee,) = message.item.main_component.get_properties("ATTENDEE")
    return _REPLY_PREFIXES.get(get_participation_status(attendee), "Answer withdrawn")


def _format_body(message: ItipMessage, subject: str) -> str:
    """Return the alternative for a mail program that does not read iCalendar."""
    item = message.item
    component = item.main_component
    dated_components = [component] if item.master else item.components
    fields = [("When", _format_schedule(part, item)) for part in dated_components]
    fields += [("Where", component.get_text("LOCATION")), ("Link", component.get_text("URL"))]
    field_lines = [f"{label}: {sanitize_text(value)}" for label, value in fields if value]
    notes = sanitize_lines(convert_html_to_text(component.get_text("DESCRIPTION")))
    return "\n\n".join(filter(None, [subject, "\n".join(field_lines), notes])) + "\n"


def _format_schedule(component: Component, item: Item) -> str:
    span = parse_span(component, item.zones)
    if span is None:
        return ""
    rrule = component.get_text("RRULE")
    span_text = _format_span(span.start, span.duration.add_to(span.start))
    return f"{span_text}, {format_recurrence(rrule, span.start)}" if rrule else span_text


def _format_span(start: date, end: date) -> str:
    if not isinstance(start, datetime) or not isinstance(end, datetime):
        last_day = end - timedelta(days=1)
        return f"{start:%a %F}" + (f" to {last_day:%a %F}" if last_day > start else "")
    end = end.astimezone(start.tzinfo) if start.tzinfo else end
    end_text = f"{end:%H:%M}" if end.date() == start.date() else f"{end:%a %F %H:%M}"
    zone_text = f" (UTC{start:%:z})" if start.tzinfo else ""
    return f"{start:%a %F %H:%M} to {end_text}{zone_text}"
