"""The dark and light color themes, and their monochrome variant for NO_COLOR."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

type StyleSpec = str
"""A Rich style definition, such as "bold #ffffff on #000000". Strings are fast to compare."""


class BaseColors(NamedTuple):
    background: str
    foreground: str
    accent: str
    alert: str
    warning: str


class StyleSet(NamedTuple):
    """The text styles that share one background color."""

    text: StyleSpec
    strong: StyleSpec
    muted: StyleSpec
    faint: StyleSpec
    line: StyleSpec
    accent: StyleSpec
    alert: StyleSpec


class EventStyles(NamedTuple):
    """The styles of an event block: its left edge, title, other lines and status mark."""

    edge: StyleSpec
    title: StyleSpec
    detail: StyleSpec
    mark: StyleSpec


class BlockAppearance(NamedTuple):
    """Selects an event block's styles. `is_shaded` separates it from the block directly above."""

    is_selected: bool
    is_faded: bool
    is_filled: bool
    is_shaded: bool


_BASE_COLORS = frozendict(
    dark=BaseColors(
        background="#17181c",
        foreground="#e2e4e9",
        accent="#7aa7ff",
        alert="#ff7b72",
        warning="#e8b04a",
    ),
    light=BaseColors(
        background="#fdfdfd",
        foreground="#24262b",
        accent="#1f62d6",
        alert="#c8372d",
        warning="#9a5b00",
    ),
)
# Small enough that a shaded past block stays much fainter than any upcoming one.
_SHADE_STRENGTH = 0.22
PANEL_BLEND_FACTOR = 0.055
_MAX_DARK_LUMINANCE = 115

_MONOCHROME_STYLES = StyleSet(
    text="none", strong="bold", muted="dim", faint="dim", line="dim", accent="bold", alert="bold"
)
_MONOCHROME_CURSOR_STYLES = StyleSet(
    text="reverse",
    strong="bold reverse",
    muted="reverse",
    faint="reverse",
    line="reverse",
    accent="bold reverse",
    alert="bold reverse",
)


@cache
def blend_colors(base_color: str, overlay_color: str, factor: float) -> str:
    """Interpolate between two #rrggbb colors: `factor` 0 is `base_color`, 1 is `overlay_color`."""
    channel_pairs = zip(_parse_rgb(base_color), _parse_rgb(overlay_color), strict=True)
    channels = [round(base + (overlay - base) * factor) for base, overlay in channel_pairs]
    return "#" + bytes(channels).hex()


def _parse_rgb(color: str) -> bytes:
    return bytes.fromhex(color.removeprefix("#"))


def _get_contrast_color(background: str) -> str:
    red, green, blue = _parse_rgb(background)
    luminance = 0.3 * red + 0.59 * green + 0.11 * blue
    return "#0c0d10" if luminance > _MAX_DARK_LUMINANCE else "#ffffff"


class ColorTheme:
    """A theme adapted to the terminal. With NO_COLOR it uses only text attributes."""

    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        self.name = name
        self.has_color = not environ.get("NO_COLOR")
        self.colors = colors = _BASE_COLORS[name]
        # The 256-color palette has no dark tints. The nearest colors are saturated and alike.
        self._has_tints = name == "light" or environ.get("COLORTERM") in ("truecolor", "24bit")
        self._event_style_cache: dict[tuple[str, BlockAppearance], EventStyles] = {}
        if self.has_color:
            self.page_styles = self._build_style_set(colors.foreground, 0)
            self.panel_styles = self._build_style_set(colors.foreground, PANEL_BLEND_FACTOR)
            self.cursor_styles = self._build_style_set(colors.accent, 0.28)
            self.badge_style = f"bold {colors.background} on {colors.accent}"
        else:
            self.page_styles = _MONOCHROME_STYLES
            self.panel_styles = _MONOCHROME_STYLES
            self.cursor_styles = _MONOCHROME_CURSOR_STYLES
            self.badge_style = "bold reverse"

    def _build_style_set(self, tint: str, blend_factor: float) -> StyleSet:
        colors = self.colors
        background = blend_colors(colors.background, tint, blend_factor)
        return StyleSet(
            text=f"{colors.foreground} on {background}",
            strong=f"bold {colors.foreground} on {background}",
            muted=f"{blend_colors(background, colors.foreground, 0.64)} on {background}",
            faint=f"{blend_colors(background, colors.foreground, 0.45)} on {background}",
            line=f"{blend_colors(background, colors.foreground, 0.15)} on {background}",
            accent=f"bold {colors.accent} on {background}",
            alert=f"{colors.alert} on {background}",
        )

    def get_colored_style(self, color: str, styles: StyleSet) -> StyleSpec:
        """Return the style for text in `color` on the background of `styles`."""
        return f"{styles.text} {color}" if self.has_color else styles.text

    def get_event_styles(self, color: str, appearance: BlockAppearance) -> EventStyles:
        """Return the styles of a block in `color`."""
        cache_key = (color, appearance)
        if cache_key not in self._event_style_cache:
            self._event_style_cache[cache_key] = self._build_event_styles(color, appearance)
        return self._event_style_cache[cache_key]

    def _build_event_styles(self, color: str, appearance: BlockAppearance) -> EventStyles:
        is_selected, is_faded, is_filled, is_shaded = appearance
        if not self.has_color:
            styles = self.cursor_styles if is_selected else self.page_styles
            title_style = styles.strong if is_filled else styles.text
            return EventStyles(
                edge=styles.text,
                title=styles.muted if is_faded else title_style,
                detail=styles.muted,
                mark=styles.muted if is_faded else styles.strong,
            )

        colors = self.colors
        foreground = colors.foreground
        if is_selected:
            text_style = f"{_get_contrast_color(color)} on {color}"
            return EventStyles(
                edge=f"{blend_colors(color, foreground, 0.6)} on {color}",
                title=f"bold {text_style}",
                detail=text_style,
                mark=f"bold {text_style}",
            )

        tint_strength = (0.4 if is_faded else 1) + (_SHADE_STRENGTH if is_shaded else 0)
        if not is_filled:
            background = colors.background
        elif self._has_tints:
            background = blend_colors(colors.background, color, 0.28 * tint_strength)
        else:
            background = blend_colors(colors.background, foreground, 0.16 * tint_strength)
        detail_style = f"{blend_colors(background, foreground, 0.7)} on {background}"
        title_color = foreground if is_filled else blend_colors(color, foreground, 0.45)
        return EventStyles(
            edge=f"{blend_colors(background, color, 0.55 if is_faded else 1)} on {background}",
            title=detail_style if is_faded else f"{title_color} on {background}",
            detail=detail_style,
            mark=detail_style if is_faded else f"bold {colors.warning} on {background}",
        )

    def get_load_style(self, load: float) -> StyleSpec:
        """Return the style of a day whose busy time is the fraction `load` of a full day."""
        colors = self.colors
        if not self.has_color or not load:
            return self.page_styles.text
        tint = colors.accent if self._has_tints else colors.foreground
        background = blend_colors(colors.background, tint, 0.6 * load)
        return f"{colors.foreground} on {background}"
