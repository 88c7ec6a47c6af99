"""The commands that print events and free slots."""
