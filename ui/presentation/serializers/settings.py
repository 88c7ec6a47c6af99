"""JSON for settings."""

from typing import Annotated, TypedDict

lazy from tactful.ui.config.setting_values import SettingEntry


class SettingJson(TypedDict):
    """A setting, or an entry of a table such as `keys.today`."""

    key: str
    value: Annotated[object, "As in `config.toml`, with `***` for anything that can be secret."]
    default: Annotated[bool, "Whether `config.toml` omits it."]
    description: str


def serialize_setting(entry: SettingEntry) -> SettingJson:
    return {
        "key": entry.key,
        "value": entry.public_value,
        "default": entry.is_default,
        "description": entry.description,
    }
