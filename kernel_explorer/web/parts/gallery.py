"""Thumbnails of the built-in data sets."""

from collections.abc import Callable
from functools import partial

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.session.controls.declarations import Tiles
from kernel_explorer.session.controls.thumbnails import draw_thumbnail, tile_title
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import Element, block, button, icon, span, truth

_BOX = Rect(0, 0, 52, 34)


class GalleryTiles:
    def __init__(self, display: Display, outdate: Callable[[], None]) -> None:
        self._display, self._outdate = display, outdate
        self._shows_more = False

    def element(self, control: Tiles) -> Element:
        more = button(
            "gallery-more",
            "tile",
            partial(self._show_more, not self._shows_more),
            span("thumbnail", icon("more")),
            control.text,
            title=control.tip,
            aria_expanded=truth(self._shows_more),
            aria_pressed=truth(control.current in control.more),
        )
        tile = partial(self._tile, control)
        return block("tiles", *map(tile, control.first), more, *map(tile, control.more if self._shows_more else ()))

    def _tile(self, control: Tiles, name: str) -> Element:
        def load() -> None:
            self._show_more(False)
            control.action(name)

        draw = partial(draw_thumbnail, rect=_BOX, name=name)
        picture = self._display.small_picture(f"gallery-{name}", _BOX, None, draw, "thumbnail")
        tip, is_current = GALLERY[name].description, name == control.current
        return button(
            f"gallery-{name}", "tile", load, picture, tile_title(name), title=tip, aria_pressed=truth(is_current)
        )

    def _show_more(self, shown: bool) -> None:
        self._shows_more = shown
        self._outdate()
