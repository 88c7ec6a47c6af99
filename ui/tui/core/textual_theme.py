"""A `ColorTheme` in the form that Textual's built-in widgets use."""

from textual.theme import Theme

from tactful.ui.tui.core.theme import PANEL_BLEND_FACTOR, ColorTheme, blend_colors

_WARNING_COLOR = "#d9971e"


def create_textual_theme(theme: ColorTheme) -> Theme:
    if not theme.has_color:
        return _build_monochrome_theme()
    colors = theme.colors
    return Theme(
        name=f"tactful-{theme.name}",
        primary=colors.accent,
        warning=_WARNING_COLOR,
        error=colors.alert,
        foreground=colors.foreground,
        background=colors.background,
        surface=blend_colors(colors.background, colors.foreground, PANEL_BLEND_FACTOR),
        panel=blend_colors(colors.background, colors.foreground, 0.12),
        dark=theme.name == "dark",
    )


def _build_monochrome_theme() -> Theme:
    default_color = "ansi_default"
    variable_names = ("ansi-background", "ansi-foreground", "surface", "panel")
    return Theme(
        name="tactful-plain",
        primary=default_color,
        secondary=default_color,
        warning=default_color,
        error=default_color,
        success=default_color,
        accent=default_color,
        foreground=default_color,
        background=default_color,
        surface=default_color,
        panel=default_color,
        boost=default_color,
        variables=dict.fromkeys(variable_names, default_color),
        ansi=True,
    )
