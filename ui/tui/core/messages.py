"""Messages that bubble from widgets and screens up to the app."""

from textual.message import Message


class CommandRequested(Message):
    """A click requests a command. The app runs it, because it may close the sender."""

    def __init__(self, command_name: str) -> None:
        super().__init__()
        self.command_name = command_name


class ErrorOccurred(Message):
    """A screen failed outside a command, and the app should show the error."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


class ContentOutdated(Message):
    """The pane or the year view has been drawn without its current content."""
