"""Links to events in Google Calendar on the web.

Google does not document their format: `eid` is the event id and the calendar id, in base64.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import date
from urllib.parse import unquote

from tactful.calendar_store.providers.google.series import make_instance_id

_UID_SUFFIX = "@google.com"


def parse_feed_calendar_id(feed_url: str) -> str:
    """Return the calendar id in the URL of a feed from Google, or "" for any other URL."""
    match = re.match(r"\w+://(?:calendar|www)\.google\.com/calendar/ical/([^/]+)/", feed_url)
    return unquote(match[1]) if match else ""


def make_event_link(uid: str, calendar_id: str) -> str:
    """Return "" unless `uid` contains the event id, which an invitation from elsewhere does not."""
    if not calendar_id or not uid.endswith(_UID_SUFFIX):
        return ""
    return _format_link(uid.removesuffix(_UID_SUFFIX), calendar_id)


def make_occurrence_link(link: str, original_start: date) -> str:
    """Return the link to one occurrence of the series at `link`, or else `link`."""
    match = re.fullmatch(r"https://\w+\.google\.com/calendar/event\?eid=([\w-]+)", link)
    try:
        event_id, calendar_id = urlsafe_b64decode(f"{match[1] if match else ''}==").decode().split()
    except ValueError:
        return link
    return _format_link(make_instance_id(event_id, original_start), calendar_id)


def _format_link(event_id: str, calendar_id: str) -> str:
    encoded_ids = urlsafe_b64encode(f"{event_id} {calendar_id}".encode()).decode().rstrip("=")
    return f"https://www.google.com/calendar/event?eid={encoded_ids}"
