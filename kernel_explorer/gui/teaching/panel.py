"""The column that a lesson takes: the text, the question, the task, the step's controls, and the way on."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QProgressBar, QScrollArea, QWidget

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import (
    column,
    described,
    label,
    panel,
    set_shown,
)
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.cards import Card, QuestionCard
from kernel_explorer.gui.teaching.contents import Contents
from kernel_explorer.gui.teaching.flow import SCROLL_BAR, FlowingColumn
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.session.controls.declarations import in_row
from kernel_explorer.session.teaching.stage import BODY_SIZE

_WIDTH, _SHARE = 410, 0.31  # at least these pixels, and of a wider window this much
_PRESENTING_SHARE, _BARE_SHARE = 0.52, 0.25
_WHOLE_WIDTH, _WHOLE_SIZE = 860, 18  # of the words of a step without a scene, before scaling
_SMALLEST = 13  # pixels of type
_LEFT_MARGIN, _RIGHT_MARGIN, _GAP = 14, 2, 8
_UNLIMITED = 2**24 - 1  # Qt's largest width


class LessonPanel(QWidget):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__()
        player, page, document = window.session.lessons.player, window.session.lessons.page, window.document
        self._player, self._page, self._stage, self._document = player, page, window.session.stage, document
        self._window, self._canvas = window, window.canvas
        self._fitted_for: object = None
        self._met = False  # whether the goal was, as last shown
        self._text_size, self._margin = TEXT_SIZE, 0
        self._step_id, self._same_step = "", False  # of the step last shown, and whether it was shown twice running
        self._heading, self.title = PanelWidget(document, page.heading), label(role="slide", wrap=True)
        self._progress = described(QProgressBar(), "Progress", "How far through the lesson you are.")
        self._progress.setStyleSheet("max-height: 3px")
        self.text, self.recap = ProseView(document, "Lesson text"), ProseView(document, "Your results")
        self.recap.followed.connect(page.follow)
        self.contents = Contents(player)
        self.contents.setStyleSheet(f"QListWidget {{ margin-right: {SCROLL_BAR}px; }}")
        self.question, self.task_card = QuestionCard(player, page.answer), Card(player, "Task")
        self.task = self.task_card.words
        self.flow = FlowingColumn(document, self.text, self.question, self.task_card)
        self._text_link = PanelWidget(document, lambda: in_row(page.text_link()))
        self._text_link.sync()
        self.controls = PanelWidget.following(document, page.controls)
        self._shelf = QScrollArea(widgetResizable=True)
        self._shelf.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._shelf.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._shelf.setWidget(panel(column(self.controls, None, spacing=0), "panel"))
        self._buttons = PanelWidget(document, page.buttons)
        self._next_course = PanelWidget(document, page.next_course_button)
        self._head = panel(column(self._heading, self._progress, spacing=0))
        for part in (self._head, self.title, self.controls, self._next_course, self._buttons):
            part.setContentsMargins(0, 0, SCROLL_BAR, 0)
        layout = column(self._head, self.title, spacing=_GAP, margins=(_LEFT_MARGIN, 2, _RIGHT_MARGIN, 8))
        layout.addWidget(self._text_link, alignment=Qt.AlignmentFlag.AlignLeft)
        for part in (self.contents, self.recap, self.flow):
            layout.addWidget(part, stretch=1000)
        layout.addWidget(self._shelf)
        layout.addStretch(0)  # only what the words leave
        layout.addWidget(self._next_course)
        layout.addWidget(self._buttons)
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
        for watched in (self.controls, self.question.box, self, window):
            watched.installEventFilter(self)
        window.body.insertWidget(0, self, stretch=1)
        self.question.box.writing.grown.connect(self._follow_writing, Qt.ConnectionType.QueuedConnection)
        page.turned.connect(self._show_page)
        player.step_shown.connect(self._show_step)
        player.reader.changed.connect(self._show_reading)
        player.reader.changed.connect(lambda _: self._buttons.sync())
        page.hint_given.connect(self._show_hint)
        document.gesture_ended.connect(self._refit)
        for view in (self.text, self.question.words, self.question.feedback, self.task, self.task_card.feedback):
            view.opened.connect(partial(self._bring_into_sight, view))
            view.closed.connect(self._refit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.contents.isVisible():
            self._page.toggle_contents()
        else:
            event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._window and isinstance(event, QKeyEvent) and not self._stage.presenting:
            return self.question.box.take_typing(event)
        if watched is self.controls and event.type() == QEvent.Type.LayoutRequest:
            before = self._shelf.height()
            self._fit_shelf()
            if self._shelf.height() != before:  # the words have another amount of room
                self._later.start()
            if self._shelf.isVisible() and self._shelf.height() > before:  # more controls must not push the task away
                self._show_task()
        elif watched is self.question.box and event.type() == QEvent.Type.LayoutRequest:
            self._refit()
        elif watched is not self.controls and event.type() == QEvent.Type.Resize:
            self._later.start()
        return False

    def _show_page(self) -> None:
        page, index, count = self._page, self._player.index, len(self._page.lesson.steps)
        self._heading.sync()
        self._progress.setRange(0, count)
        self._progress.setValue(index + 1)
        self.title.setText(page.title)
        if page.showing == "results":
            self.recap.display(page.results)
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
        self._same_step, self._step_id = self._step_id == self._page.step.id, self._page.step.id
        self.flow.verticalScrollBar().setValue(0)
        self._show_reading(True)
        if self._stage.asking and not self._stage.presenting:  # a presenter's keys stay shortcuts
            self.question.box.take_focus()

    def _show_reading(self, first: bool) -> None:
        page = self._page
        self.text.reword(page.text(), self._player.reader.reading.numbers)
        self.question.display(page.question_card(), page.step, self._stage.asking)
        self.task_card.say(page.task_card(), page.step)
        if first:  # the numbers take room too
            self._arrange()
        elif self.text.folded and self.isVisible():
            self._shrink_text(self._text_size)
        else:
            self._refit()
        if first and self._same_step and not self.question.isHidden():  # it has just been answered, or asked again
            self._refit()
            task = 0 if self.task_card.isHidden() else _GAP + self.task_card.height()
            self._bring_into_sight(self.question, 0, self.question.height() + task)
        was_met, self._met = self._met, self._player.reader.reading.met
        if self._met and not was_met and not first:  # the words for a met goal come last
            self._refit()
            self._show_task()

    def _show_task(self) -> None:
        if not self.task_card.isHidden():
            self._bring_into_sight(self.task_card, 0, self.task_card.height())

    def _show_hint(self) -> None:
        self._show_reading(False)
        self._bring_into_sight(self.task_card.feedback, 0, self.task_card.feedback.height())

    def _follow_writing(self) -> None:
        if (box := self.question.box).writing.hasFocus():
            self._bring_into_sight(box, 0, box.height())

    def _bring_into_sight(self, part: QWidget, top: int, bottom: int) -> None:
        self._refit()
        if layout := self.layout():
            layout.activate()
        self.flow.bring_into_sight(part, top, bottom)

    def _fit_shelf(self) -> None:
        """Many controls scroll by themselves, so that the words stay in sight."""
        stage, wanted = self._stage, self.controls.sizeHint().height()
        share = 0.3 if stage.presenting else 0.47 if stage.text_shown else 0.55
        self._shelf.setFixedHeight(min(wanted, round(share * self.height())))

    def _arrange(self) -> None:
        stage, page, across = self._stage, self._page, self.window().width()
        if not page.shown:
            self.hide()
            return
        parts = page.parts()
        self._margin = 0 if stage.scene_shown else max(0, across - self._document.theme.px(_WHOLE_WIDTH)) // 2
        self.setContentsMargins(self._margin, 0, self._margin, 0)
        if not stage.scene_shown:
            self.setMinimumWidth(_WIDTH)
            self.setMaximumWidth(_UNLIMITED)
        elif parts.words or stage.asking:
            self.setFixedWidth(max(_WIDTH, round(across * (_PRESENTING_SHARE if stage.presenting else _SHARE))))
        else:
            self.setFixedWidth(max(self._document.theme.px(240), round(across * _BARE_SHARE)))
        self._buttons.sync()
        self._next_course.sync()
        for part, shown in (
            (self._text_link, parts.text_link),
            (self.contents, page.showing == "contents"),
            (self.recap, page.showing == "results"),
            (self.flow, page.showing == "step"),
            (self.text, parts.words),
            (self.question, parts.question),
            (self.task_card, parts.task),
            (self._shelf, parts.controls),
            (self._next_course, not self._next_course.empty),
            (self._buttons, not self._buttons.empty),
            (self, True),
        ):
            set_shown(part, shown)
        for card in (self.question, self.task_card):
            card.repaint_edge()
        self._fit_shelf()
        self._fit_text()

    def _fit_text(self) -> None:
        """The largest type in which the text and the cards need no scrolling.

        During a drag the type only ever shrinks, when a longer number or verdict needs it, so it cannot flicker.
        """
        usual = TEXT_SIZE if self._stage.scene_shown else _WHOLE_SIZE
        largest = self._document.theme.px(BODY_SIZE if self._stage.presenting else usual)
        self.recap.set_text_size(largest)
        reader = self._player.reader
        state = reader.page, reader.has_reading, self._page.parts(), self._room(), self.width(), self._margin, largest
        if state != self._fitted_for:
            self._fitted_for = state
            self._shrink_text(largest)
        else:
            self._refit()

    def _room(self) -> int:
        """For the text and the cards together."""
        if layout := self.layout():
            layout.activate()
        last = next((each for each in (self._next_course, self._buttons) if not each.isHidden()), None)
        shelf = 0 if self._shelf.isHidden() else self._shelf.height() + _GAP
        return (last.y() if last else self.height()) - _GAP - shelf - self.flow.y()

    def _shrink_text(self, largest: int) -> None:
        """Presented type keeps its size, and scrolls."""
        room = self._room()
        smallest = largest if self._stage.presenting else _SMALLEST if self._stage.scene_shown else _WHOLE_SIZE - 2
        for size in range(largest, min(largest, smallest) - 1, -1):
            self._text_size = size
            if self._refit() <= room:
                break

    def _refit(self) -> int:
        """Returns the height that the words need. During a drag, the controls below them never move back up."""
        whole = self.width() if self._stage.scene_shown else self.window().width() - 2 * self._margin
        width = whole - _LEFT_MARGIN - _RIGHT_MARGIN
        return self.flow.fit(self._text_size, width, may_shrink=not self._document.gesturing)
