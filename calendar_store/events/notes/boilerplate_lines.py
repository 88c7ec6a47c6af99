"""Classifies one line of notes by the part of a provider's invitation that it can be."""

import re
from enum import Enum, auto

from tactful.calendar_store.events.notes import boilerplate_phrases
from tactful.calendar_store.events.notes.meeting_links import (
    URL_PATTERN,
    get_url_location,
    is_call_url,
    iterate_urls,
)
from tactful.calendar_store.text import normalize_text

# Without its URLs, no line of a provider is longer. This also bounds the patterns' backtracking.
_MAX_TEXT_LENGTH = 250
_MAX_LABEL_LENGTH = 50
_MAX_NAME_WORD_COUNT = 5

# The pages to which only generated text links: help, options, dial-in numbers and downloads.
_SERVICE_PAGE_PATTERN = re.compile(
    r"""(?:[\w-]+\.)*(?:
        aka\.ms/jointeamsmeeting | dialin\.[^/]*(?:teams|lync)[^/]*/
        | teams\.[^/]+/meetingoptions
        | microsoft\.com/(?:[\w-]+/)?microsoft-teams/(?:download-app|join-a-meeting)
        | tel\.meet/ | meet\.google\.com/tel/ | support\.google\.com/a/users/answer/9282720
        | zoom(?:gov)?\.(?:us|com)/(?:u/|zoomconference|skype/|launch/)
        | zoom\.us/meeting/.*/(?:ics|invitations) | webex\.com/(?:.*globalcallin|pdf/tollfree)
        | (?:help\.webex|collaborationhelp\.cisco)\.com/
        | (?:goto|gotomeeting)\.com/install | chime\.aws/dialinnumbers | meet\.jit\.si/static/dialin
    )""",
    re.VERBOSE,
)
# These are boilerplate only after a listed phrase, because an organizer can also link to them.
_GENERAL_PAGE_PATTERN = re.compile(
    r"(?:calendar|mail|www)\.google\.com/(?:calendar|mail)|g\.co/calendar|aws\.amazon\.com/chime"
    r"|(?:go|support)\.microsoft\.com/|docs\.zoom\.us/|pexip\.me/|[\w.-]*webex\.com/"
)
_PROVIDER_NAME_PATTERN = re.compile(r"zoom|teams|webex|googlemeet|chime|skype|gmail|donotdelete")
_RULE_PATTERN = re.compile(r"[-_=~─━—.*:%!]{3,}")
_SECTION_MARKER_PATTERN = re.compile(r"-::~[:~]+::-|~-~-[-~%!]+-~")
_LINK_TARGET_PATTERN = re.compile(r"<(?:tel|sip|mailto):[^<>]*>")
_SEGMENT_SEPARATOR_PATTERN = re.compile(r"[|\0?!]|[.:](?!\w)|：")
_LABELED_VALUE_PATTERN = re.compile(r"([^:：]+)[:：]\s*(.*)")
# A shorter number can be a door's access code.
_MEETING_ID_PATTERN = re.compile(r"(?:\d[ -]?){9,16}#?")
_LIST_ITEM_PATTERN = re.compile(r"(?:[-*•]|\d+[.)]) \D{0,40}")
# Webex appends the numeric form: "Ab12 (2212 from phones and video systems)".
_PASSCODE_PATTERN = re.compile(r"\S{3,32}(?: \(\d+ [^()]*\))?")
_ADDRESS_PATTERN = re.compile(
    r"(?:sip:)?[\w.+-]+@(?:[\w-]+\.)*(?:zoomcrc\.com|webex\.com|(?:plcm|onpexip)\.\w+|goto\.com)"
    r"|(?:tel:|PIN ?: ?)?[+(]{0,2}\d[\d ().-]{6,}\d(?:[,#*][\d,#*]*)?"
)
_LOCATION_PARTICLES = frozenset({"am", "and", "de", "di", "do", "free", "number", "of", "toll"})
_SCHEDULE_PATTERN = re.compile(
    r"Every [\w ,]+ \d+ occurrence\(s\)|[A-Z][a-z]{2} \d\d?, \d{4} \d\d:\d\d [AP]M"
    r"|You can also dial [\d.]+ and enter your meeting number\."
)


