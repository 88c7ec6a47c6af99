"""Markup for the clickable links in toasts. Its actions are methods of the app."""

from tactful.ui.tui.controllers.host import ControllerHost

LINK_SEPARATOR = "  ·  "


def get_toast_key_label(host: ControllerHost, command_name: str) -> str:
    """Return the command's key, or "" if that key would be typed into a text input."""
    if host.is_running and host.active_screen.accepts_text:
        return ""
    return host.display_config.keymap.get_key_label(command_name)


def format_command_link(command_name: str, label: str, key_label: str) -> str:
    """Return a link that runs `command_name`, followed by the key that has the same effect."""
    link = f"[@click=app.run_linked_command('{command_name}')]{label}[/]"
    escaped_key_label = key_label.replace(
        "[", r"\["
    )  # Textual's `escape` skips an unclosed bracket
    return f"{link} ({escaped_key_label})" if key_label else link


def format_interrupt_link(delivery_id: int) -> str:
    return f"[@click=app.interrupt_next_time({delivery_id})]Interrupt me next time[/]"
