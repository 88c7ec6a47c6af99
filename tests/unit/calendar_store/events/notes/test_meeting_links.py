from urllib.parse import quote

import pytest

from tactful.calendar_store.events.notes.meeting_links import find_meeting_link
from tactful.calendar_store.ical.component import Component, parse_property

ZOOM_URL = "https://acme.zoom.us/j/123?pwd=a.1"
MEET_URL = "https://meet.google.com/abc-defg-hij"
GOOGLE_REDIRECT = f"https://www.google.com/url?q={quote(ZOOM_URL)}&sa=D"
SAFE_LINK = f"https://eur01.safelinks.protection.outlook.com/?url={quote(GOOGLE_REDIRECT)}&data=1"

LINK_CASES = {
    "nested-redirectors": ([f"DESCRIPTION:<https://aka.ms/Help> <{SAFE_LINK}>"], ZOOM_URL),
    "proofpoint": ([f"DESCRIPTION:https://urldefense.com/v3/__{ZOOM_URL}__\\;!!x$"], ZOOM_URL),
    "after-recording": ([f"DESCRIPTION:https://acme.zoom.us/rec/share/x {ZOOM_URL}"], ZOOM_URL),
    "after-logo": (
        ["DESCRIPTION:https://meet.example/a.png https://b.example/c"],
        "https://b.example/c",
    ),
    "passcode": (["LOCATION:https://acme.zoom.us/j/123", f"DESCRIPTION:{ZOOM_URL}"], ZOOM_URL),
    "passcode-of-other-call": ([f"LOCATION:{MEET_URL}", f"DESCRIPTION:{ZOOM_URL}"], MEET_URL),
    "html-only": (
        [f'X-ALT-DESC:<img src="https://a.example/b"><a href="{MEET_URL}">Join</a>'],
        MEET_URL,
    ),
    "full-width-punctuation": (
        ["DESCRIPTION:（https://a.example/会議）に"],
        "https://a.example/会議",
    ),
    "cjk-suffix": ([f"DESCRIPTION:{MEET_URL}に参加"], MEET_URL),
    "conference-property": (
        ["CONFERENCE:https://a.example/7", f"URL:{ZOOM_URL}"],
        "https://a.example/7",
    ),
    "conference-chat": (
        ["CONFERENCE;FEATURE=CHAT:https://a.example/7", f"URL:{ZOOM_URL}"],
        ZOOM_URL,
    ),
    "parentheses": (["DESCRIPTION:(https://a.example/A_(b))."], "https://a.example/A_(b)"),
    "redirect-to-other-scheme": (
        ["URL:https://google.com/url?q=file:/a"],
        "https://google.com/url?q=file:/a",
    ),
    "no-scheme": ([r"LOCATION:Room 4\; (meet.google.com/abc-defg-hij)"], MEET_URL),
    "no-scheme-unknown-host": (["LOCATION:zoom.us.example/j/1 and/or Room 4"], ""),
    "invalid-host": (["DESCRIPTION:https://[a/b"], ""),
}


@pytest.mark.parametrize(("lines", "expected_link"), LINK_CASES.values(), ids=LINK_CASES)
def test_find_meeting_link_returns_join_url(lines, expected_link):
    assert find_meeting_link(Component("VEVENT", map(parse_property, lines))) == expected_link
