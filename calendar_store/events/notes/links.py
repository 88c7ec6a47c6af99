"""Lists every link and attachment of an event or a to-do."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
lazy from mimetypes import guess_extension
lazy from urllib.parse import unquote_to_bytes

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.component import Component, Property
from tactful.calendar_store.text import quote_text, sanitize_text
lazy from tactful.calendar_store.events.notes.boilerplate import split_notes
lazy from tactful.calendar_store.events.notes.meeting_links import (
    URL_PATTERN,
    find_call_link,
    iterate_urls,
)

_MAX_LABEL_LENGTH = 60
_MAX_FILE_NAME_BYTES = 200
_OTHER_URL_PATTERN = r"\b(?:[a-z][a-z0-9+]{1,15}://|mailto:|tel:|sip:)[^\s<>\"]*[\w#/]"
# RFC 8607 defines the first, and Outlook and Apple Calendar write the others.
_FILE_NAME_PARAMETERS = ("FILENAME", "X-FILENAME", "X-APPLE-FILENAME")


class Link(NamedTuple):
    """A URL with any scheme, or a file without a `url`. `label` can be empty."""

    label: str
    url: str
    data_url: str = ""  # the content of an embedded file (RFC 2397)

    @property
    def target_text(self) -> str:
        return self.url or ("(embedded)" if self.data_url else "(in the mail message)")

    @property
    def is_web_link(self) -> bool:
        """Whether the scheme is http or https."""
        return self.url.lower().startswith(("https://", "http://"))


def require_web_url(link: Link) -> str:
    """Return the URL to open. Another scheme would start a program that the sender chooses."""
    if not link.is_web_link:
        alternative = "Save this file" if link.data_url else "Copy this one"
        raise TactError(f"Only http and https links are opened. {alternative} instead.")
    return link.url


def require_url(link: Link) -> str:
    if not link.url:
        raise TactError("An embedded file has no link to copy. Save it instead.")
    return link.url


def decode_embedded_file(link: Link) -> tuple[str, bytes]:
    """Return a file name that is safe to create, and the content."""
    if not link.data_url:
        raise TactError("This link is not an embedded file. Open or copy it instead.")
    header, _, payload = link.data_url.partition(":")[2].partition(",")
    data = unquote_to_bytes(payload)
    if header.lower().endswith(";base64"):
        try:
            data = a2b_base64(data + b"==")  # some writers omit the padding
        except ValueError:
            raise TactError(
                f"The attachment {quote_text(link.label)} is not valid base64."
            ) from None
    # The sender chooses the name, which must not be a path or a hidden configuration file.
    file_name = re.split(r"[/\\]", sanitize_text(link.label))[-1].lstrip(".- ") or "attachment"
    file_name = file_name.encode()[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore").lstrip(".- ")
    if "." not in file_name:
        file_name += guess_extension(header.partition(";")[0]) or ""
    return file_name, data


def list_attachments(component: Component) -> list[Link]:
    return [_parse_attachment(prop) for prop in component.get_properties("ATTACH") if prop.value]


def list_links(component: Component) -> list[Link]:
    """Return each URL once. The call is first, and embedded files are last."""
    title = component.get_text("SUMMARY")
    notes = split_notes(component.get_text("DESCRIPTION"), title)
    html_notes = split_notes(component.get_text("X-ALT-DESC"), title)
    attachments = [
        link._replace(label=link.label or "Attachment") for link in list_attachments(component)
    ]
    links = (
        Link("Call", find_call_link(component)),
        Link("Web page", component.get_text("URL").strip()),
        *attachments,
        *_iterate_text_links(component.get_text("LOCATION")),
        *_iterate_text_links(f"{notes.organizer_text}\n{html_notes.organizer_text}"),
        *(
            Link(prop.get_parameter("LABEL"), prop.value.strip())
            for prop in component.get_properties("CONFERENCE")
        ),
        *_iterate_text_links(f"{notes.boilerplate}\n{html_notes.boilerplate}"),
    )
    links_by_url: dict[str, Link] = {}
    for link in links:
        # A pasted control character could run a command, and a NUL is invalid in an argument.
        if url := sanitize_text(link.url):
            links_by_url.setdefault(url, link._replace(url=url))
    return [*links_by_url.values(), *(link for link in attachments if link.data_url)]


def _parse_attachment(attachment: Property) -> Link:
    label = next(filter(None, map(attachment.get_parameter, _FILE_NAME_PARAMETERS)), "")
    value = attachment.value.strip()
    if attachment.get_parameter("ENCODING").upper() == "BASE64":
        return Link(label, "", f"data:{attachment.get_parameter('FMTTYPE')};base64,{value}")
    if value[:5].lower() == "data:":
        return Link(label, "", value)
    return Link(label, "" if value[:4].lower() == "cid:" else value)


def _iterate_text_links(text: str) -> Iterator[Link]:
    """Yield the URLs in plain `text`, each labeled with the words before it on its line."""
    for line in text.splitlines():
        label_start = 0
        for match in _compile_text_url_pattern().finditer(line):
            label = line[label_start : match.start()].strip(" \t<>|:-•(")
            label_start = match.end()
            if len(label) > _MAX_LABEL_LENGTH:
                label = f"…{label[1 - _MAX_LABEL_LENGTH :]}"
            link = Link(label, match[0])
            urls = iterate_urls(link.url) if link.is_web_link else [link.url]
            yield from (Link(label, url) for url in urls)


@cache
def _compile_text_url_pattern() -> re.Pattern[str]:
    return re.compile(f"{URL_PATTERN.pattern}|(?i:{_OTHER_URL_PATTERN})")
