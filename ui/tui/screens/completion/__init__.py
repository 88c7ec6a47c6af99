"""Completions and defaults for the text that is being typed."""
