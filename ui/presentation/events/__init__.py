"""Text about one event, its fields, its guests and its mail."""
