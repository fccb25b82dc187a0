"""The column that a lesson takes: the text, the question, the task, the step's controls, and the way on."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QScrollArea, QStackedWidget, QWidget

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import (
    IconButton,
    Line,
    column,
    described,
    label,
    link,
    panel,
    row,
    set_shown,
)
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.cards import Card, QuestionCard
from kernel_explorer.gui.teaching.contents import Contents
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.session.teaching.stage import BODY_SIZE

_WIDTH, _SHARE = 410, 0.31  # at least these pixels, and of a wider window this much
_PRESENTING_SHARE, _BARE_SHARE = 0.52, 0.25
_SMALLEST = 13  # pixels of type
_FRAME = 130  # pixels that the titles and the buttons take


class LessonPanel(QWidget):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__()
        player, page, document = window.session.lessons.player, window.session.lessons.page, window.document
        self._player, self._page, self._stage, self._document = player, page, window.session.stage, document
        self._window, self._canvas = window, window.canvas
        self._fitted_for: object = None
        self._course, self.title = Line(document), label(role="title", wrap=True)
        self._progress = described(QProgressBar(), "Progress", "How far through the lesson you are.")
        self._progress.setStyleSheet("max-height: 3px")
        self.text, self.recap = ProseView(document, "Lesson text"), ProseView(document, "Your results")
        self.recap.followed.connect(page.follow)
        self.contents = Contents(player)
        self._pages = QStackedWidget()
        for each in (self.text, self.contents, self.recap):
            self._pages.addWidget(each)
        self.question, self._task_card = QuestionCard(player, page.answer), Card(player, "Task")
        self.task = self._task_card.words
        self.controls = PanelWidget.following(document, page.controls)
        self._shelf = QScrollArea(widgetResizable=True)
        self._shelf.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._shelf.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._shelf.setWidget(panel(column(self.controls, None, spacing=0), "panel"))
        self._index = link("", "List the steps (C).", page.toggle_contents)
        self._index.setAccessibleName("Contents")
        leave = IconButton(document, "close", "Leave", "Leave the lesson, and return to your own work.", player.leave)
        for name, made in (("leave", leave), ("contents", self._index)):
            made.setObjectName(f"lesson-{name}")
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the arrow keys turning pages
        self._buttons = PanelWidget(document, page.buttons)
        layout = column(
            column(row(self._course, self._index, leave, spacing=2), self._progress, spacing=0),
            *(self.title, self._pages, None, self.question, self._task_card, self._shelf, self._buttons),
            spacing=8,
            margins=(14, 2, 10, 8),
        )
        layout.setStretch(2, 1000)
        self.setLayout(layout)
        self.setMinimumHeight(300)  # else parts that are about to be resized could stretch the window
        self.setObjectName("sidebar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.hide()
        window.arranged.connect(self._arrange)
        self._later = QTimer(self, singleShot=True, interval=0)  # once the window has laid itself out
        self._later.timeout.connect(self._arrange)
        window.arranged.connect(self._later.start)
        document.restyled.connect(self._later.start)
        for watched in (self.controls, self.question.box, self._pages, window):
            watched.installEventFilter(self)
        window.body.insertWidget(0, self)
        page.turned.connect(self._show_page)
        player.step_shown.connect(self._show_step)
        player.reader.changed.connect(self._show_reading)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.contents.isVisible():
            self._page.toggle_contents()
        else:
            event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._window and isinstance(event, QKeyEvent) and not self._stage.presenting:
            return self.question.box.take_typing(event)
        if watched is self.controls and event.type() == QEvent.Type.LayoutRequest:
            self._fit_shelf()
        elif watched is self.question.box and event.type() == QEvent.Type.LayoutRequest:
            self._fit_cards(self.text.text_size)
        elif watched is not self.controls and event.type() == QEvent.Type.Resize:
            self._later.start()
        return False

    def _show_page(self) -> None:
        page, index, count = self._page, self._player.index, len(self._page.lesson.steps)
        self._course.set_text(page.course, "muted")
        self._index.setText(f"{index + 1} of {count} ▾")
        self._progress.setRange(0, count)
        self._progress.setValue(index + 1)
        self.title.setText(page.title)
        if page.showing == "results":
            self.recap.display(page.results)
        self._pages.setCurrentWidget(
            {"step": self.text, "contents": self.contents, "results": self.recap}[page.showing]
        )
        self._arrange()
        if page.showing == "contents":
            self.contents.fill(page.lesson, page.contents)
            self.contents.setFocus()
        elif page.showing == "step":
            self._canvas.setFocus()

    def _show_step(self) -> None:
        self.text.pictures = self._page.step.pictures
        for view in (self.text, self.task, self.question.words):
            view.display(())
        self._show_reading(True)
        if self._stage.asking and not self._stage.presenting:  # a presenter's keys stay shortcuts
            self.question.box.take_focus()

    def _show_reading(self, first: bool) -> None:
        page = self._page
        self.text.reword(page.text(), self._player.reader.reading.numbers)
        self.question.display(page.question_card(), page.step, self._stage.asking)
        self._task_card.say(page.task_card(), page.step)
        if first:  # the numbers take room too
            self._arrange()
        elif self.text.folded and self.text.isVisible():
            self._shrink_text(self.text.text_size)
        else:
            self._fit_cards(self.text.text_size)

    def _fit_shelf(self) -> None:
        wanted, share = self.controls.sizeHint().height(), 0.3 if self._stage.presenting else 0.45
        room = share * self.height() if self._stage.text_shown else self.height() - self._document.theme.px(_FRAME)
        self._shelf.setFixedHeight(min(wanted, max(0, round(room))))

    def _arrange(self) -> None:
        stage, across = self._stage, self.window().width()
        if not self._page.shown:
            self.hide()
            return
        parts = self._page.parts()
        if parts.words or stage.asking:
            self.setFixedWidth(max(_WIDTH, round(across * (_PRESENTING_SHARE if stage.presenting else _SHARE))))
        else:
            self.setFixedWidth(max(self._document.theme.px(240), round(across * _BARE_SHARE)))
        self._buttons.sync()
        for part, shown in (
            (self, True),
            (self._buttons, not self._buttons.empty),
            (self._pages, parts.words),
            (self.question, parts.question),
            (self._task_card, parts.task),
            (self._shelf, parts.controls),
        ):
            set_shown(part, shown)
        for card in (self.question, self._task_card):
            card.repaint_edge()
        self._fit_shelf()
        self._fit_text()

    def _fit_text(self) -> None:
        """The largest type in which the text and the cards need no scrolling.

        During a drag the type only ever shrinks, when a longer number, verdict or hint needs it, so it cannot flicker.
        """
        largest = self._document.theme.px(BODY_SIZE if self._stage.presenting else TEXT_SIZE)
        self.recap.set_text_size(largest)
        state = self._player.reader.page, self._room(), self.width(), largest, self._player.reader.has_reading
        if state != self._fitted_for:
            self._fitted_for = state
            self._shrink_text(largest)

    def _room(self) -> int:
        """For the text and the cards together."""
        if layout := self.layout():
            layout.activate()
        cards = (card for card in (self.question, self._task_card) if not card.isHidden())
        return self._pages.height() + sum(card.height() for card in cards)

    def _shrink_text(self, largest: int) -> None:
        """Presented type keeps its size, and scrolls."""
        room = self._room()
        for size in range(largest, largest - 1 if self._stage.presenting else min(largest, _SMALLEST) - 1, -1):
            self.text.set_text_size(size)
            if self.text.needed_height() + self._fit_cards(size) <= room:
                break

    def _fit_cards(self, size: int) -> int:
        cards = self.question, self._task_card
        most = max(60, self.height() // (4 if self._stage.presenting else 3))
        return sum(card.fit(size, most) for card in cards)
