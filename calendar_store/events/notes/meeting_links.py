"""Finds the URL that joins an event's call."""

import re
from collections.abc import Iterator
from enum import IntEnum
from urllib.parse import parse_qs, unquote, urlsplit

from tactful.calendar_store.ical.component import Component
lazy from tactful.calendar_store.html_text import convert_html_to_text

_CONFERENCE_PROPERTIES = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
)
_TEXT_PROPERTIES = ("LOCATION", "URL", "DESCRIPTION", "X-ALT-DESC")  # in order of precedence

# A URL also ends at typographic, CJK and full-width punctuation, which no space follows.
URL_PATTERN = re.compile(
    r"(?i:https?)://[^\s<>\"\x00-\x1f\x7f-\x9f«»\u200b-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20"
    r"\uff3b-\uff40\uff5b-\uff65]+"
)
# Compiled on demand, because its range takes 2 ms.
_NON_ASCII_SUFFIX_PATTERN = r"[\u2e80-\ud7ff].*"
_PROOFPOINT_V3_PATTERN = re.compile(r"https://urldefense\.(?:com|us)/v3/__([^*]+?)__;")
# The host and path of each redirector, and the query parameter that contains its target.
_REDIRECT_URL_PATTERNS = (
    (re.compile(r"(?:[\w-]+\.)*safelinks\.protection\.(?:outlook\.com|office365\.us)/.*"), "url"),
    (re.compile(r"(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}/url"), "q"),
    (re.compile(r"(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}/url"), "url"),
    (re.compile(r"urldefense\.proofpoint\.com/v2/url"), "u"),
)
_MAX_REDIRECT_COUNT = 4
_MAX_URL_LENGTH = 8000

# These patterns match the lowercase host and path.
_JOIN_PATTERN = re.compile(
    r"""(?:[\w-]+\.)*(?:
        zoom(?:gov)?\.(?:us|com)(?:\.cn)?/(?:j|w|s|my|wc)/
        | teams\.(?:microsoft\.(?:com|us)|live\.com|cloud\.microsoft)/(?:l/meetup-join|meet)/
        | meet\.google\.com/(?:[a-z]{3}-[a-z]{4}-[a-z]{3}|lookup/)
        | webex\.com/(?:meet/|join/|[^/]+/j\.php|wbxmjs/joinservice/)
        | (?:meet\.jit\.si|8x8\.vc|whereby\.com|meet\.goto\.com|gotomeet\.me|meet\.lync\.com)/.
        | (?:gotomeeting\.com/join|facetime\.apple\.com/join|slack\.com/huddle|chime\.aws/\d)
        | (?:meeting\.tencent\.com|voovmeeting\.com)/dm/
    )""",
    re.VERBOSE,
)
_PROBABLE_CALL_PATTERN = re.compile(
    r"(?:[^/]*[.-])?(?:zoom|meet(?:ings?)?|teams|webex|jitsi|bbb|video|vc|call|talk)\d*[.-][^/]*/."
    r"|[^/]+(?:/index\.php)?/(?:call|join)/."
)
_AUXILIARY_PATTERN = re.compile(
    r"(?:aka\.ms|tel\.meet|dialin\.[^/]+|(?:support|help)\.[^/]+)/"
    r"|[^/]*zoom[^/]*/(?:u|zoomconference)\b"
    r"|.*/(?:rec|recordings?|recordingservice|playback|meetingoptions|download|ics|[lr]dr\.php"
    r"|globalcallin\.php)(?:/|$)"
    r"|.*\.(?:png|jpe?g|gif|svg|webp|ico|css|mp4|dtd)$"
)
_MAP_OR_DOCUMENT_PATTERN = re.compile(r"maps?\b|goo\.gl/|osm\.org/|\bdocs?\b|wiki|sharepoint")
_PASSCODE_PARAMETERS = frozenset({"pwd", "p", "passcode", "password", "pin", "tk", "mtid"})


class _LinkRank(IntEnum):
    """How likely a URL is to join the call, likeliest first."""

    CONFERENCE_PROPERTY = 0
    KNOWN_SERVICE = 1
    PROBABLE_CALL = 2
    OTHER = 3
    AUXILIARY = 4  # a recording, an image, a help page or a list of dial-in numbers


def find_meeting_link(component: Component) -> str:
    """Return the http or https URL that joins the call, else the likeliest other URL, else ""."""
    candidates = list(_iterate_candidates(component))
    return _select_link(candidates) if candidates else ""


def find_call_link(component: Component) -> str:
    """Return the http or https URL that joins the call, or "" if there is no call."""
    candidates = list(_iterate_candidates(component))
    has_call = any(rank <= _LinkRank.PROBABLE_CALL for rank, _ in candidates)
    return _select_link(candidates) if has_call else ""


def is_call_url(url: str) -> bool:
    """Return whether the host and path of `url` are those of a call."""
    return _rank_url(url) <= _LinkRank.PROBABLE_CALL


