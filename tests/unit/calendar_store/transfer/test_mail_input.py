"""Importing a whole mail message."""

import io
from email.message import EmailMessage

import pytest

from support.calendars import make_event, make_ics
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.documents import parse_documents
from tactful.calendar_store.transfer.input_files import read_input_stream

MBOX_SEPARATOR = b"From ada@example.org Mon Jan  4 08:00:00 2027\n"


def make_calendar_text(title):
    return make_ics(make_event("DTSTART:20270301T100000Z", title=title)).decode()


def make_mail(title=None, **content_options):
    mail = EmailMessage()
    mail["Received"] = "from a.example.org " + "by b.example.org " * 9
    mail["From"] = "ada@example.org"
    mail.set_content("From the organizer.")
    if title:
        mail.add_alternative(make_calendar_text(title), subtype="calendar", **content_options)
    return mail


def read_titles(data):
    return [
        item.title
        for input_file in read_input_stream(io.BytesIO(data), "standard input")
        for document in parse_documents(input_file.data)
        for item in document.items
    ]


@pytest.mark.parametrize(
    ("title", "charset", "encoding"),
    [
        ("Café = 5 €", "utf-8", "quoted-printable"),
        ("Café", "iso-8859-1", "8bit"),
        ("Встреча", "koi8-r", "base64"),
        ("会議", "iso-2022-jp", "7bit"),
    ],
)
def test_mail_is_decoded_with_its_charset(title, charset, encoding):
    data = make_mail(title, charset=charset, cte=encoding).as_bytes()
    assert read_titles(MBOX_SEPARATOR + data) == [title]


def test_mail_yields_repeated_calendar_once():
    mail = make_mail("Review")
    attachment = make_calendar_text("Review").encode()
    mail.add_attachment(attachment, "application", "ics", filename="invite.ics")
    assert read_titles(mail.as_bytes()) == ["Review"]


def test_mail_yields_calendars_of_forwarded_messages_and_generic_attachments():
    mail = make_mail()
    mail.add_attachment(make_mail("A"))
    mail.add_attachment(make_mail("B").as_bytes(), "application", "octet-stream", filename="b.eml")
    mail.add_attachment(make_calendar_text("C").encode(), "application", "octet-stream")
    assert read_titles(mail.as_bytes()) == ["A", "B", "C"]


def test_mbox_yields_calendar_of_each_message():
    data = b"\n".join(MBOX_SEPARATOR + make_mail(title).as_bytes() for title in "AB")
    assert read_titles(data) == ["A", "B"]


@pytest.mark.parametrize(
    ("subtype", "expected_reason"),
    [("ms-tnef", "TNEF"), ("pkcs7-mime", "encrypted"), ("pdf", "has no calendar part")],
)
def test_mail_without_calendar_is_rejected_with_reason(subtype, expected_reason):
    mail = make_mail()
    mail.add_attachment(b"data", "application", subtype)
    with pytest.raises(TactError, match=expected_reason):
        read_titles(mail.as_bytes())


def test_mail_with_unknown_charset_is_rejected():
    data = make_mail("Café", cte="base64").as_bytes().replace(b'"utf-8"', b'"x-unknown"')
    with pytest.raises(TactError, match="charset 'x-unknown'"):
        read_titles(data)


def test_mail_with_padded_lines_keeps_only_spaces_of_title():
    text = make_calendar_text("Design \n review of qu\n arter").replace("\r\n", "  \r\n")
    data = b"From: ada@example.org\r\nContent-Type: text/calendar\r\n\r\n" + text.encode()
    assert read_titles(data) == ["Design review of quarter"]
