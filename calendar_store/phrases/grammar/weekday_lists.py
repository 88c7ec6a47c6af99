"""Lists of weekdays: Mondays and Fridays, Mon/Wed/Fri, Mon-Thu, working days."""

from tactful.calendar_store.phrases.grammar.days import WEEKDAY_WORDS, parse_weekday_name
from tactful.calendar_store.phrases.grammar.times import RANGE_SEPARATORS
from tactful.calendar_store.phrases.grammar.tokens import (
    TokenCursor,
    TokenParser,
    make_phrase_error,
)
from tactful.calendar_store.phrases.units import SATURDAY, SUNDAY, WORKDAYS

PLURAL_WEEKDAY_WORDS: frozendict[str, tuple[int, ...]] = frozendict(
    {f"{word}s": (weekday,) for word, weekday in WEEKDAY_WORDS.items() if word.endswith("day")},
    weekdays=WORKDAYS,
    workdays=WORKDAYS,
    weekends=(SATURDAY, SUNDAY),
)
COMPACT_WEEKDAY_LISTS: frozendict[str, tuple[int, ...]] = frozendict(
    dict.fromkeys(("tth", "tuth", "tr"), (1, 3)),
    mw=(0, 2),
    mwf=(0, 2, 4),
    mtwthf=WORKDAYS,
    mtwtf=WORKDAYS,
    mtwrf=WORKDAYS,
)

_WEEKDAY_GROUP_WORDS = (
    PLURAL_WEEKDAY_WORDS
    | {word.removesuffix("s"): weekdays for word, weekdays in PLURAL_WEEKDAY_WORDS.items()}
    | COMPACT_WEEKDAY_LISTS
)
_WORKDAY_QUALIFIERS = frozenset({"work", "working", "business"})
# "Every Monday until Friday" gives the end of a series, not a range of weekdays.
_WEEKDAY_RANGE_SEPARATORS = RANGE_SEPARATORS - {"until", "till", "til"}


def parse_list[ElementT](
    cursor: TokenCursor, parse_element: TokenParser[ElementT]
) -> list[ElementT]:
    """Parse zero or more elements, optionally separated by ",", "/", "+", "and" or "&"."""

    def parse_next_element(cursor: TokenCursor) -> ElementT | None:
        cursor.accept_word(",", "/", "+")
        cursor.accept_word("and", "&")
        return parse_element(cursor)

    elements = []
    element = cursor.try_parsers(parse_element)
    while element is not None:
        elements.append(element)
        element = cursor.try_parsers(parse_next_element)
    return elements


def parse_weekday_list(cursor: TokenCursor) -> tuple[int, ...]:
    """Return the sorted weekdays of the list, which is empty if there is none."""
    return tuple(sorted({*weekdays for weekdays in parse_list(cursor, _parse_weekday_group)}))


def parse_working_days(text: str) -> frozenset[int]:
    """Parse all of `text` as one or more weekdays, or raise `PhraseError`."""
    cursor = TokenCursor(text)
    weekdays = parse_weekday_list(cursor)
    if not weekdays or not cursor.is_at_end():
        raise make_phrase_error(text, "expected days of the week, such as sun-thu or mon,wed,fri")
    return frozenset(weekdays)


def _parse_weekday_group(cursor: TokenCursor) -> tuple[int, ...] | None:
    if cursor.accept_word("workday", "workdays"):
        return tuple(cursor.working_days)
    if cursor.peek_word(1) in ("day", "days") and (
        qualifier := cursor.accept_word("week", *_WORKDAY_QUALIFIERS)
    ):
        cursor.consume_word()
        return WORKDAYS if qualifier == "week" else tuple(cursor.working_days)
    first_weekday = parse_weekday_name(cursor)
    if first_weekday is None:
        return cursor.accept_key(_WEEKDAY_GROUP_WORDS)
    if not (cursor.peek_word(1) in WEEKDAY_WORDS and cursor.accept_any(_WEEKDAY_RANGE_SEPARATORS)):
        return (first_weekday,)
    second_weekday = WEEKDAY_WORDS[cursor.consume_word()]
    if cursor.is_attached() and cursor.peek_word(1) in WEEKDAY_WORDS and cursor.accept_word("-"):
        return first_weekday, second_weekday, WEEKDAY_WORDS[cursor.consume_word()]  # "Mon-Wed-Fri"
    return expand_weekday_range(first_weekday, second_weekday)


def expand_weekday_range(first_weekday: int, last_weekday: int) -> tuple[int, ...]:
    day_count = (last_weekday - first_weekday) % 7 + 1
    return tuple((first_weekday + offset) % 7 for offset in range(day_count))
