"""The column that a lesson takes: the text, the question, the task, the step's controls, and the way on."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QScrollArea, QStackedWidget, QWidget

from kernel_explorer.gui.controls.sidebar import Controls
from kernel_explorer.gui.controls.widgets import (
    IconButton,
    Line,
    button,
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
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.gui.teaching.stage import BODY_SIZE, Stage
from kernel_explorer.lessons.cards import task_words
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.recap import STEP, recap
from kernel_explorer.session.document import refusals

_WIDTH, _SHARE = 410, 0.31  # at least these pixels, and of a wider window this much
_PRESENTING_SHARE, _BARE_SHARE = 0.52, 0.25
_SMALLEST = 13  # pixels of type
_FRAME = 130  # pixels that the titles and the buttons take


class LessonPanel(QWidget):
    def __init__(self, window: WindowLayout, player: Player, stage: Stage, hand_in: Callable[[], None]) -> None:
        super().__init__()
        self._player, self._stage, self._document = player, stage, player.document
        self._window, self._canvas = window, window.canvas
        self._fitted_for: object = None
        document = self._document
        self._course, self.title = Line(document), label(role="title", wrap=True)
        self._progress = described(QProgressBar(), "Progress", "How far through the lesson you are.")
        self._progress.setStyleSheet("max-height: 3px")
        self.text, self.recap = ProseView(document, "Lesson text"), ProseView(document, "Your results")
        self.recap.followed.connect(lambda link: player.go(int(link.removeprefix(STEP))))
        self.contents = Contents(player)
        self._pages = QStackedWidget()
        for page in (self.text, self.contents, self.recap):
            self._pages.addWidget(page)
        self.question, self._task_card = QuestionCard(player), Card(player, "Task")
        self.task = self._task_card.words
        self.controls = Controls(document)
        self._shelf = QScrollArea(widgetResizable=True)
        self._shelf.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._shelf.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._shelf.setWidget(panel(column(self.controls, None, spacing=0), "panel"))
        self._index = link("", "List the steps (C).", self.toggle_contents)
        self._index.setAccessibleName("Contents")
        self._more = link(
            "All controls", "Show every control and view, or just this step's (W).", stage.toggle_controls
        )
        self._back = button("Back", "The step before (←, Page Up).", lambda: self.turn(-1))
        self._next = button("Next", "The next step (→, Page Down).", self._go_on, primary=True)
        self._reset = button("Reset", "Put this step back as it began (R).", player.reset)
        self._hand_in = button("Hand in…", "Save your answers as one file, for your teacher.", hand_in, True)
        leave = IconButton(document, "close", "Leave", "Leave the lesson, and return to your own work.", player.leave)
        for name, made in {
            "back": self._back,
            "next": self._next,
            "reset": self._reset,
            "hand-in": self._hand_in,
            "leave": leave,
            "contents": self._index,
            "all-controls": self._more,
        }.items():
            made.setObjectName(f"lesson-{name}")
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the arrow keys turning pages
        self._buttons = panel(row(self._reset, self._hand_in, self._more, None, self._back, self._next))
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
        stage.arranged.connect(self._arrange)
        self._later = QTimer(self, singleShot=True, interval=0)  # once the window has laid itself out
        self._later.timeout.connect(self._arrange)
        stage.arranged.connect(self._later.start)
        document.restyled.connect(self._later.start)
        for watched in (self.controls, self.question.box, self._pages, window):
            watched.installEventFilter(self)
        window.body.insertWidget(0, self)
        stage.reveal_requested.connect(self._reveal)
        player.step_shown.connect(self._show_step)
        player.end_reached.connect(self._show_recap)
        player.reader.changed.connect(self._show_reading)

    def turn(self, by: int) -> None:
        """The recap is a page after the last step."""
        self._player.go(self._player.index) if by < 0 and self.recap.isVisible() else self._player.turn(by)

    def toggle_contents(self) -> None:
        opening = self._pages.currentWidget() is not self.contents
        self._show_heading()
        self._pages.setCurrentWidget(self.contents if opening else self.text)
        self._arrange()
        if opening:
            with refusals(self._document):
                self.contents.fill()
        (self.contents if opening else self._canvas).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.contents.isVisible():
            self.toggle_contents()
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

    def _show_step(self) -> None:
        step = self._stage.step
        assert step
        self._show_heading()
        self._pages.setCurrentWidget(self.text)
        self.text.pictures = step.pictures
        for view in (self.text, self.task, self.question.words):
            view.display(())
        self._show_reading(True)
        if self._stage.asking and not self._stage.presenting:  # a presenter's keys stay shortcuts
            self.question.box.take_focus()

    def _show_heading(self) -> None:
        player, lesson, step = self._player, self._player.lesson, self._stage.step
        assert lesson and step
        self._course.set_text(lesson.chapter_of(player.index) or lesson.title, "muted")
        self._index.setText(f"{player.index + 1} of {len(lesson.steps)} ▾")
        self._progress.setRange(0, len(lesson.steps))
        self._progress.setValue(player.index + 1)
        self.title.setText(step.title)
        self._back.setEnabled(player.index > 0)
        self._next.setProperty("role", "" if self._stage.asking else "primary")  # then Commit is the way on
        self._next.style().polish(self._next)
        last = "Results" if player.has_results and not self._stage.presenting else "Finish"
        self._next.setText(last if player.index == len(lesson.steps) - 1 else "Next")

    def _show_reading(self, first: bool) -> None:
        step, reading = self._stage.step, self._player.reader.reading
        assert step
        self.text.reword(linked(reading.blocks(step.text)), reading.numbers)
        self.question.display(step, self._stage.asking, self._stage.presenting)
        reached = self._player.index in self._player.reached and self._player.reader.has_reading
        reached = reached and not self._stage.presenting  # a rehearsal's success is nothing to an audience
        self._task_card.say(task_words(step, reading, reached), step, "good" if reading.met or reached else "")
        if first:  # the numbers take room too
            self._arrange()
        elif self.text.folded and self.text.isVisible():
            self._shrink_text(self.text.text_size)
        else:
            self._fit_cards(self.text.text_size)

    def _show_recap(self) -> None:
        progress = self._player.progress
        assert progress
        with refusals(self._document):
            self.recap.display(recap(progress.lesson, self._player.results()))
            self._course.set_text(progress.lesson.title, "muted")
            self.title.setText("Your results")
            self._back.setEnabled(True)
            self._next.setText("Finish")
            self._next.setProperty("role", "")
            self._next.style().polish(self._next)
            self._pages.setCurrentWidget(self.recap)
            self._arrange()

    def _go_on(self) -> None:
        self._player.finish() if self._next.text() == "Finish" else self._player.turn(1)

    def _reveal(self) -> None:
        if self._stage.asking and not self._stage.as_slide:
            self.question.box.submit(even_without=True)

    def _fit_shelf(self) -> None:
        wanted, share = self.controls.sizeHint().height(), 0.3 if self._stage.presenting else 0.45
        room = share * self.height() if self._stage.text_shown else self.height() - self._document.theme.px(_FRAME)
        self._shelf.setFixedHeight(min(wanted, max(0, round(room))))

    def _arrange(self) -> None:
        stage, step, page = self._stage, self._stage.step, self._pages.currentWidget()
        on_step, across = page is self.text, self.window().width()
        if step is None or (stage.as_slide and page is not self.contents):
            self.hide()
            return
        if stage.text_shown or stage.asking or not on_step:
            self.setFixedWidth(max(_WIDTH, round(across * (_PRESENTING_SHARE if stage.presenting else _SHARE))))
        else:
            self.setFixedWidth(max(self._document.theme.px(240), round(across * _BARE_SHARE)))
        self.controls.show_only(None if stage.all_controls else step.controls)
        self._more.setText("Fewer controls" if stage.all_controls else "All controls")
        worded = on_step and stage.text_shown
        for part, shown in (
            (self, True),
            (self._buttons, not stage.presenting),
            (self._more, worded and not stage.asking),
            (self._reset, page is not self.recap),
            (self._hand_in, page is self.recap),
            (self._pages, worded or not on_step),
            (self.question, step.question is not None and (worded or (on_step and stage.asking))),
            (self._task_card, bool(step.task) and worded and not stage.asking),
            (self._shelf, on_step and not stage.asking),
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
