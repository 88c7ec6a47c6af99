"""Separates the title from the clauses, and rejects a title that may hide a date or a time."""
