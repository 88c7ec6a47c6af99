"""Maps alternative spellings to the words that the grammar uses."""

import re

_CANONICAL_WORDS = frozendict(
    afternoonish="afternoon",
    arvo="afternoon",
    morn="morning",
    nite="night",
    noonish="noon",
    timezone="time",
    oclock="o'clock",
    untill="until",
    upcoming="coming",
    wkend="weekend",
    qtr="quarter",
    wknd="weekend",
    xmas="christmas",
    approx="approximately",
    aftr="after",
    b4="before",
    l8r="later",
    nxt="next",
    wk="week",
    tomm="tomorrow",
    yest="yesterday",
)
# The abbreviations of text messages omit vowels and write "to" as 2. No pattern matches a common
# word or name, such as "timer", "sturdy" or "Wendy".
_DAY_ABBREVIATION_PATTERN = re.compile(
    r"""
    (?P<tomorrow>(?:2|to?)m+(?:o?r+(?:ow?|w|a)?|w|o?z+[ao]?))
    | (?P<tonight>(?:2|to?)n(?:ite|ight|yte?|gh?t))
    | (?P<today>(?:2|to?)da?y)
    | (?P<yesterday>y(?:e?ste?r)?da?y)
    | (?P<monday>mo?nda?y)
    | (?P<tuesday>(?:2|tu?e?)sda?y|tuesd)
    | (?P<wednesday>we?d?ne?sda?y|wedne?s?|wens)
    | (?P<thursday>thu?rs?da?y|thursd|thrs)
    | (?P<friday>fri?da?y)
    | (?P<saturday>(?:satu?|st)rda?y)
    | (?P<sunday>su?nda?y)
    """,
    re.VERBOSE,
)
_WEEKDAYS_BY_CODE = frozendict(
    {
        code: weekday
        for weekday, codes in {
            "mon": "m mo",
            "tue": "t tu",
            "wed": "w we",
            "thu": "r th",
            "fri": "f fr",
            "sat": "sa",
            "sun": "su",
        }.items()
        for code in codes.split()
    }
)
_CODE_PATTERN = "(?:mo?|t[uh]?|we?|r|fr?|s[au])"
_WEEKDAY_CODES_PATTERN = re.compile(
    rf"(?<![^\s(]){_CODE_PATTERN}"
    rf"(?:(?:(?:[-–/]| - ){_CODE_PATTERN})+|(?:(?:, ?| ){_CODE_PATTERN}){{2,}})(?![^\s,.)])",
    re.IGNORECASE | re.ASCII,
)
_NON_WEEKDAY_CODES = frozenset({"m/f", "t/f", "w/r/t", "r/w"})


def normalize_word(source_text: str) -> str:
    """Return the lowercase, canonical form of a token."""
    word = source_text.lower().replace("’", "'")
    if word[0] in "ap" and word[1:].replace(" ", "").strip(".") == "m":
        return f"{word[0]}m"
    if match := _DAY_ABBREVIATION_PATTERN.fullmatch(word):
        return match.lastgroup or word
    return _CANONICAL_WORDS.get(word.replace("o clock", "oclock"), word)


def find_weekday_codes(text: str) -> dict[int, str]:
    """Map the offset of each code in "M-F", "Tu/Th" or "M W F" to its weekday word."""
    return {
        match.start() + code.start(): _WEEKDAYS_BY_CODE[code[0].lower()]
        for match in _WEEKDAY_CODES_PATTERN.finditer(text)
        if match[0].lower() not in _NON_WEEKDAY_CODES
        for code in re.finditer(r"\w+", match[0])
    }
