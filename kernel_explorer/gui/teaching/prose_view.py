"""The lessons' text on screen: typeset formulas, folds, links, pictures, and numbers that change in place."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import (
    QAccessible,
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QKeyEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextOption,
)
from PySide6.QtWidgets import QTextBrowser

from kernel_explorer.drawing.theme import rgb
from kernel_explorer.errors import InputError
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.keys import with_native_keys
from kernel_explorer.gui.speech import Spoken
from kernel_explorer.gui.teaching.formula_images import font_descending, formula_image
from kernel_explorer.gui.teaching.selectable_text import COPIED_AS, SelectableText
from kernel_explorer.lessons.links import SHOW, TERM, definition
from kernel_explorer.lessons.pictures import decoded
from kernel_explorer.lessons.prose import SIGN_TINTS, TextBlock, TextRun, formula_source
from kernel_explorer.lessons.spoken import formula_in_words, spoken
from kernel_explorer.lessons.typeset import ON_SCREEN, SIZE, typeset
from kernel_explorer.session.document import Document

TEXT_SIZE = 14
_TALLEST_PICTURE = 18  # in sizes of type
_SCROLL_BAR = 12
_TURNING, _SCROLLING = (Qt.Key.Key_Left, Qt.Key.Key_Right), (Qt.Key.Key_Up, Qt.Key.Key_Down)


class ProseView(SelectableText, Spoken):
    """The document is built with a cursor, never from HTML, and can load nothing."""

    spoken_role = QAccessible.Role.StaticText
    opened = Signal(int, int)  # a fold or an entry, with its top and bottom in pixels
    closed = Signal()
    followed = Signal(str)  # a link that is neither to the canvas nor to the glossary

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        self._document = document
        self._blocks: Sequence[TextBlock] = ()
        self._numbers: dict[str, str] = {}
        self._places: list[tuple[str, int, QTextCharFormat]] = []  # each number's measure, position and look
        self._unfolded: set[int] = set()
        self._fold_places: dict[int, int] = {}  # each fold's position, by the index of its block
        self._built: object = None
        self._links: list[tuple[int, str]] = []  # each with the index of its block
        self._defined: tuple[int, str] | None = None  # the term whose glossary entry is open
        self._entry_place = 0
        self.pictures: Mapping[str, bytes] = {}
        self.picture_limits: tuple[float, int] | None = None  # their largest zoom and height, if not the usual
        self.text_size = document.theme.px(TEXT_SIZE)
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setUndoRedoEnabled(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)  # the same with or without a scroll bar
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._restyle()
        self.anchorClicked.connect(self._clicked)
        self.highlighted.connect(self._hovered)
        follow(document.restyled, self, self._restyle)

    @property
    def folded(self) -> bool:
        return not self._unfolded and not self._defined

    def display(self, blocks: Sequence[TextBlock], numbers: Mapping[str, str] = {}, unfolded: bool = False) -> None:
        self._blocks, self._numbers = blocks, dict(numbers)
        self._unfolded = set(range(len(blocks) * unfolded))
        self._built = self._defined = None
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

    def show_whole(self, text_size: int, width: int) -> int:
        """Take this width, and the height at which nothing scrolls. Returns that height."""
        self.text_size = text_size
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(width)
        self._build()
        self.setFixedHeight(self.needed_height() + 2)
        return self.height()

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

    def spoken_value(self) -> str:
        return with_native_keys(spoken((block for _, block, _ in self._shown_blocks()), self._numbers))

    def needed_height(self) -> int:
        return math.ceil(self.document().size().height())

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        return QImage(1, 1, QImage.Format.Format_Mono)  # anything less, and Qt would go on to look on the disk

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._build()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _TURNING or (event.key() in _SCROLLING and not self.verticalScrollBar().maximum()):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered(QUrl())

    def _restyle(self) -> None:
        """The selection is deeper than a card's wash, so that it shows there too."""
        theme = self._document.theme
        wash = QColor(*map(round, 0.75 * rgb(theme.soft) + 0.25 * rgb(theme.accent))).name()
        look = f"border: none; background: transparent; selection-background-color: {wash};"
        self.setStyleSheet(f"QTextBrowser {{ {look} }}")
        self._build()

    def _hovered(self, url: QUrl) -> None:
        kind, _, place = url.toString().partition("-")
        link = self._links[int(place)][1] if kind == "#link" and int(place) < len(self._links) else ""
        self._document.set_interaction(spotlight=link.removeprefix(SHOW) if link.startswith(SHOW) else "")

    def _clicked(self, url: QUrl) -> None:
        """An opened fold or entry comes into sight."""
        kind, _, place = url.toString().partition("-")
        index = int(place)
        if kind == "#fold":
            self._unfolded ^= {index}
            self._build()
            if index in self._unfolded:
                self._bring_into_sight(self._fold_places[index], self.document().characterCount() - 1)
            else:
                self.closed.emit()
        elif (link := self._links[index][1]).startswith(TERM):
            self._defined = None if self._defined == self._links[index] else self._links[index]
            self._build()
            if self._defined:
                self._bring_into_sight(self._entry_place, self._entry_place)
            else:
                self.closed.emit()
        elif not link.startswith(SHOW):
            self.followed.emit(link)

    def _bring_into_sight(self, start: int, end: int) -> None:
        """The blocks from one position of the text to another, or as many of the first as there is room for."""
        text, bar = self.document(), self.verticalScrollBar()
        first, last = (text.documentLayout().blockBoundingRect(text.findBlock(each)) for each in (start, end))
        top, bottom = math.floor(first.top()), math.ceil(last.bottom()) + 4
        self.opened.emit(top, bottom)
        bar.setValue(min(top, max(bar.value(), bottom - self.viewport().height())))

    def _shown_blocks(self) -> Iterator[tuple[int, TextBlock, bool]]:
        """Each with its index, and whether it is a closed fold."""
        hidden = False
        for index, block in enumerate(self._blocks):
            if block.kind in ("fold", "heading"):
                hidden = block.kind == "fold" and index not in self._unfolded
            elif hidden:
                continue
            yield index, block, hidden
            if self._defined and self._defined in ((index, run.link) for run in block.runs):
                with suppress(KeyError):  # the editor names the mistake
                    yield index, definition(self._defined[1]), False

    def _build(self) -> None:
        room, theme = max(60, self.width() - _SCROLL_BAR), self._document.theme
        state = (
            room,
            theme,
            self.text_size,
            frozenset(self._unfolded),
            self._defined,
            self.devicePixelRatioF(),
            self.picture_limits,
        )
        if state == self._built:
            return
        self._built, self._places, self._links = state, [], []
        text, scrolled = self.document(), self.verticalScrollBar().value()
        text.clear()
        text.setDocumentMargin(0)
        self.setLineWrapColumnOrWidth(room)
        cursor = QTextCursor(text)
        cursor.beginEditBlock()
        for count, (index, block, closed) in enumerate(self._shown_blocks()):
            layout, look = self._block_format(block, first=count == 0), self._look(block, index)
            cursor.insertBlock(layout, look) if count else cursor.setBlockFormat(layout)
            cursor.setBlockCharFormat(look)
            self._entry_place = cursor.position() if block.kind == "note" else self._entry_place
            if block.kind == "fold":
                self._fold_places[index] = cursor.position()
            marker = QTextCharFormat(look)
            if block.marker in SIGN_TINTS:
                marker.setForeground(QColor(getattr(theme, SIGN_TINTS[block.marker])))
            cursor.insertText(
                {"item": f"{block.marker}\t", "fold": "▸ " if closed else "▾ "}.get(block.kind, ""), marker
            )
            for run in block.runs:
                self._insert(cursor, run, self._linked(look, run, index), room - layout.leftMargin())
        cursor.endEditBlock()
        self.setTextCursor(QTextCursor(text))  # else it is at the end, and Qt scrolls there
        self.needed_height()  # lays it out, so that the scroll bar has its range
        self.verticalScrollBar().setValue(scrolled)

    def _block_format(self, block: TextBlock, first: bool) -> QTextBlockFormat:
        made, size = QTextBlockFormat(), self.text_size
        made.setTopMargin(
            0 if first else size * {"heading": 1.3, "item": 0.3, "entry": 0.3, "aside": 0.25}.get(block.kind, 0.65)
        )
        made.setLineHeight(size * 1.42, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        if block.kind in ("display", "picture"):
            made.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        if block.kind == "note":
            made.setBackground(QColor(self._document.theme.soft))
            made.setLeftMargin(size)
        if indent := size * {"item": 1.1 if block.marker == "•" else 1.7, "entry": 17}.get(block.kind, 0):
            made.setLeftMargin(indent)
            made.setTextIndent(-indent)
            made.setTabPositions([QTextOption.Tab(indent, QTextOption.TabType.LeftTab)])
        return made

    def _look(self, block: TextBlock, index: int) -> QTextCharFormat:
        theme, look, font = self._document.theme, QTextCharFormat(), QFont(self.font().family())
        font.setPixelSize(round(self.text_size * (1.15 if block.kind == "heading" else 1)))
        font.setBold(block.kind in ("heading", "fold"))
        look.setFont(font)
        look.setForeground(QColor({"fold": theme.accent, "aside": theme.muted}.get(block.kind, theme.ink)))
        if block.kind == "fold":
            look.setAnchor(True)
            look.setAnchorHref(f"#fold-{index}")
        return look

    def _linked(self, plain: QTextCharFormat, run: TextRun, index: int) -> QTextCharFormat:
        """A term has a dotted line under it, and words that light something up a solid one. Other links are tinted."""
        look, theme, styles = QTextCharFormat(plain), self._document.theme, QTextCharFormat.UnderlineStyle
        if run.link and run.kind != "picture":
            look.setAnchor(True)
            look.setAnchorHref(f"#link-{len(self._links)}")
            self._links.append((index, run.link))
            if run.kind == "text" and run.link.startswith((TERM, SHOW)):
                look.setUnderlineStyle(styles.DotLine if run.link.startswith(TERM) else styles.SingleUnderline)
                look.setUnderlineColor(QColor(theme.muted if run.link.startswith(TERM) else theme.accent))
            elif not run.link.startswith((TERM, SHOW)):
                look.setForeground(QColor(theme.accent))
        return look

    def _insert_picture(self, cursor: QTextCursor, run: TextRun, room: float) -> None:
        source = decoded(self.pictures[run.link])
        zoom, tallest = self.picture_limits or (self._document.theme.scale, _TALLEST_PICTURE * self.text_size)
        largest = zoom, (room - 2) / source.width, tallest / source.height
        width, height = (max(1, round(side * min(largest))) for side in source.size)
        sharp = source.resize(
            (math.ceil(width * self.devicePixelRatioF()), math.ceil(height * self.devicePixelRatioF()))
        )
        picture = QImage(sharp.tobytes(), *sharp.size, 3 * sharp.width, QImage.Format.Format_RGB888).copy()
        image = QTextImageFormat()
        image.setName(f"picture-{picture.cacheKey()}")
        image.setWidth(width)
        image.setHeight(height)
        image.setProperty(QTextImageFormat.Property.ImageAltText, run.content)
        image.setProperty(COPIED_AS, run.content)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(image.name()), picture)
        cursor.insertImage(image)

    def _insert(self, cursor: QTextCursor, run: TextRun, look: QTextCharFormat, room: float) -> None:
        if run.kind == "picture":
            with suppress(KeyError, InputError):
                return self._insert_picture(cursor, run, room)
            run = replace(run, content=run.source)
        if run.kind == "branch":  # the editor's preview shows every branch
            look.setForeground(QColor(self._document.theme.muted))
            cursor.insertText(f"‹{run.content}›", look)
            return
        if run.kind in ON_SCREEN:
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
        if run.kind == "text" and run.bold and run.content[:1] in SIGN_TINTS:
            look.setForeground(QColor(getattr(self._document.theme, SIGN_TINTS[run.content[0]])))
        if run.kind == "number":
            look.setForeground(QColor(self._document.theme.accent))
            self._places.append((run.content, cursor.position(), look))
        unbroken = with_native_keys(run.content).replace(" = ", "\u00a0=\u00a0")
        cursor.insertText(self._numbers.get(run.content, "…") if run.kind == "number" else unbroken, look)

    def _insert_formula(self, cursor: QTextCursor, run: TextRun, look: QTextCharFormat, room: float) -> None:
        formula = typeset(run.content, run.kind == "display")
        zoom = min(self.text_size * ON_SCREEN[run.kind] / SIZE, (room - 2) / formula.width)
        font = font_descending(look.font().family(), math.ceil(formula.depth * zoom))
        ascent, descent = math.ceil((formula.height - formula.depth) * zoom), QFontMetrics(font).descent()
        tint, density = look.foreground().color().name(), self.devicePixelRatioF()
        picture = formula_image(formula, tint, zoom, ascent, descent, density)
        name = f"formula-{picture.cacheKey()}"
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        image = QTextImageFormat()
        image.merge(look)
        image.setFont(font)
        image.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
        image.setName(name)
        words = formula_in_words(run.content, run.kind == "display")
        image.setProperty(QTextImageFormat.Property.ImageAltText, words)
        image.setProperty(COPIED_AS, formula_source(run))
        image.setWidth(math.ceil(formula.width * zoom))
        image.setHeight(ascent + descent)
        cursor.insertImage(image)
