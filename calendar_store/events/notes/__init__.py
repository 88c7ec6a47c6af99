"""The links in an event, and the text that a call provider adds to its notes."""
