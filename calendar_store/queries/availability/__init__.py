"""Busy time, overlaps and free slots."""
