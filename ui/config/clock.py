"""The clock that supplies the current time in the user's time zone."""

import os
import time
from collections.abc import Mapping
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo
lazy import copy
lazy import logging

lazy import tzlocal

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text

LOCALTIME_PATH = "/etc/localtime"
_ZONE_REFRESH_SECONDS = 30


class SystemClock:
    """Returns the current time in `zone`, else in the zone named by `TZ`, else in the system's.

    A running clock follows changes of the system zone and of the zone database. If `TACT_NOW` is
    set, the clock starts at that time.
    """

    def __init__(self, zone: ZoneInfo | None, variables: Mapping[str, str]) -> None:
        self._variable_zone = _find_zone(variables.get("TZ", ""))
        self._select_zone(zone)
        self._offset_seconds = 0.0
        if variables.get("TACT_NOW"):
            start = _parse_start_time(variables["TACT_NOW"], self._zone)
            self._offset_seconds = start.timestamp() - time.time()

    def with_zone(self, zone: ZoneInfo | None) -> SystemClock:
        """Return a clock that shows the same instant for another value of the setting `zone`."""
        clock = copy.copy(self)
        clock._select_zone(zone)
        return clock

    def _select_zone(self, zone: ZoneInfo | None) -> None:
        self._fixed_zone = zone or self._variable_zone
        self._zone = self._fixed_zone or _load_system_zone()
        self._zone_loaded_at = time.monotonic()

    def __call__(self) -> datetime:
        if self._fixed_zone:
            # The ZoneInfo cache is cleared when the zone database changes.
            self._zone = ZoneInfo(self._fixed_zone.key)
        elif time.monotonic() - self._zone_loaded_at > _ZONE_REFRESH_SECONDS:
            self._zone = _load_system_zone()
            self._zone_loaded_at = time.monotonic()
        return datetime.fromtimestamp(time.time() + self._offset_seconds, self._zone)


class SimulatedClock:
    """Returns `now`, which a simulation advances."""

    def __init__(self, now: datetime) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now


def _parse_start_time(text: str, default_zone: tzinfo) -> datetime:
    try:
        start = datetime.fromisoformat(text)
    except ValueError:
        raise TactError(
            f"Invalid TACT_NOW {quote_text(text)}. "
            "Use an ISO 8601 time such as 2027-03-01T10:00+01:00."
        ) from None
    return start.replace(tzinfo=start.tzinfo or default_zone)


def _find_zone(zone_name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(zone_name.removeprefix(":")) if zone_name else None
    except KeyError, ValueError, OSError:
        return None


def _load_system_zone() -> tzinfo:
    # The link names the zone on most systems (localtime(5)). tzlocal, which knows the other ways,
    # would add a third to the time of `tact next`.
    _, _, zone_name = os.path.realpath(LOCALTIME_PATH).rpartition("/zoneinfo/")
    if "TZ" not in os.environ and (zone := _find_zone(zone_name.removeprefix("posix/"))):
        return zone
    # tzlocal correctly ignores a stale /etc/timezone, but would warn in every shell prompt.
    logging.getLogger("tzlocal").setLevel(logging.ERROR)
    try:
        return tzlocal.reload_localzone()
    except KeyError, ValueError, OSError:
        raise TactError(
            "Cannot determine the IANA name of the system time zone. "
            'Set TZ, or add a line such as zone = "Europe/Berlin" to config.toml.'
        ) from None
