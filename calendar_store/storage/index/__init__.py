"""The index of occurrences, alarms and search text, which is derived from the items."""
