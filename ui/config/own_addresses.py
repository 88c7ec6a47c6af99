"""Changes the setting `addresses`."""

from tactful.ui.config.environment import Environment, replace_settings
from tactful.ui.config.settings_file import save_setting


def add_own_address(environment: Environment, address: str) -> Environment:
    """Save `address` as one of the user's, and return `environment` with it."""
    addresses = dict.fromkeys((*environment.settings.addresses, address))
    return _save_addresses(environment, list(addresses))


def remove_own_address(environment: Environment, address: str) -> Environment:
    """Delete `address` from the user's, and return `environment` without it."""
    return _save_addresses(
        environment, [own for own in environment.settings.addresses if own != address]
    )


def _save_addresses(environment: Environment, addresses: list[str]) -> Environment:
    save_setting(environment.paths.settings_file, "addresses", addresses)
    return replace_settings(environment, addresses=tuple(addresses))
