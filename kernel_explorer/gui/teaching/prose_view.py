"""The lessons' text on screen: typeset formulas, folds, and numbers that change in place."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QKeyEvent,
    QPainter,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextOption,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QTextBrowser

from kernel_explorer.errors import InputError
from kernel_explorer.gui.document import Document
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.typeset import SIZE, TypesetFormula, typeset

TEXT_SIZE = 14
_FORMULA_EM = {"formula": 1.2, "display": 1.25}  # the formulas' face is small for its size
_SCROLL_BAR = 12
_TURNING = Qt.Key.Key_Left, Qt.Key.Key_Right


class ProseView(QTextBrowser):
    """The document is built with a cursor, never from HTML, and can load nothing."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self._document = document
        self._blocks: Sequence[TextBlock] = ()
        self._numbers: dict[str, str] = {}
        self._places: list[tuple[str, int, QTextCharFormat]] = []  # each number's measure, position and look
        self._unfolded: set[int] = set()
        self._built: object = None
        self.text_size = document.theme.px(TEXT_SIZE)
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setUndoRedoEnabled(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)  # the same with or without a scroll bar
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setStyleSheet("QTextBrowser { border: none; background: transparent; }")
        self.anchorClicked.connect(self._fold_clicked)
        document.restyled.connect(self._build)

    @property
    def folded(self) -> bool:
        return not self._unfolded

    def display(self, blocks: Sequence[TextBlock], numbers: Mapping[str, str] = {}, unfolded: bool = False) -> None:
        self._blocks, self._numbers = blocks, dict(numbers)
        self._unfolded = set(range(len(blocks) * unfolded))
        self._built = None
        self._build()
        self.verticalScrollBar().setValue(0)

    def reword(self, blocks: Sequence[TextBlock], numbers: Mapping[str, str]) -> None:
        """The same text as it reads now. Open folds stay open, and the reader's place is kept."""
        if blocks == self._blocks:
            self.show_numbers(numbers)
            return
        opened = [block for index, block in enumerate(self._blocks) if index in self._unfolded]
        self._blocks, self._numbers, self._built = blocks, dict(numbers), None
        self._unfolded = {index for index, block in enumerate(blocks) if block in opened}
        self._build()

    def set_text_size(self, pixels: int) -> None:
        self.text_size = pixels
        self._build()

    def show_numbers(self, numbers: Mapping[str, str]) -> None:
        """Only the digits are replaced."""
        old, self._numbers = self._numbers, dict(numbers)
        if all(old.get(name) == numbers.get(name) for name, _, _ in self._places):
            return
        cursor, shift, places, scrolled = QTextCursor(self.document()), 0, [], self.verticalScrollBar().value()
        cursor.beginEditBlock()
        for name, start, look in self._places:
            before, after = old.get(name, "…"), numbers.get(name, "…")
            places.append((name, start + shift, look))
            if before != after:
                cursor.setPosition(start + shift)
                cursor.setPosition(start + shift + len(before), QTextCursor.MoveMode.KeepAnchor)
                cursor.insertText(after, look)
                shift += len(after) - len(before)
        cursor.endEditBlock()
        self._places = places
        self.verticalScrollBar().setValue(scrolled)

    def needed_height(self) -> int:
        return math.ceil(self.document().size().height())

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        return QImage(1, 1, QImage.Format.Format_Mono)  # anything less, and Qt would go on to look on the disk

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._build()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore() if event.key() in _TURNING else super().keyPressEvent(event)

    def _fold_clicked(self, url: QUrl) -> None:
        """An opened fold comes into sight."""
        index = int(url.toString().removeprefix("#fold-"))
        self._unfolded ^= {index}
        self._build()
        if index in self._unfolded:
            self.scrollToAnchor(f"fold-{index}")

    def _build(self) -> None:
        room, theme = max(60, self.width() - _SCROLL_BAR), self._document.theme
        state = room, theme, self.text_size, frozenset(self._unfolded), self.devicePixelRatioF()
        if state == self._built:
            return
        self._built, self._places = state, []
        text, scrolled = self.document(), self.verticalScrollBar().value()
        text.clear()
        text.setDocumentMargin(0)
        self.setLineWrapColumnOrWidth(room)
        cursor, hidden = QTextCursor(text), False
        cursor.beginEditBlock()
        for index, block in enumerate(self._blocks):
            if block.kind in ("fold", "heading"):
                hidden = block.kind == "fold" and index not in self._unfolded
            elif hidden:
                continue
            layout, look = self._block_format(block, first=index == 0), self._look(block, index)
            cursor.insertBlock(layout, look) if index else cursor.setBlockFormat(layout)
            cursor.setBlockCharFormat(look)
            cursor.insertText({"item": "•\t", "fold": "▸ " if hidden else "▾ "}.get(block.kind, ""), look)
            for run in block.runs:
                self._insert(cursor, run, QTextCharFormat(look), room - layout.leftMargin())
        cursor.endEditBlock()
        self.setTextCursor(QTextCursor(text))  # else it is at the end, and Qt scrolls there
        self.needed_height()  # lays it out, so that the scroll bar has its range
        self.verticalScrollBar().setValue(scrolled)

    def _block_format(self, block: TextBlock, first: bool) -> QTextBlockFormat:
        made, size = QTextBlockFormat(), self.text_size
        made.setTopMargin(0 if first else size * {"heading": 1.3, "item": 0.3, "entry": 0.3}.get(block.kind, 0.65))
        made.setLineHeight(size * 1.42, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        if block.kind == "display":
            made.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        if indent := size * {"item": 1.1, "entry": 17}.get(block.kind, 0):
            made.setLeftMargin(indent)
            made.setTextIndent(-indent)
            made.setTabPositions([QTextOption.Tab(indent, QTextOption.TabType.LeftTab)])
        return made

    def _look(self, block: TextBlock, index: int) -> QTextCharFormat:
        theme, look, font = self._document.theme, QTextCharFormat(), QFont(self.font().family())
        font.setPixelSize(round(self.text_size * (1.15 if block.kind == "heading" else 1)))
        font.setBold(block.kind in ("heading", "fold"))
        look.setFont(font)
        look.setForeground(QColor(theme.accent if block.kind == "fold" else theme.ink))
        if block.kind == "fold":
            look.setAnchor(True)
            look.setAnchorHref(f"#fold-{index}")
            look.setAnchorNames([f"fold-{index}"])
        return look

    def _insert(self, cursor: QTextCursor, run: TextRun, look: QTextCharFormat, room: float) -> None:
        if run.kind == "branch":  # the editor's preview shows every branch
            look.setForeground(QColor(self._document.theme.muted))
            cursor.insertText(f"‹{run.content}›", look)
            return
        if run.kind in _FORMULA_EM:
            try:
                self._insert_formula(cursor, run, look, room)
                return
            except InputError:  # the editor names the mistake; here the source has to do
                look.setForeground(QColor(self._document.theme.alarm))
        if run.bold or run.kind == "number":
            look.setFontWeight(QFont.Weight.Bold)
        look.setFontItalic(run.italic)
        if run.kind == "code":
            look.setBackground(QColor(self._document.theme.grid))
        if run.kind == "number":
            look.setForeground(QColor(self._document.theme.accent))
            self._places.append((run.content, cursor.position(), look))
        unbroken = run.content.replace(" = ", "\u00a0=\u00a0")
        cursor.insertText(self._numbers.get(run.content, "…") if run.kind == "number" else unbroken, look)

    def _insert_formula(self, cursor: QTextCursor, run: TextRun, look: QTextCharFormat, room: float) -> None:
        formula = typeset(run.content, run.kind == "display")
        zoom = min(self.text_size * _FORMULA_EM[run.kind] / SIZE, (room - 2) / formula.width)
        font = _font_descending(look.font().family(), math.ceil(formula.depth * zoom))
        ascent, descent = math.ceil((formula.height - formula.depth) * zoom), QFontMetrics(font).descent()
        tint, density = look.foreground().color().name(), self.devicePixelRatioF()
        picture = _picture(formula, tint, zoom, ascent, descent, density)
        name = f"formula-{picture.cacheKey()}"
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        image = QTextImageFormat()
        image.merge(look)
        image.setFont(font)
        image.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
        image.setName(name)
        image.setWidth(math.ceil(formula.width * zoom))
        image.setHeight(ascent + descent)
        cursor.insertImage(image)


@lru_cache(maxsize=100)
def _font_descending(family: str, depth: int) -> QFont:
    """Qt sinks a picture below the baseline by its font's descent, so a formula gets a font that sinks it enough."""
    font = QFont(family)
    for pixels in range(max(1, 2 * depth), 12 * depth + 2):
        font.setPixelSize(pixels)
        if QFontMetrics(font).descent() >= depth:
            break
    return font


@lru_cache(maxsize=100)
def _renderer(formula: TypesetFormula, tint: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(formula.svg(tint)))


@lru_cache(maxsize=300)
def _picture(formula: TypesetFormula, tint: str, zoom: float, ascent: int, descent: int, density: float) -> QImage:
    width, height = math.ceil(formula.width * zoom), ascent + descent
    picture = QImage(round(width * density), round(height * density), QImage.Format.Format_ARGB32_Premultiplied)
    picture.setDevicePixelRatio(density)
    picture.fill(Qt.GlobalColor.transparent)
    top = ascent - (formula.height - formula.depth) * zoom
    with QPainter(picture) as painter:
        _renderer(formula, tint).render(painter, QRectF(0, top, formula.width * zoom, formula.height * zoom))
    return picture
