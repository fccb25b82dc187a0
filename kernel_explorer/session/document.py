"""A session's one scene, the single entry point for edits, and the latest results."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.drawing.theme import LIGHT, Theme
from kernel_explorer.engine.frame import Frame
from kernel_explorer.engine.pipeline import MAIN, SIDE, Pipeline, SolverFailure, Viewport
from kernel_explorer.engine.scene_fit import SceneFit
from kernel_explorer.errors import InputError
from kernel_explorer.scene.history import History
from kernel_explorer.scene.recall import with_earlier_values
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import Settings
from kernel_explorer.scene.view_edits import adjust, keep_to_scale
from kernel_explorer.scene.work import FileVersion, Saved, Work
from kernel_explorer.session.host import Host
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.gestures import Edit
from kernel_explorer.views.guess import Guess
from kernel_explorer.views.registry import VIEWS, view_class


class Document:
    """It is the `Editor` that views hand their edits to."""

    def __init__(self, scene: Scene, host: Host, theme: Theme = LIGHT) -> None:
        self.host, self.loop = host, host.loop
        self.changed = Signal[()]()  # the scene
        self.fit_arrived = Signal[()]()
        self.frame_arrived = Signal[str]()  # for this place, MAIN or SIDE
        self.interaction_changed = Signal[()]()  # hover, selection, tool, class, or what a lesson shows on the canvas
        self.gesture_ended = Signal[()]()
        self.restyled = Signal[()]()
        self.announced = Signal[str, bool]()  # a passing message, and whether it is a complaint
        self.spoken = Signal[str, bool]()  # words for a screen reader, and whether they are urgent
        self.failed = Signal[BaseException]()  # an unexpected error, which is announced too
        self.history = History(scene)
        self.own_history = self.history  # the user's work, which a lesson sets aside
        self.theme = theme
        self.fitted: SceneFit | None = None
        self.frames: dict[str, Frame] = {}
        self.failure = ""  # why there is no fit, after an unexpected error
        self.behind_since = time.perf_counter()  # when the canvas last caught up, or began to lag
        self.tool = "add"
        self.current_class = 0
        self.current_value = 0.0
        self.hover: frozenset[int] = frozenset()  # point ids
        self.selection: frozenset[int] = frozenset()
        self.gesturing = False  # a button or a key is down, or a sweep is playing
        self.asking = False  # a lesson's question is open
        self.concealed = False  # and it hides the model
        self.guess: Guess | None = None
        self.spotlight = ""
        self.guard: Callable[[Scene], None] | None = None  # raises InputError for an edit that a lesson refuses
        self._sizes: dict[str, Callable[[], tuple[int, int, float]]] = {}
        self._closed = False
        self.pipeline = Pipeline(
            lambda fitted: self.loop.post(lambda: self._take_fit(fitted)),
            lambda place, frame: self.loop.post(lambda: self._take_frame(place, frame)),
            self.report_later,
            make_worker=host.worker,
        )

    @property
    def scene(self) -> Scene:
        return self.history.scene

    @property
    def unsaved(self) -> bool:
        return self.own_history.work.unsaved(self.own_history.scene)

    @property
    def in_lesson(self) -> bool:
        """Whether a lesson has set the user's own work aside."""
        return self.history is not self.own_history

    @property
    def current(self) -> SceneFit | None:
        return self.fitted if self.fitted and self.fitted.scene.problem == self.scene.problem else None

    @property
    def behind(self) -> bool:
        """Whether a fit of the present scene is still to come."""
        return self.current is None and not self.failure

    @property
    def settled(self) -> bool:
        """Whether the workers have nothing left to do for the present scene."""
        return not self.behind and not self.pipeline.busy

    def has_current_frame(self, place: str) -> bool:
        """Whether the picture at this place is of the latest edit."""
        return place in self.frames and self.frames[place].fitted.scene.problem == self.scene.problem

    def apply(self, edit: Edit, merge: object = None) -> bool:
        return self._change(edit, lambda scene: self.history.record(scene, merge))

    def choose(self, edit: Edit) -> bool:
        """Apply a choice of data, model or kernel. In a lesson it must not depend on what the student did before."""
        return self.apply(edit if self.in_lesson else lambda scene: with_earlier_values(self.history, edit(scene)))

    def open(self, scene: Scene, work: Work) -> None:
        """Make this the user's own scene, as an undoable step."""
        self.show_history(None)
        self._switch(lambda: self.history.record(scene, work=work))

    def apply_slowly(self, title: str, edit: Edit) -> None:
        with refusals(self):
            before = self.scene
            after = self.host.wait_for(title, lambda: edit(before))
            if self.scene.problem == before.problem:
                self.apply(lambda scene: replace(after, view=scene.view))

    def change_view(self, edit: Edit) -> bool:
        return self._change(edit, lambda scene: setattr(self.history, "scene", scene))

    def adjust(self, cls: type[Settings], **changes: Any) -> bool:
        return self.change_view(lambda scene: adjust(scene, cls, **changes))

    def end_undo_group(self) -> None:
        self.history.end_undo_group()

    def set_gesturing(self, going_on: bool) -> None:
        ended, self.gesturing = self.gesturing and not going_on, going_on
        if ended:
            self.gesture_ended.emit()

    def require_revealed(self) -> None:
        if self.asking:
            raise InputError("Answer the question first.")

    def undo(self) -> None:
        undone = self.history.undone
        self._switch(self.history.undo)
        if undone:
            undone()

    def redo(self) -> None:
        self._switch(self.history.redo)

    def show_history(self, history: History | None) -> None:
        """Show the scene of another history, as a lesson does. None returns to the user's work."""
        if history is None and not self.in_lesson:
            return
        self.end_undo_group()
        self.selection = frozenset()
        self._drop_frames()
        self._switch(lambda: setattr(self, "history", history or self.own_history))

    def mark_saved(self, scene: Scene, work: Work, file: FileVersion) -> None:
        work.saved = Saved(scene, file)
        self.changed.emit()

    def set_interaction(self, **state: Any) -> None:
        """Set `hover`, `selection`, `tool`, `current_class`, `current_value`, `concealed`, `guess` or `spotlight`."""
        if any(getattr(self, name) != value for name, value in state.items()):
            for name, value in state.items():
                setattr(self, name, value)
            self.interaction_changed.emit()

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.restyled.emit()
        self.refresh()

    def view_at(self, place: str) -> str:
        return self.scene.main_view if place == MAIN else self.scene.view.side

    def attach(self, place: str, size: Callable[[], tuple[int, int, float]]) -> None:
        """Register the picture at a place by the function that gives its width, height and pixel density."""
        self._sizes[place] = size

    def refresh(self) -> None:
        """Ask for whatever the scene and the pictures' sizes now need."""
        viewports: dict[str, Viewport | None] = {}
        for place in (MAIN, SIDE):
            name = self.view_at(place)
            if name in VIEWS and place in self._sizes:
                viewports[place] = Viewport(name, view_class(name, self.scene.view), *self._sizes[place]())
            if place in self.frames and self.frames[place].request.name != name:
                del self.frames[place]
        if not self._closed:
            self.pipeline.submit(self.scene, viewports)

    def report_later(self, error: BaseException) -> None:
        """From any thread, or from inside a painting."""
        self.loop.post(lambda: self.report(error))

    def report(self, error: BaseException) -> None:
        """An unexpected error: say so, and carry on with the scene as it is."""
        self.failed.emit(error)
        cause = error.args[0] if isinstance(error, SolverFailure) else error
        traceback.print_exception(cause)
        text = f"Something went wrong ({type(cause).__name__}: {str(cause)[:120]}). Your points are safe."
        if isinstance(error, SolverFailure):
            self.fitted, self.failure = None, text
            self.frames.clear()
            self.fit_arrived.emit()
        self.announced.emit(text, True)

    def close(self) -> None:
        self._closed = True
        self.pipeline.close()

    def _change(self, edit: Edit, store: Callable[[Scene], None]) -> bool:
        try:
            scene = keep_to_scale(self.scene, edit(self.scene))
            if self.guard:
                self.guard(scene)
        except InputError as error:
            self.announced.emit(str(error), True)
            return False
        if scene is not self.scene:
            self._switch(lambda: store(scene))
        return True

    def _switch(self, change: Callable[[], None]) -> None:
        before = self.scene
        change()
        data, frame = self.scene.data, self.frames.get(MAIN)
        if frame is None or frame.fitted.scene.problem == before.problem:
            self.behind_since = time.perf_counter()
        if not related(before, self.scene):
            self.selection = self.hover = frozenset()
            self._drop_frames()
        elif self.selection and data.ids is not before.data.ids:
            self.selection = frozenset(data.ids[self.scene.rows(self.selection)].tolist())
        self.current_class = min(self.current_class, max(0, len(data.classes) - 1))
        self.changed.emit()
        self.refresh()

    def _drop_frames(self) -> None:
        self.frames.clear()
        self.pipeline.forget()

    def _take_fit(self, fitted: SceneFit) -> None:
        self.fitted, self.failure = fitted, ""
        self.fit_arrived.emit()

    def _take_frame(self, place: str, frame: Frame) -> None:
        if frame.request.name != self.view_at(place) or not related(frame.fitted.scene, self.scene) or self.failure:
            return
        if place == MAIN and (place not in self.frames or self.frames[place].fitted is not frame.fitted):
            self.behind_since = time.perf_counter()
        self.frames[place] = frame
        self.frame_arrived.emit(place)


def related(a: Scene, b: Scene) -> bool:
    """Whether a picture of one can stand in for the other during the moment that a new fit takes."""
    x, y = a.data, b.data
    shared = min(len(x.classes), len(y.classes))
    return (x.name, x.kind, x.features, bool(x.classes), x.classes[:shared]) == (
        (y.name, y.kind, y.features, bool(y.classes), y.classes[:shared])
    )


@contextmanager
def refusals(document: Document) -> Iterator[None]:
    """Bad input becomes a message, and a cancelled job nothing at all."""
    try:
        yield
    except InputError as error:
        document.announced.emit(str(error), True)
    except Cancelled:
        pass
