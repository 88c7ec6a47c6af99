"""A rectangle of terminal cells. Unlike Textual's, it can be used before Textual is imported."""

from typing import NamedTuple


class Region(NamedTuple):
    """The cells from (`x`, `y`) up to, but not including, (`right`, `bottom`)."""

    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def line_range(self) -> range:
        return range(self.y, self.y + self.height)

    def contains_point(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom
