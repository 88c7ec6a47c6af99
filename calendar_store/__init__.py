"""Calendars on SQLite: events, to-dos, recurrence, alarms, search, undo and sync."""
