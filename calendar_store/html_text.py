"""Converts the HTML that Google Calendar and Outlook write into descriptions to plain text."""

import re
from functools import lru_cache
from html.parser import HTMLParser
from typing import override

MAX_HTML_LENGTH = 1_000_000  # characters; the rest is not converted

_BLOCK_TAGS = frozenset(
    {"blockquote", "dd", "div", "dt", "hr", "li", "ol", "pre", "table", "tr", "ul"}
)
_PARAGRAPH_TAGS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6"})
_HIDDEN_TAGS = frozenset({"script", "style", "title"})
_INLINE_TAGS = frozenset(
    {"a", "b", "big", "body", "br", "center", "code", "em", "font", "head", "html", "html-blob"}
    | {"i", "img", "link", "meta", "o:p", "s", "small", "span", "strike", "strong", "sub", "sup"}
    | {"tbody", "td", "tfoot", "th", "thead", "u", "wbr"}
)
_KNOWN_TAGS = _BLOCK_TAGS | _PARAGRAPH_TAGS | _HIDDEN_TAGS | _INLINE_TAGS
_MAX_LIST_INDENT = 8

# An opening tag alone is not evidence: plain text has "a <b and c> d" and "Ann <a@example.org>".
_MARKUP_PATTERN = re.compile(
    rf"</(?:{'|'.join(sorted(_KNOWN_TAGS))})>|<(?:br|hr|p|li) ?/?>|<(?:a href|img src)=", re.I
)
_HTML_DOCUMENT_PATTERN = re.compile(r"\s*<(?:!doctype|html[\s>])", re.I)
_WHITESPACE_PATTERN = re.compile(r"\s+")
_BLANK_LINES_PATTERN = re.compile(r"\n{3,}")


@lru_cache(maxsize=4)  # indexing reads an item's notes for links and for search
def convert_html_to_text(text: str) -> str:
    """Return `text` without markup, each link's URL after its label. Plain text is unchanged."""
    if not _MARKUP_PATTERN.search(text):
        return text
    # In a fragment, Google mixes tags with significant newlines.
    extractor = _TextExtractor(should_keep_newlines=not _HTML_DOCUMENT_PATTERN.match(text))
    extractor.feed(text[:MAX_HTML_LENGTH])
    extractor.close()
    lines = "".join(extractor.parts).replace("\xa0", " ").split("\n")
    return _BLANK_LINES_PATTERN.sub("\n\n", "\n".join(map(str.rstrip, lines))).strip()


class _TextExtractor(HTMLParser):
    """Collects the text of a document in `parts`, none of which is empty."""

    def __init__(self, *, should_keep_newlines: bool) -> None:
        super().__init__()
        self.parts = ["\n"]
        self._should_keep_newlines = should_keep_newlines
        self._is_hidden = False
        self._is_after_list_marker = False
        self._list_counters: list[int | None] = []  # None for an unordered list
        self._link_url = ""
        self._link_start_index = 0

    @override
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._break_line(tag)
        if tag in _HIDDEN_TAGS:
            self._is_hidden = True
        elif tag == "br":
            self.parts.append("\n")
        elif tag in ("ol", "ul"):
            self._list_counters.append(0 if tag == "ol" else None)
        elif tag == "li":
            self._add_list_marker()
        elif tag == "a":
            self._close_link()
            self._link_url = (dict(attrs).get("href") or "").strip()
            self._link_start_index = len(self.parts)
        elif tag not in _KNOWN_TAGS and ("@" in tag or tag.endswith(":")):
            # An address or a URL in angle brackets.
            self.handle_data(self.get_starttag_text() or "")

    @override
    def handle_endtag(self, tag: str) -> None:
        if tag == "li":
            self._is_after_list_marker = False
        if tag in _HIDDEN_TAGS:
            self._is_hidden = False
        elif tag == "a":
            self._close_link()
        elif tag in ("td", "th"):
            self.parts.append("  ")
        elif tag in ("ol", "ul") and self._list_counters:
            self._list_counters.pop()
        self._break_line(tag)

    @override
    def handle_data(self, data: str) -> None:
        is_line_start = self._is_after_list_marker or self.parts[-1].endswith("\n")
        if not self._should_keep_newlines:
            data = _WHITESPACE_PATTERN.sub(" ", data)
            data = data.lstrip() if is_line_start else data
        if data and not self._is_hidden and not (is_line_start and data.isspace()):
            self.parts.append(data)
            self._is_after_list_marker = False

    @override
    def close(self) -> None:
        super().close()
        self._close_link()

    def _break_line(self, tag: str) -> None:
        if self._is_after_list_marker:
            return
        if tag in _PARAGRAPH_TAGS and not self._list_counters:
            self.parts.append("\n\n")
        elif tag in _BLOCK_TAGS | _PARAGRAPH_TAGS and not self.parts[-1].endswith("\n"):
            self.parts.append("\n")

    def _add_list_marker(self) -> None:
        marker = "-"
        if self._list_counters and (counter := self._list_counters[-1]) is not None:
            self._list_counters[-1] = counter + 1
            marker = f"{counter + 1}."
        indent = "  " * min(len(self._list_counters) - 1, _MAX_LIST_INDENT)
        self.parts.append(f"{indent}{marker} ")
        self._is_after_list_marker = True

    def _close_link(self) -> None:
        url = self._link_url
        self._link_url = ""
        if not url or url.startswith("#"):
            return
        label = "".join(self.parts[self._link_start_index :]).strip()
        if label != url.removeprefix("mailto:").removeprefix("tel:"):
            self.parts.append(f" <{url}>" if label else f"<{url}>")
