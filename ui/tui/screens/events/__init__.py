"""The dialogs that add, find, show and schedule events and to-dos."""
