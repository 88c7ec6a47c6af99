"""The tokenizer, and the cursor that all parsers of the grammar share.

A parser takes a `TokenCursor` and returns None if the tokens do not match. It may leave the cursor
anywhere in that case: `TokenCursor.try_parsers` backtracks. A parser raises `PhraseError` if the
tokens match but their value is invalid.
"""

import re
from collections.abc import Callable, Container, Mapping
from datetime import date
from typing import NamedTuple

from tactful.calendar_store.errors import ErrorCode, PhraseError
from tactful.calendar_store.phrases.grammar.spellings import find_weekday_codes, normalize_word
from tactful.calendar_store.text import quote_text, sanitize_text
from tactful.calendar_store.working_days import DEFAULT_WORKING_DAYS, Weekdays

MAX_PHRASE_LENGTH = 1000
DASH_CHARACTERS = frozenset("-–—")
CLOSING_PUNCTUATION = frozenset(",.;:!?)]")

_TOKEN_PATTERN = re.compile(
    r"""
    ["“][^"“”]*["”]                            # quoted text
    | https?://[^\s<>"]*[^\s<>".,;:!?)]        # URL
    | (?<!\S)[\w.+-]+@[\w.-]*\w                # email address
    | (?<!\S)(?:2(?:mo?[rzw][a-z]*|n(?:ite|yte?|gh?t)|sda?y|dy)|l8r)\b    # as in text messages
    | (?<!\S)(?-i:b4)(?<!room\ b4)(?<!gate\ b4)(?=\ )
    # "2day" is a duration if it is the whole text, or is next to one of these words.
    | (?<!\S)(?<!\bfor\ )(?<!\bin\ )(?<!\ba\ )(?<!every\ )(?!\A\w+\Z)
        2(?:day|night)\b(?!\ (?:before|after|ago|from))
    | \d{4}-\d\d?-\d\d? | \d\d?-\d\d?-\d{4}    # date with hyphens
    | \d+(?:[:./]\d+)*                         # number, time or other numeric date
    | [ap]\ ?\.\ ?m\b(?:\ ?\.)? | [ap]\ m\b    # a.m. or p m
    | o\ clock\b
    | [^\W\d]+(?:['’][^\W\d]+)*                # word
    | \S                                       # any other character
    """,
    re.IGNORECASE | re.VERBOSE,
)

type TokenParser[ResultT] = Callable[[TokenCursor], ResultT | None]


def make_word_set(words: str) -> frozenset[str]:
    """Return the set of the space-separated `words`."""
    return frozenset(words.split())


def make_phrase_error(
    source_text: str, reason: str, code: ErrorCode = ErrorCode.INVALID_PHRASE
) -> PhraseError:
    """Return an error that quotes the offending `source_text`."""
    return PhraseError(f"Cannot parse {quote_text(source_text)}: {reason}.", code=code)


def is_quoted(word: str) -> bool:
    return len(word) > 1 and word[0] in '"“'


class Token(NamedTuple):
    """A word, number or symbol, with its character offsets in the phrase."""

    word: str  # see `normalize_word`
    start: int
    end: int
    is_attached: bool  # no space separates it from the previous token


class TokenCursor:
    """The tokens of `text` and the `index` of the next one.

    `today`, `date_order`, `working_days` and the user's IANA `zone_key` are the context for parsing
    dates. The `accept_` methods consume tokens only if they match.
    """

    def __init__(
        self,
        text: str,
        today: date = date.min,
        date_order: str = "dmy",
        zone_key: str = "",
        working_days: Weekdays = DEFAULT_WORKING_DAYS,
    ) -> None:
        if len(text) > MAX_PHRASE_LENGTH:
            raise PhraseError(f"A phrase can have at most {MAX_PHRASE_LENGTH} characters.")
        self.text = sanitize_text(text)
        self.today = today
        self.date_order = date_order
        self.zone_key = zone_key
        self.working_days = working_days
        self.index = 0
        self.tokens: list[Token] = []
        previous_end = -1
        weekday_codes = find_weekday_codes(self.text)
        for match in _TOKEN_PATTERN.finditer(self.text):
            start, end = match.span()
            word = weekday_codes.get(start) or normalize_word(match[0])
            self.tokens.append(Token(word, start, end, is_attached=start == previous_end))
            previous_end = end
        # A dict makes an out-of-range or negative index a single lookup.
        self._words = {index: token.word for index, token in enumerate(self.tokens)}

    def get_word(self, index: int) -> str:
        """Return the word at `index`, or "" if it is out of range."""
        return self._words.get(index, "")

    def peek_word(self, offset: int = 0) -> str:
        """Return the word `offset` tokens from the cursor, or "" if it is out of range."""
        return self._words.get(self.index + offset, "")

    def is_at_end(self) -> bool:
        return self.index >= len(self.tokens)

    def is_attached(self, offset: int = 0) -> bool:
        """Return whether the token at `offset` exists and follows its predecessor directly."""
        return bool(self.peek_word(offset)) and self.tokens[self.index + offset].is_attached

    def get_source_text(self, start_index: int, stop_index: int | None = None) -> str:
        """Return the original text of a token range. `stop_index` defaults to the cursor."""
        if stop_index is None:
            stop_index = self.index
        tokens = self.tokens[max(start_index, 0) : stop_index]
        return self.text[tokens[0].start : tokens[-1].end] if tokens else ""

    def consume_word(self) -> str:
        self.index += 1
        return self._words.get(self.index - 1, "")

    def consume_until_space(self) -> str:
        """Consume and return the text up to the next space, except trailing punctuation."""
        start_index = self.index
        self.index += 1
        while self.is_attached():
            self.index += 1
        while self.index > start_index + 1 and self.peek_word(-1) in CLOSING_PUNCTUATION:
            self.index -= 1
        return self.get_source_text(start_index)

    def accept_word(self, *words: str) -> str:
        """Consume and return the next word if it is one of `words`. Otherwise return ""."""
        return self.consume_word() if self._words.get(self.index, "") in words else ""

    def accept_any(self, words: Container[str]) -> str:
        """Like `accept_word`, for a collection of `words`."""
        return self.consume_word() if self._words.get(self.index, "") in words else ""

    def accept_sequence(self, *words: str) -> bool:
        """Consume all of `words` in order, or nothing."""
        for offset, word in enumerate(words):
            if self.peek_word(offset) != word:
                return False
        self.index += len(words)
        return True

    def accept_key[ValueT](self, values_by_word: Mapping[str, ValueT]) -> ValueT | None:
        """Consume the next word if it is a key of `values_by_word`, and return its value."""
        if self.peek_word() in values_by_word:
            return values_by_word[self.consume_word()]
        return None

    def try_parsers[ResultT](self, *parsers: TokenParser[ResultT]) -> ResultT | None:
        """Return the first result that is not None. The cursor is reset after each failure."""
        start_index = self.index
        for parser in parsers:
            parsed_value = parser(self)
            if parsed_value is not None:
                return parsed_value
            self.index = start_index
        return None

    def can_parse(self, parser: TokenParser[object], offset: int = 0) -> bool:
        """Return whether `parser` matches at `offset`, without moving the cursor."""
        start_index = self.index
        self.index += offset
        parsed_value = parser(self)
        self.index = start_index
        return parsed_value is not None
