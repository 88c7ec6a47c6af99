"""SQLite infrastructure for the calendar and assistant databases."""
