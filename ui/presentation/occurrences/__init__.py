"""The output formats of occurrences, for agendas and status bars."""
