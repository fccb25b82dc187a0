"""A step as a slide: a title, a formula and one line above the pictures, and one row of controls below."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QSizePolicy

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import column, label, panel, row, set_shown
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.answer_box import AnswerBox
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.gui.teaching.text_slide import TextSlide
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.slides import TEXT_MARGINS
from kernel_explorer.lessons.typeset import SIZE, typeset
from kernel_explorer.session.teaching.stage import BODY_SIZE

_TEXT_TITLE = 26  # type, before scaling, above a whole text and its headings
_STATUS_ROOM = 300  # before scaling; with less, the status line gives way to the controls


class SlideView(QObject):
    def __init__(self, window: WindowLayout) -> None:
        super().__init__(window)
        player, slide, document = window.session.lessons.player, window.session.lessons.slide, window.document
        self._window, self._player, self._slide, self._stage = window, player, slide, window.session.stage
        self.title, self._count = label(role="slide"), label(role="note")
        self.formula, self.line = ProseView(document, "Key formula"), ProseView(document, "Key line")
        for view in (self.formula, self.line):
            view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top = row(self.title, self.formula, self._count, spacing=16)
        top.setStretch(0, 1)
        top.setStretch(1, 1000)
        self.head = panel(column(top, self.line, spacing=0), "slide")
        self.controls = PanelWidget.following(document, slide.controls)
        self.box, self._strips = AnswerBox(player, slide.answer, flat=True), row(spacing=0)
        self.foot = panel(row(self.box, self.controls, self._strips, spacing=0), "slide-foot")
        for part in (self.head, self.foot):
            part.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            part.hide()
        window.centre.insertWidget(0, self.head)
        self.text = TextSlide(document)
        self.text.hide()
        window.centre.insertWidget(1, self.text, stretch=1)
        window.foot.insertWidget(0, self.foot)
        for name, part in (
            ("head", self.head),
            ("formula", self.formula.viewport()),
            ("line", self.line.viewport()),
            ("page", self.text),
            ("text", self.text.words.viewport()),
        ):
            window.annotation_layer.cover(part, name)
        self._later = QTimer(self, singleShot=True, interval=0)  # once the window has laid itself out
        self._later.timeout.connect(self._arrange)
        for signal in (document.restyled, window.arranged, player.step_shown):
            signal.connect(self._later.start)
        window.arranged.connect(self._arrange)
        player.step_shown.connect(self._arrange)
        player.reader.changed.connect(lambda first: self._reword())
        for part in (self.head, window.main.strip, window.side.strip):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._stage.as_slide and watched is self.head and event.type() == QEvent.Type.Resize:
            self._reword()
        elif self._stage.as_slide and watched is not self.head and event.type() == QEvent.Type.LayoutRequest:
            self._share_foot()
        return False

    def _arrange(self) -> None:
        stage, window, step = self._stage, self._window, self._stage.step
        for pane in (window.main, window.side):
            pane.strip_to(self._strips if self._slide.bare else None)
        if self.head.isHidden() == stage.as_slide:
            window.share_width(stage.as_slide)
        set_shown(self.head, stage.as_slide)
        set_shown(self.text, stage.as_slide and not stage.scene_shown)
        if step and stage.as_slide:
            pad = window.document.theme.px(4)
            left = 3 * pad if step.has_scene else round(TEXT_MARGINS[0] * window.width())
            self.head.setContentsMargins(left, pad - 2, 3 * pad, pad // 2)
            sheet = "" if step.has_scene else f"font-size: {window.document.theme.px(_TEXT_TITLE)}px"
            if sheet != self.title.styleSheet():
                self.title.setStyleSheet(sheet)
            self.box.setContentsMargins(pad, pad // 2, 0, pad // 2)
            set_shown(self.controls, not self.controls.empty)
            set_shown(self.box, stage.asking)
            self._reword()
        self._share_foot()

    def _share_foot(self) -> None:
        """Each part gets room in proportion to what it wants, and the status line whatever is left."""
        stage, window, layout = self._stage, self._window, self.foot.layout()
        strips = [window.main.strip, window.side.strip] if self._slide.bare else []
        wanted = [self._controls_width(), *(strip.one_row_width() for strip in strips)] if stage.as_slide else []
        for strip, width in zip(strips, wanted[1:], strict=False):
            self._strips.setStretchFactor(strip, width)
        asking = stage.as_slide and stage.asking
        room = window.width() - (window.presenter_buttons.sizeHint().width() if stage.presenting else 0)
        taken = room if asking else sum(wanted)
        for place, stretch in enumerate((room if asking else 0, sum(wanted[:1]), sum(wanted[1:]))):
            layout.setStretch(place, stretch)  # type: ignore[union-attr]
        set_shown(self.foot, taken > 0)
        has_room = not taken or room - taken >= window.document.theme.px(_STATUS_ROOM)
        set_shown(window.status, has_room and stage.scene_shown)
        window.foot.setStretch(0, taken)
        window.foot.setStretch(1, max(1, room - taken))

    def _controls_width(self) -> int:
        if self.controls.isHidden():
            return 0
        return self.controls.sizeHint().width() + self._slide.controls.slider_count * self._window.document.theme.px(70)

    def _reword(self) -> None:
        stage, player, step, reading = self._stage, self._player, self._stage.step, self._player.reader.reading
        if step is None or not stage.as_slide or player.lesson is None:
            return
        self.title.setText(step.title)
        self._count.setText(f"{player.index + 1} / {len(player.lesson.steps)}")
        set_shown(self.line, step.has_scene)
        if not step.has_scene:
            self.text.display(self._slide.text(step), step.pictures)
        tex, runs = (self._slide.formula(step), self._slide.line(step)) if step.has_scene else ("", ())
        if not self._has_room_beside_title(tex):
            runs, tex = (TextRun("formula", tex), TextRun("text", "\u2003"), *runs), ""
        self.formula.reword(linked([TextBlock("display", (TextRun("formula", tex),))] if tex else []), {})
        set_shown(self.formula, bool(tex))
        self.line.reword(linked([TextBlock("paragraph", runs)], terms=False), reading.numbers)
        self.box.reword()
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
            view.setFixedHeight(max(view.needed_height() + 2, view.height() if self._window.document.gesturing else 0))