class LineKind(Enum):
    """What a line is if it is in an invitation. Most kinds are also plausible outside one."""

    OTHER = auto()
    BLANK = auto()
    RULE = auto()
    SECTION_MARKER = auto()  # encloses the section that Google or Proton generates
    SECTION_WARNING = auto()
    PROVIDER_TEXT = auto()  # names the provider, or links to it with the provider's own words
    PHRASE = auto()
    CALL_INSTRUCTION = auto()  # the call's URL with the provider's own words
    CALL_URL = auto()  # with no text
    LABELED_CALL_URL = auto()  # with a label that is not listed, perhaps in another language
    LABELED_SERVICE_URL = auto()  # the same for a page of `_SERVICE_PAGE_PATTERN`
    MEETING_ID = auto()
    PASSCODE = auto()
    CREDENTIAL_LABEL = auto()  # its value is on the next line
    LABELED_VALUE = auto()  # one word or number, with a label that is not listed
    DIAL_HEADING = auto()
    DIAL_STRING = auto()  # a phone number with a PIN
    PHONE_NUMBER = auto()  # or a video system's address, optionally with the name of a place
    TOPIC = auto()
    TIME = auto()


def _make_key(text: str) -> str:
    return "".join(filter(str.isalnum, normalize_text(text)))


def _parse_keys(table: str) -> frozenset[str]:
    return frozenset(map(_make_key, re.split(r"[|\n]", table))) - {""}


_SECTION_WARNING_KEYS = _parse_keys(boilerplate_phrases.SECTION_WARNINGS)
_DIAL_HEADING_KEYS = _parse_keys(boilerplate_phrases.DIAL_HEADINGS)
_PHRASE_KEYS = _parse_keys(boilerplate_phrases.PHRASES) | _DIAL_HEADING_KEYS
_MEETING_ID_KEYS = _parse_keys(boilerplate_phrases.MEETING_ID_LABELS)
_PASSCODE_KEYS = _parse_keys(boilerplate_phrases.PASSCODE_LABELS)
_INVITATION_SUFFIX_KEYS = tuple(_parse_keys(boilerplate_phrases.INVITATION_SUFFIXES))
_TOPIC_KEYS = _parse_keys(boilerplate_phrases.TOPIC_LABELS)
_TIME_KEYS = _parse_keys(boilerplate_phrases.TIME_LABELS)


def classify_line(line: str, title: str) -> LineKind:
    """Return the kind of `line`. A topic that differs from `title` is the organizer's text."""
    text = URL_PATTERN.sub("\0", _LINK_TARGET_PATTERN.sub("", line)).strip()
    if not text:
        return LineKind.OTHER if line.strip() else LineKind.BLANK
    if _RULE_PATTERN.fullmatch(text):
        return LineKind.SECTION_MARKER if _SECTION_MARKER_PATTERN.match(text) else LineKind.RULE
    if len(text) > _MAX_TEXT_LENGTH:
        return LineKind.OTHER
    if "\0" in text:
        return _classify_links(text, list(iterate_urls(line)))
    if _LIST_ITEM_PATTERN.fullmatch(text):  # of an agenda, such as "- Legal"
        return LineKind.OTHER
    return _classify_sentences(text) or _classify_values(text, title)


def _list_segment_keys(text: str) -> list[str]:
    """Split `text` into sentences and link labels. The number of a list item is omitted."""
    keys = map(_make_key, _SEGMENT_SEPARATOR_PATTERN.split(text))
    return [key for key in keys if key and not (len(key) == 1 and key.isdigit())]


