"""Resolves TZIDs, and reads and writes VTIMEZONE components."""
