"""The types that the conversions of all providers share."""

from typing import Any

from tactful.calendar_store.errors import TactError
lazy from tactful.calendar_store.ical.item import Item

type JsonObject = dict[str, Any]

# The item's page in the provider's web interface.
WEB_LINK_PROPERTY = "X-TACTFUL-WEB-LINK"
# Content that only the provider has, and that a copy of the item lacks: one of the next values.
UNMAPPED_CONTENT_PROPERTY = "X-TACTFUL-UNMAPPED-CONTENT"
UNMAPPED_ATTACHMENTS = "attachments"
UNMAPPED_STEPS = "steps"


class UnsupportedChangeError(TactError):
    """The provider cannot express an item or a change. The message is a sentence."""


def list_unmapped_content(item: Item) -> list[str]:
    names = {component.get_text(UNMAPPED_CONTENT_PROPERTY) for component in item.components}
    return sorted(names - {""})
