"""Moves and splits a series, and rewrites its rule."""
