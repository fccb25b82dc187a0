"""Small pictures of Find's entries. They are the real views, computed by a worker."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import LIGHT, Theme
from kernel_explorer.engine.frame import Frame, Request, frames
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.engine.worker import Pause, Worker
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust
from kernel_explorer.session.document import Document
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.base import PaintContext
from kernel_explorer.views.registry import view_class
from kernel_explorer.views.tuning.settings import TuningSettings

SHEET = Rect(0, 0, 416, 260)  # on which a thumbnail is painted, to be shrunk
_MAP_CELLS = 7

Source = Callable[[], Scene]


class Thumbnails:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.arrived = Signal[()]()
        self._frames: dict[Source, Frame] = {}
        self._worker: Worker[list[Source]] = document.host.worker(
            "thumbnails", self._compute, lambda _, error: document.report_later(error)
        )

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def ask_for(self, entries: list[Entry]) -> None:
        """In this order, in place of any that still wait."""
        self._worker.post([entry.pictured for entry in entries if entry.pictured])

    def frame_of(self, entry: Entry) -> Frame | None:
        frame = self._frames.get(entry.pictured) if entry.pictured else None
        return frame if frame and frame.figure is not None else None

    def close(self) -> None:
        self._worker.join()

    def _compute(self, sources: list[Source]) -> Iterator[Pause]:
        def checkpoint() -> None:
            if self._worker.superseded:
                raise Cancelled

        for source in sources:
            checkpoint()
            if source in self._frames:
                continue
            with interruptible(Interrupter(checkpoint)):
                coming = frames(_request(source(), in_steps=not self._worker.hears_while_running))
                latest = next(coming)
            while True:
                yield Pause()
                checkpoint()
                with interruptible(Interrupter(checkpoint)):
                    if (finer := next(coming, None)) is None:
                        break
                latest = finer
            self._frames[source] = latest
            self._document.loop.post(self.arrived.emit)


def paint_thumbnail(ink: Ink, frame: Frame) -> None:
    """On `SHEET`."""
    view = view_class(frame.request.name, frame.request.view)()
    bare = Ink(ink.painter, _bare(ink.theme))
    view.paint(PaintContext(bare, SHEET, frame.fitted.scene, frame, advises=False))


def plot_area(scene: Scene) -> Rect:
    """The part of `SHEET` that is within the axes."""
    return view_class(scene.main_view, scene.view)().area(SHEET, _bare(LIGHT))


def _bare(theme: Theme) -> Theme:
    return replace(theme, scale=1.0, smallest_type=0, headings=False, captions=False)


def _request(scene: Scene, in_steps: bool) -> Request:
    """A figure that comes in steps lets other work have its turn between them."""
    scene = adjust(scene, TuningSettings, cells=_MAP_CELLS, folds=3)
    scene = replace(scene, view=replace(scene.view, layers=scene.view.layers - {"legend", "mistakes"}))
    cls = view_class(scene.main_view, scene.view)
    area = plot_area(scene)
    size = int(area.width), int(area.height)
    return Request(scene.main_view, cls, fit_scene(scene), scene.view, *size, live=in_steps)
