"""The dialogs for sync and sign-in."""
