"""The page of an event in Google Calendar or Outlook on the web."""

from datetime import datetime

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.ical.times import from_wall_time
from tactful.calendar_store.providers.google.web_links import make_occurrence_link
from tactful.calendar_store.queries.details import ItemDetails
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.calendar_store.text import quote_text

_GOOGLE_DAY_URL = "https://calendar.google.com/calendar/r/day"
_OUTLOOK_DAY_URL = "https://outlook.office.com/calendar/view/day"
# For an event whose id the feed does not reveal, the page of its day is opened.
_DAY_URLS_BY_FEED_HOST = frozendict(
    {
        "calendar.google.com": _GOOGLE_DAY_URL,
        "www.google.com": _GOOGLE_DAY_URL,
        "outlook.office.com": _OUTLOOK_DAY_URL,
        "outlook.office365.com": _OUTLOOK_DAY_URL,
        "outlook.live.com": "https://outlook.live.com/calendar/0/view/day",
    }
)


def get_provider_url(reader: CalendarReader, details: ItemDetails) -> str:
    """Return the page of `details`. Raises `TactError` if it is from neither provider."""
    if details.provider_link.startswith("https://") and details.provider_link.isprintable():
        if not (details.ref.recurrence_id and details.series_start):
            return details.provider_link
        wall_time = datetime.fromisoformat(details.ref.recurrence_id)
        original_start = from_wall_time(wall_time, details.series_start)
        return make_occurrence_link(details.provider_link, original_start)
    day_url = _DAY_URLS_BY_FEED_HOST.get(reader.get_feed_host(details.ref.calendar))
    start = details.draft.start
    if not day_url or start is None:
        raise TactError(f"{quote_text(details.draft.title)} has no page at Google or Microsoft.")
    if isinstance(start, datetime) and start.tzinfo:
        start = start.astimezone(reader.clock().tzinfo)
    return f"{day_url}/{start.year}/{start.month}/{start.day}"
