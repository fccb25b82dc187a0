"""A step as a slide: a title, a formula and one line above the pictures, and one row of controls below."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QSizePolicy

from kernel_explorer.gui.controls.flat_controls import FlatControls
from kernel_explorer.gui.controls.widgets import column, label, panel, row, set_shown
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.answer_box import AnswerBox
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.gui.teaching.stage import BODY_SIZE, Stage
from kernel_explorer.lessons.cards import prompt_words, reveal_words, task_words
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.slides import first_sentence, in_one_line, key_formula, key_line
from kernel_explorer.lessons.typeset import SIZE, typeset

_STATUS_ROOM = 300  # before scaling; with less, the status line gives way to the controls


class SlideView(QObject):
    def __init__(self, window: WindowLayout, player: Player, stage: Stage) -> None:
        super().__init__(window)
        self._window, self._player, self._stage = window, player, stage
        document = window.document
        self.title, self._count = label(role="slide"), label(role="note")
        self.formula, self.line = ProseView(document, "Key formula"), ProseView(document, "Key line")
        for view in (self.formula, self.line):
            view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top = row(self.title, self.formula, self._count, spacing=16)
        top.setStretch(0, 1)
        top.setStretch(1, 1000)
        self.head = panel(column(top, self.line, spacing=0), "slide")
        self.controls, self.box, self._strips = FlatControls(document), AnswerBox(player, flat=True), row(spacing=0)
        self.foot = panel(row(self.box, self.controls, self._strips, spacing=0), "slide-foot")
        for part in (self.head, self.foot):
            part.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            part.hide()
        window.centre.insertWidget(0, self.head)
        window.foot.insertWidget(0, self.foot)
        self._later = QTimer(self, singleShot=True, interval=0)  # once the window has laid itself out
        self._later.timeout.connect(self._arrange)
        for signal in (document.restyled, stage.arranged, player.step_shown):
            signal.connect(self._later.start)
        stage.arranged.connect(self._arrange)
        stage.reveal_requested.connect(self._reveal)
        player.step_shown.connect(self._arrange)
        player.reader.changed.connect(self._reword)
        for part in (self.head, window.main.strip, window.side.strip):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._stage.as_slide and event.type() == (
            QEvent.Type.Resize if watched is self.head else QEvent.Type.LayoutRequest
        ):
            self._reword() if watched is self.head else self._share_foot()
        return False

    def _reveal(self) -> None:
        if self._stage.asking and self._stage.as_slide:
            self.box.submit(even_without=True)

    def _arrange(self) -> None:
        stage, window, step = self._stage, self._window, self._stage.step
        bare = stage.as_slide and not stage.all_controls
        for pane in (window.main, window.side):
            pane.strip_to(self._strips if bare else None)
        if self.head.isHidden() == stage.as_slide:
            window.share_width(stage.as_slide)
        set_shown(self.head, stage.as_slide)
        if step and stage.as_slide:
            pad = window.document.theme.px(4)
            self.head.setContentsMargins(3 * pad, pad - 2, 3 * pad, pad // 2)
            self.box.setContentsMargins(3 * pad, pad // 2, 3 * pad, pad // 2)
            self.controls.show_only(step.controls if bare and not stage.asking else frozenset())
            set_shown(self.box, stage.asking)
            self._reword()
        window.banner.lower_to(self.head.sizeHint().height() * stage.as_slide)
        self._share_foot()

    def _share_foot(self) -> None:
        """Each part gets room in proportion to what it wants, and the status line whatever is left."""
        stage, window, layout = self._stage, self._window, self.foot.layout()
        strips = [window.main.strip, window.side.strip] if stage.as_slide and not stage.all_controls else []
        wanted = [self.controls.wanted_width(), *(strip.one_row_width() for strip in strips)] if stage.as_slide else []
        for strip, width in zip(strips, wanted[1:], strict=False):
            self._strips.setStretchFactor(strip, width)
        asking = stage.as_slide and stage.asking
        taken = window.width() if asking else sum(wanted)
        for place, stretch in enumerate((window.width() * asking, sum(wanted[:1]), sum(wanted[1:]))):
            layout.setStretch(place, stretch)  # type: ignore[union-attr]
        set_shown(self.foot, taken > 0)
        set_shown(window.status, not taken or window.width() - taken >= window.document.theme.px(_STATUS_ROOM))
        window.foot.setStretch(0, taken)
        window.foot.setStretch(1, max(1, window.width() - taken))

    def _reword(self) -> None:
        stage, player, step, reading = self._stage, self._player, self._stage.step, self._player.reader.reading
        if step is None or not stage.as_slide or player.lesson is None:
            return
        self.title.setText(step.title)
        self._count.setText(f"{player.index + 1} / {len(player.lesson.steps)}")
        tex, runs = key_formula(step, reading), key_line(step, reading)
        if step.question and stage.asking:
            runs = in_one_line(prompt_words(step.question, reading))
        elif reading.met:
            runs = (words := task_words(step, reading))[0].runs[:1] + first_sentence(
                [TextBlock("paragraph", words[0].runs[1:])]
            )
        elif step.question:
            verdict, *why = reveal_words(step.question, reading, player.answer, player.marking) or [
                TextBlock("paragraph", ())
            ]
            runs = in_one_line([verdict, TextBlock("paragraph", runs if step.slide.line else first_sentence(why))])
        formula = (TextRun("formula", tex),) * bool(tex)
        if not self._has_room_beside_title(tex):
            runs, tex = (*formula, TextRun("text", "\u2003"), *runs), ""
        self.formula.reword(linked([TextBlock("display", formula)] * bool(tex)), {})
        set_shown(self.formula, bool(tex))
        self.line.reword(linked([TextBlock("paragraph", runs)], terms=False), reading.numbers)
        self.box.display(step.question if stage.asking else None)
        self._fit_words()

    def _has_room_beside_title(self, tex: str) -> bool:
        px = self._window.document.theme.px
        room = self.head.width() - self._count.sizeHint().width() - px(60)
        title = self.title.fontMetrics().horizontalAdvance(self.title.text())
        self.title.setWordWrap(title > room)
        return not tex or title + typeset(tex).width * px(BODY_SIZE) / SIZE <= room

    def _fit_words(self) -> None:
        """During a drag they only ever grow, so that the picture does not jump to and fro."""
        size = self._window.document.theme.px(BODY_SIZE)
        self.box.set_text_size(size)
        for view in (self.formula, self.line):
            view.set_text_size(size)
            view.setFixedHeight(max(view.needed_height() + 2, view.height() * self._window.document.gesturing))
