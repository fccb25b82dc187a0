"""The column that a lesson takes: the text, the task, the step's controls, and the way on."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QScrollArea, QStackedWidget, QWidget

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
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.gui.teaching.stage import Stage
from kernel_explorer.lessons.lesson import step_entry
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.replay import StepReading

_WIDTH, _SHARE = 410, 0.31  # at least these pixels, and of a wider window this much
_PRESENTING_SHARE, _BARE_SHARE = 0.4, 0.25
_SMALLEST, _SMALLEST_PRESENTED = 13, 15  # pixels of type
_FRAME = 130  # pixels that the titles and the buttons take


class LessonPanel(QWidget):
    def __init__(self, window: WindowLayout, player: Player, stage: Stage) -> None:
        super().__init__()
        self._player, self._stage, self._document = player, stage, player.document
        self._canvas = window.canvas
        self._fitted_for: object = None
        document = self._document
        self._course, self.title = Line(document), label(role="title", wrap=True)
        self._progress = described(QProgressBar(), "Progress", "How far through the lesson you are.")
        self._progress.setStyleSheet("max-height: 3px")
        self.text, self.task = ProseView(document, "Lesson text"), ProseView(document, "Task")
        self.contents = described(QListWidget(), "Contents", "Click a step to go there. ○ has a goal; ✓ you met it.")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setSpacing(2)
        self.contents.itemClicked.connect(self._jump)
        self.contents.itemActivated.connect(self._jump)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.text)
        self._pages.addWidget(self.contents)
        self._card = panel(column(self.task, margins=(10, 6, 0, 7)), "task")
        self.controls = Controls(document)
        self._shelf = QScrollArea(widgetResizable=True)
        self._shelf.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._shelf.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._shelf.setWidget(panel(column(self.controls, None, spacing=0), "panel"))
        self.controls.installEventFilter(self)
        self._index = link("", "List the steps (C).", self.toggle_contents)
        self._index.setAccessibleName("Contents")
        self._more = link("All controls", "Show every control and view, or just this step's.", stage.toggle_controls)
        self._back = button("Back", "The step before (←, Page Up).", lambda: player.turn(-1))
        self._next = button("Next", "The next step (→, Page Down).", self._go_on, primary=True)
        reset = button("Reset", "Put this step back as it began (R).", player.reset)
        leave = IconButton(document, "close", "Leave", "Leave the lesson, and return to your own work.", player.leave)
        for name, made in {
            "back": self._back,
            "next": self._next,
            "reset": reset,
            "leave": leave,
            "contents": self._index,
            "all-controls": self._more,
        }.items():
            made.setObjectName(f"lesson-{name}")
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the arrow keys turning pages
        layout = column(
            column(row(self._course, self._index, leave, spacing=2), self._progress, spacing=0),
            self.title,
            self._pages,
            None,
            self._card,
            self._shelf,
            row(reset, self._more, None, self._back, self._next),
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
        self._pages.installEventFilter(self)
        window.installEventFilter(self)
        window.body.insertWidget(0, self)
        player.step_shown.connect(self._show_step)
        player.reading_shown.connect(self._show_reading)

    def _show_step(self) -> None:
        lesson, index, step = self._player.lesson, self._player.index, self._stage.step
        assert lesson and step
        self._course.set_text(lesson.title, "muted")
        self._index.setText(f"{index + 1} of {len(lesson.steps)} ▾")
        self._progress.setRange(0, len(lesson.steps))
        self._progress.setValue(index + 1)
        self.title.setText(step.title)
        self._back.setEnabled(index > 0)
        self._next.setText("Finish" if index == len(lesson.steps) - 1 else "Next")
        self._pages.setCurrentWidget(self.text)
        self.text.display(StepReading({}).blocks(step.text))
        self.task.display(())
        self._show_task(StepReading({}))
        self._arrange()

    def _show_reading(self, reading: StepReading, first: bool) -> None:
        assert self._stage.step
        self.text.reword(reading.blocks(self._stage.step.text), reading.numbers)
        self._show_task(reading)
        if first:  # the numbers take room too
            self._arrange()
        elif self.text.folded and self.text.isVisible():
            self._shrink_text(self.text.text_size)

    def toggle_contents(self) -> None:
        lesson, opening = self._player.lesson, self._pages.currentWidget() is self.text
        assert lesson
        self.contents.clear()
        for i, step in enumerate(lesson.steps):
            mark = ("  ✓" if i in self._player.reached else "  ○") * bool(step.goal)
            self.contents.addItem(step_entry(i, step) + mark)
        self._pages.setCurrentWidget(self.contents if opening else self.text)
        self._arrange()
        self.contents.setCurrentRow(self._player.index)
        (self.contents if opening else self._canvas).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.contents.isVisible():
            self.toggle_contents()
        else:
            event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.controls and event.type() == QEvent.Type.LayoutRequest:
            self._fit_shelf()
        elif watched is not self.controls and event.type() == QEvent.Type.Resize:
            self._later.start()
        return False

    def _go_on(self) -> None:
        self._player.finish() if self._next.text() == "Finish" else self._player.turn(1)

    def _jump(self, item: QListWidgetItem) -> None:
        self._player.go(self.contents.row(item))

    def _show_task(self, reading: StepReading) -> None:
        step = self._stage.step
        assert step
        word = "Try it. " if step.goal is None else "✓ Done. " if reading.met else "Goal. "
        first, *rest = reading.blocks(reading.task_text(step)) or (TextBlock("paragraph", ()),)
        self.task.reword(
            (TextBlock("paragraph", (TextRun("text", word, bold=True), *first.runs)), *rest), reading.numbers
        )
        self._paint_card()
        self.task.setFixedHeight(self._task_height())

    def _paint_card(self) -> None:
        theme = self._document.theme
        fill, edge = (theme.paper, theme.good) if self._player.met else (theme.soft, theme.soft)
        sheet = f"#task {{ background: {fill}; border: 2px solid {edge}; border-radius: 8px; }}"
        if sheet != self._card.styleSheet():
            self._card.setStyleSheet(sheet)

    def _task_height(self) -> int:
        return min(self.task.needed_height() + 2, max(60, self.height() // 3))

    def _fit_shelf(self) -> None:
        wanted = self.controls.sizeHint().height()
        room = 0.45 * self.height() if self._stage.text_shown else self.height() - self._document.theme.px(_FRAME)
        self._shelf.setFixedHeight(min(wanted, max(0, round(room))))

    def _arrange(self) -> None:
        stage, step = self._stage, self._stage.step
        if step is None:
            self.hide()
            return
        listing, across = self._pages.currentWidget() is self.contents, self.window().width()
        if stage.text_shown or listing:
            self.setFixedWidth(max(_WIDTH, round(across * (_PRESENTING_SHARE if stage.presenting else _SHARE))))
        else:
            self.setFixedWidth(max(self._document.theme.px(240), round(across * _BARE_SHARE)))
        self.controls.show_only(None if stage.all_controls else step.controls)
        set_shown(self, stage.text_shown or listing or not (stage.presenting and self.controls.empty))
        self._more.setText("Fewer controls" if stage.all_controls else "All controls")
        set_shown(self._more, not stage.presenting and stage.text_shown)
        set_shown(self._pages, stage.text_shown or listing)
        set_shown(self._card, bool(step.task) and stage.text_shown and not listing)
        set_shown(self._shelf, not listing)
        self._paint_card()
        self._fit_shelf()
        self._fit_text()

    def _fit_text(self) -> None:
        """The largest type in which the text and the task need no scrolling, which an audience cannot do.

        During a drag the type only ever shrinks, when a longer number, verdict or hint needs it, so it cannot flicker.
        """
        largest = self._document.theme.px(TEXT_SIZE)
        state = self._stage.step, self._room(), self.width(), largest, self._player.has_reading
        if state != self._fitted_for and self.text.isVisible():
            self._fitted_for = state
            self._shrink_text(largest)

    def _room(self) -> int:
        """For the text and the task together."""
        if layout := self.layout():
            layout.activate()
        return self._pages.height() + self.task.height() * (not self._card.isHidden())

    def _shrink_text(self, largest: int) -> None:
        room, carded = self._room(), not self._card.isHidden()
        for size in range(largest, min(largest, _SMALLEST_PRESENTED if self._stage.presenting else _SMALLEST) - 1, -1):
            self.text.set_text_size(size)
            self.task.set_text_size(size)
            if self.text.needed_height() + self._task_height() * carded <= room:
                break
        self.task.setFixedHeight(self._task_height())