def _classify_links(text: str, urls: list[str]) -> LineKind:
    """`text` has a NUL character in place of each URL."""
    keys = _list_segment_keys(text)
    is_listed = bool(keys) and _PHRASE_KEYS.issuperset(keys)
    other_urls = [url for url in urls if not _SERVICE_PAGE_PATTERN.match(get_url_location(url))]
    if is_listed and urls and all(map(is_call_url, urls)):
        return LineKind.CALL_INSTRUCTION
    if is_listed:
        # A company can replace the targets of "Help" and "Legal" with its own pages.
        is_generated = (
            len(other_urls) < len(urls)
            or _PROVIDER_NAME_PATTERN.search("".join(keys))
            or all(_GENERAL_PAGE_PATTERN.match(get_url_location(url)) for url in urls)
        )
        return LineKind.PROVIDER_TEXT if is_generated else LineKind.OTHER
    # In another language, the line consists of a short label for each link, after a heading.
    has_only_labels = (
        not _make_key(text.rpartition("\0")[2])
        and len(keys) <= len(urls) + (len(urls) > 1 or "<\0" in text)
        and all(len(key) <= _MAX_LABEL_LENGTH for key in keys)
    )
    if not urls or not has_only_labels or not all(map(is_call_url, other_urls)):
        return LineKind.OTHER
    if not other_urls:
        return LineKind.LABELED_SERVICE_URL
    return LineKind.LABELED_CALL_URL if keys else LineKind.CALL_URL


def _classify_sentences(text: str) -> LineKind | None:
    key = _make_key(text)
    keys = _list_segment_keys(text)
    if key in _SECTION_WARNING_KEYS:
        return LineKind.SECTION_WARNING
    if key in _DIAL_HEADING_KEYS:
        return LineKind.DIAL_HEADING
    if key in _MEETING_ID_KEYS or key in _PASSCODE_KEYS:
        return LineKind.CREDENTIAL_LABEL
    if key in _PHRASE_KEYS or (keys and _PHRASE_KEYS.issuperset(keys)):
        is_specific = _PROVIDER_NAME_PATTERN.search(key) and key != "microsoftteams"
        return LineKind.PROVIDER_TEXT if is_specific else LineKind.PHRASE
    if key.endswith(_INVITATION_SUFFIX_KEYS) and _has_only_name_before_suffix(text):
        return LineKind.PROVIDER_TEXT
    return LineKind.PHRASE if _SCHEDULE_PATTERN.fullmatch(text) else None


def _has_only_name_before_suffix(text: str) -> bool:
    """Return whether the invitation's first sentence follows none of the organizer's."""
    words = text.split()
    name_word_count = sum(
        _make_key("".join(words[index:])).endswith(_INVITATION_SUFFIX_KEYS)
        for index in range(1, len(words))
    )
    has_sentence_end = re.search(r"\w{5}[.!?:;] |[。！]\w", " ".join(words[: name_word_count + 1]))
    return name_word_count <= _MAX_NAME_WORD_COUNT and not has_sentence_end


def _classify_values(text: str, title: str) -> LineKind:
    match = _LABELED_VALUE_PATTERN.fullmatch(text)
    label_key, value = (_make_key(match[1]), match[2]) if match else ("", "")
    if label_key in _MEETING_ID_KEYS and _MEETING_ID_PATTERN.fullmatch(value):
        return LineKind.MEETING_ID
    is_credential = label_key in _PASSCODE_KEYS or label_key in _MEETING_ID_KEYS
    if is_credential and _PASSCODE_PATTERN.fullmatch(value):
        return LineKind.PASSCODE
    if label_key in _TOPIC_KEYS:
        return LineKind.PHRASE if _make_key(value) == _make_key(title) else LineKind.TOPIC
    if label_key in _TIME_KEYS:
        return LineKind.TIME
    if _ADDRESS_PATTERN.search(text):
        return _classify_address(text)
    return LineKind.LABELED_VALUE if _PASSCODE_PATTERN.fullmatch(value) else LineKind.OTHER


def _classify_address(text: str) -> LineKind:
    """Accept only listed labels and capitalized names of places around the number."""
    segments = _SEGMENT_SEPARATOR_PATTERN.split(_ADDRESS_PATTERN.sub("\0", text))
    for segment in segments:
        words = re.findall(r"[^\W\d]+", segment)
        is_location = all(not word[0].islower() or word in _LOCATION_PARTICLES for word in words)
        if not is_location and _make_key(segment) not in _DIAL_HEADING_KEYS:
            return LineKind.OTHER
    return LineKind.DIAL_STRING if re.search(r"\d#", text) else LineKind.PHONE_NUMBER
