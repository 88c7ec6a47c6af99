"""The dialogs for reminders, the profile and insights."""