def _select_link(candidates: list[tuple[_LinkRank, str]]) -> str:
    """Return the best-ranked URL, in the form that has a passcode if there is one."""
    _, best_url = min(candidates, key=lambda candidate: candidate[0])
    best_location = get_url_location(best_url)
    for url in (best_url, *(url for _, url in candidates)):
        has_passcode = not _PASSCODE_PARAMETERS.isdisjoint(parse_qs(urlsplit(url).query.lower()))
        if has_passcode and get_url_location(url) == best_location:
            return url
    return best_url


def _iterate_candidates(component: Component) -> Iterator[tuple[_LinkRank, str]]:
    for name in (*_CONFERENCE_PROPERTIES, *_TEXT_PROPERTIES):
        for ical_property in component.get_properties(name):
            feature_parameter = ical_property.get_parameter("FEATURE").upper()
            # RFC 7986, 6.3: CONFERENCE can also name a chat, a feed or the moderator's entry.
            is_call = not feature_parameter or (
                "MODERATOR" not in feature_parameter
                and ("VIDEO" in feature_parameter or "AUDIO" in feature_parameter)
            )
            for url in iterate_urls(ical_property.text):
                if name in _CONFERENCE_PROPERTIES and is_call:
                    yield _LinkRank.CONFERENCE_PROPERTY, url
                elif name == "LOCATION" and _is_online_location(ical_property.text, url):
                    yield _LinkRank.PROBABLE_CALL, url
                else:
                    yield _rank_url(url), url
            if "://" not in ical_property.text:
                for url in _iterate_schemeless_urls(ical_property.text):
                    yield _LinkRank.KNOWN_SERVICE, url


def _iterate_schemeless_urls(text: str) -> Iterator[str]:
    """Yield a known service's addresses that were typed without "https://"."""
    for word in text.split():
        if "/" in word and _JOIN_PATTERN.match(address := word.lstrip("(<[")):
            yield from iterate_urls(f"https://{address}")


def _is_online_location(location: str, url: str) -> bool:
    """Return whether `location` is only the URL of an unknown service that is not a map."""
    return (
        location.strip() == url
        and _rank_url(url) is _LinkRank.OTHER
        and not _MAP_OR_DOCUMENT_PATTERN.search(get_url_location(url))
    )


def iterate_urls(text: str) -> Iterator[str]:
    """Yield the valid URLs in plain or HTML `text`, without redirectors."""
    plain_text = convert_html_to_text(text) if "<" in text else text
    # html.unescape would also replace the "&reg" of "&region=".
    for matched_url in URL_PATTERN.findall(plain_text.replace("&amp;", "&")):
        if len(matched_url) > _MAX_URL_LENGTH:
            continue
        try:
            url = _remove_redirectors(_strip_punctuation(matched_url))
            if urlsplit(url).hostname:
                yield _trim_join_url(url)
        except ValueError:
            continue


def _strip_punctuation(url: str) -> str:
    stripped_url = url.rstrip(".,;:!?)]}'*")
    has_open_parenthesis = stripped_url.count("(") > stripped_url.count(")")
    is_closed = url[len(stripped_url) :].startswith(")")
    return f"{stripped_url})" if has_open_parenthesis and is_closed else stripped_url


def _trim_join_url(url: str) -> str:
    """Remove the CJK text that follows a known service's URL without a space."""
    trimmed_url = url if url.isascii() else re.sub(_NON_ASCII_SUFFIX_PATTERN, "", url)
    is_join_url = _JOIN_PATTERN.match(get_url_location(trimmed_url))
    return trimmed_url if is_join_url else url


def _remove_redirectors(url: str) -> str:
    for _ in range(_MAX_REDIRECT_COUNT):
        target_url = _find_redirect_target(url)
        if not URL_PATTERN.fullmatch(target_url):
            break
        url = target_url
    return url


def _find_redirect_target(url: str) -> str:
    if match := _PROOFPOINT_V3_PATTERN.match(url):
        return match[1]
    parts = urlsplit(url)
    for pattern, parameter in _REDIRECT_URL_PATTERNS:
        if pattern.fullmatch(get_url_location(url)) and parameter in parse_qs(parts.query):
            target_url = parse_qs(parts.query)[parameter][0].replace(" ", "%20")
            if parameter == "u":  # Proofpoint writes "-" for "%" and "_" for "/"
                return unquote(target_url.replace("-", "%").replace("_", "/"))
            return target_url
    return ""


def _rank_url(url: str) -> _LinkRank:
    location = get_url_location(url)
    if _AUXILIARY_PATTERN.match(location):
        return _LinkRank.AUXILIARY
    if _JOIN_PATTERN.match(location):
        return _LinkRank.KNOWN_SERVICE
    return _LinkRank.PROBABLE_CALL if _PROBABLE_CALL_PATTERN.match(location) else _LinkRank.OTHER


def get_url_location(url: str) -> str:
    """Return the host and the path in lowercase."""
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path or '/'}".lower()
