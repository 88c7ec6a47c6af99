"""The JSON form of calendars and item versions in the undo history.

Existing databases contain this form, and undo compares encoded calendars as strings, so keys,
order and spacing must not change.
"""

lazy import json

from tactful.calendar_store.storage.calendar_records import CalendarRecord
from tactful.calendar_store.storage.versions import ItemVersion, make_version


def encode_calendar(record: CalendarRecord) -> str:
    return json.dumps(
        {
            "colour": record.color,
            "header": record.header,
            "hidden": record.is_hidden,
            "id": record.id,
            "name": record.name,
            "read_only": record.is_read_only,
            "reminder": record.reminder_seconds,
            **({"owner": record.owner_text} if record.owner_text else {}),
        }
    )


def decode_calendar(json_text: str) -> CalendarRecord:
    fields = json.loads(json_text)
    return CalendarRecord(
        id=fields["id"],
        name=fields["name"],
        color=fields["colour"],
        is_hidden=fields["hidden"],
        is_read_only=fields["read_only"],
        reminder_seconds=fields["reminder"],
        header=fields["header"],
        owner_text=fields.get("owner", ""),
    )


def encode_version(version: ItemVersion) -> str:
    """Return a JSON array, in the order of the parameters of `make_version`."""
    return json.dumps(
        [
            version.uid,
            version.text,
            version.zone_text,
            version.digest,
            version.received_at,
            version.is_user_entered,
            version.local_change,
            version.imported_digest,
            *([version.base_text] if version.base_text else []),
        ]
    )


def decode_version(json_text: str) -> ItemVersion:
    return make_version(*json.loads(json_text))
