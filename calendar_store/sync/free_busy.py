"""Asks the user's accounts when other people are busy."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime

from tactful.calendar_store.errors import TactError
from tactful.calendar_store.intervals import TimeSlot
from tactful.calendar_store.queries.availability.shared_slots import BusyReport
from tactful.calendar_store.sync.backends.registry import get_capabilities, open_backend
from tactful.calendar_store.sync.config import SyncConfig
from tactful.calendar_store.sync.state import SyncSource, open_state_repository


def fetch_busy_times(
    config: SyncConfig, addresses: Sequence[str], start: datetime, end: datetime
) -> BusyReport:
    """Ask one account after another about those of `addresses` that are still unknown."""
    periods_by_address: dict[str, list[TimeSlot]] = {}
    error_messages = []
    for source in _list_accounts(config, addresses):
        remaining_addresses = [
            address for address in addresses if address not in periods_by_address
        ]
        if not remaining_addresses:
            break
        try:
            with closing(open_backend(config, source, [])) as backend:
                periods_by_address |= backend.query_busy_times(remaining_addresses, start, end)
        except TactError as error:
            error_messages.append(f"{source.name}: {error}")
    return BusyReport(periods_by_address, error_messages)


def _list_accounts(config: SyncConfig, addresses: Sequence[str]) -> list[SyncSource]:
    """Accounts in a domain of `addresses` come first, so that the others need not learn of them."""
    domains = set(map(_get_domain, addresses))
    with open_state_repository(config.database_path) as repository:
        sources = repository.list_sources()
    return sorted(
        (source for source in sources if get_capabilities(source.kind).has_login),
        key=lambda source: domains.isdisjoint(
            map(_get_domain, (source.username, *source.own_addresses))
        ),
    )


def _get_domain(address: str) -> str:
    return address.rpartition("@")[2]
