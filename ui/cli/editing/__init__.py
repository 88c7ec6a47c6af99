"""The commands that change events, to-dos and calendars."""
