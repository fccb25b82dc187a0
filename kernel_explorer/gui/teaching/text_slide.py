"""The text of a step without a scene, as large as the slide has room for."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.prose import TextBlock
from kernel_explorer.lessons.slides import LEAST_PICTURE, TEXT_MARGINS
from kernel_explorer.session.document import Document

_LARGEST = 21  # type, before scaling; under the title's
_MOST_ZOOM = 3  # of a picture, before scaling


class TextSlide(QWidget):
    """Pictures take the room that the words leave. What is too long even for the smallest type scrolls."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._pictures = 0
        self._fitted_for: object = None
        self._blocks: Sequence[TextBlock] = ()
        self.words = ProseView(document, "Slide text")
        self.words.setParent(self)
        self.setObjectName("paper")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def display(self, blocks: Sequence[TextBlock], pictures: Mapping[str, bytes]) -> None:
        if (blocks, pictures) != (self._blocks, self.words.pictures):
            self._blocks, self.words.pictures, self._fitted_for = blocks, pictures, None
            self._pictures = sum(run.kind == "picture" for block in blocks for run in block.runs)
            self.words.display(blocks)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        theme = self._document.theme
        if self._fitted_for == (self.size(), theme):
            return
        self._fitted_for = self.size(), theme
        across, down = round(TEXT_MARGINS[0] * self.width()), round(TEXT_MARGINS[1] * self.window().height())
        self.words.setGeometry(self.rect().adjusted(across, down, -across, -down))
        room, sizes = self.words.height() - 2, range(theme.px(_LARGEST), max(theme.smallest_type, 8) - 1, -1)
        first = bisect_left(sizes, True, key=lambda size: self._height(size, LEAST_PICTURE * size) <= room)
        size = sizes[min(first, len(sizes) - 1)]
        spare = room - self._height(size, LEAST_PICTURE * size)
        if self._pictures and spare > 0:
            self._height(size, LEAST_PICTURE * size + spare // self._pictures - 1)

    def _height(self, text_size: int, tallest_picture: int) -> int:
        """Sets the text so."""
        self.words.picture_limits = _MOST_ZOOM * self._document.theme.scale, tallest_picture
        self.words.set_text_size(text_size)
        return self.words.needed_height()
