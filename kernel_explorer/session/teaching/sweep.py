"""Sweep: play a slider through its range."""

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.engine.wording import parameter_title
from kernel_explorer.formatting import number
from kernel_explorer.lessons.moves import find_slider, sliders
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.signals import Signal

_PLAYED, _LEAST_SECONDS = 120, 5  # values, and the least time that they take


class Sweep:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.changed = Signal[()]()
        self.shown = self.playing = False
        self.name = ""  # of the slider
        self.start = self.end = ""  # as typed
        self.caption = ""  # the value that it has reached
        self._coming: list[float] = []
        self._left: Scene | None = None  # the scene as the sweep last left it
        self._timer = Timer(document.loop, 0, self._advance)
        document.changed.connect(self._scene_changed)

    @property
    def ref(self) -> ParameterRef:
        return find_slider(self._document.scene, self.name)

    def ends(self) -> tuple[float, float]:
        return parse_number(self.start), parse_number(self.end)

    def entries(self) -> list[tuple[str, str]]:
        """The title and the name of each slider that can be played."""
        return [(parameter_title(ref), name) for name, ref in sliders(self._document.scene).items()]

    def toggle(self, in_focus: str = "") -> None:
        """It opens on the slider that has the focus, which `in_focus` names as its control does."""
        self.shown = not self.shown
        self.stop()
        for name in sliders(self._document.scene):
            if name.replace(".", "-") == in_focus:
                self.pick(name)
        self._scene_changed()

    def pick(self, name: str) -> None:
        self.name = name
        span = self.ref.parameter.slider
        assert span
        self.set_ends(number(span.low, 6), number(span.high, 6))

    def set_ends(self, start: str, end: str) -> None:
        self.start, self.end = start, end
        self.stop()

    def toggle_play(self) -> None:
        if self.playing:
            self.pause()
            return
        with refusals(self._document):
            if not self._coming:
                self._coming = self.ref.sweep(*self.ends(), _PLAYED)
                self._timer.seconds = _LEAST_SECONDS / len(self._coming)
            self.playing = True
            self._document.set_gesturing(True)
            self._advance()

    def pause(self) -> None:
        if self.playing:
            self._document.set_gesturing(False)
        self.playing = False
        self._timer.stop()
        self._document.end_undo_group()
        self.changed.emit()

    def stop(self) -> None:
        self._coming, self.caption = [], ""
        self.pause()

    def _scene_changed(self) -> None:
        if not self.shown:
            return
        scene = self._document.scene
        if scene is not self._left:  # the user has taken over
            self.caption = ""
            if self._coming:
                self.stop()
        offered = sliders(scene)
        if offered and self.name not in offered:
            self.pick("gamma" if "gamma" in offered else next(iter(offered)))
        self.changed.emit()

    def _advance(self) -> None:
        """Each value waits for the picture of the one before, so a slow fit slows the sweep and skips nothing."""
        document, frame = self._document, self._document.frames.get(MAIN)
        self._timer.start()
        if not document.settled and (frame is None or frame.fitted.scene.problem != document.scene.problem):
            return
        ref, value = self.ref, self._coming.pop(0)

        def edit(scene: Scene) -> Scene:
            self._left = ref.set(scene, value)
            return self._left

        applied = document.apply(edit, merge="sweep")
        if not applied or not self._coming:
            self.stop()
        self.caption = ref.caption(value) if applied else ""
        self.changed.emit()
