"""Sanitizing, normalizing and formatting of user-supplied text."""

import unicodedata

UNTITLED = "(no title)"

_CONTROL_CHARACTERS = (*range(0x20), *range(0x7F, 0xA0))
_BIDI_OVERRIDES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPED_BYTES = range(0xDC80, 0xDD00)  # undecodable bytes of an argument (surrogateescape)
_COMBINING_ACCENTS = range(0x300, 0x370)
# Hebrew and Arabic vowel and cantillation marks, which writers usually omit. The marks of Indic
# scripts and of kana distinguish words, so they are kept.
_OPTIONAL_VOWEL_MARKS = tuple(
    code_point for code_point in range(0x591, 0x700) if unicodedata.combining(chr(code_point))
)
# NFKD does not decompose these characters into a base letter and an accent.
_ASCII_EQUIVALENTS = frozendict(
    zip("øłđðħıŧ’æœþ", (*"olddhit'", "ae", "oe", "th"), strict=True),
)

_SANITIZATION_TABLE: dict[int, str | None] = {
    **dict.fromkeys(_CONTROL_CHARACTERS + _BIDI_OVERRIDES),
    **dict.fromkeys(_ESCAPED_BYTES, "\ufffd"),
    **dict.fromkeys(map(ord, "\t\n\u2028\u2029"), " "),
}
_NORMALIZATION_TABLE: dict[int, str | None] = {
    **{ord(character): replacement for character, replacement in _ASCII_EQUIVALENTS.items()},
    **dict.fromkeys((*_COMBINING_ACCENTS, *_OPTIONAL_VOWEL_MARKS)),
    ord("\N{ARABIC TATWEEL}"): None,
    ord("\N{ARABIC LETTER ALEF WASLA}"): "\N{ARABIC LETTER ALEF}",
}

_MARKDOWN_ESCAPES = frozendict({ord(symbol): f"\\{symbol}" for symbol in "\\`*_[]<>|~&#!$"})


def sanitize_text(text: str) -> str:
    """Return `text` as one line without control characters or bidirectional overrides."""
    return text if text.isprintable() else text.translate(_SANITIZATION_TABLE)


def sanitize_lines(text: str) -> str:
    """Sanitize each line of `text`, keeping the newlines."""
    return "\n".join(map(sanitize_text, text.split("\n")))


def normalize_text(text: str) -> str:
    """Return `text` case-folded and without accents or vowel marks, for comparison and search."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text).casefold().translate(_NORMALIZATION_TABLE)


def is_same_title(title: str, other_title: str) -> bool:
    """Compare two titles, ignoring case, accents and spacing."""
    return normalize_text(title).split() == normalize_text(other_title).split()


def quote_text(text: str) -> str:
    """Return `text` sanitized and in single quotes, for use in a message."""
    return f"'{sanitize_text(text)}'"


def escape_markdown(text: str) -> str:
    """Return `text` sanitized, with a backslash before each character of inline Markdown."""
    return sanitize_text(text).translate(_MARKDOWN_ESCAPES)


def format_count(
    count: int, singular: str, plural: str | None = None, *, group_digits: bool = True
) -> str:
    """Return "1 item" or "1,200 items". `plural` defaults to `singular` plus "s"."""
    if count == 1:
        return f"1 {singular}"
    digits = f"{count:,}" if group_digits else str(count)
    return f"{digits} {plural or singular + 's'}"
