"""Scenes in, fits and frames out: one worker solves, and one more draws up each open view."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.frame import FigureSource, Frame, Request, frames
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.engine.worker import MakeWorker, Pause, ThreadWorker, Worker
from kernel_explorer.scene.scene import Scene

SLICE = 0.6  # seconds that a job may take before it must show something and look at the mailbox
PATIENCE = 1.5  # after this, a superseded job that cannot stop half-way is abandoned
IDLE = 0.12  # quiet that must pass before a figure is refined
SIDE_SHARE = 0.1  # of the time during a drag that the inspector may take from the canvas

MAIN, SIDE = "main", "side"
VIEW_FAILED = "This view ran into an error. Your points are safe."


@dataclass(frozen=True)
class Viewport:
    name: str
    source: type[FigureSource]
    width: int
    height: int
    density: float = 1.0


@dataclass
class _Slot:
    worker: Worker[Request | None]
    viewport: Viewport | None = None
    key: object = None
    memo: dict[str, Any] = field(default_factory=dict)
    paint_seconds: float = 0.0


class Pipeline:
    """The callbacks run on the workers' threads, if they have any."""

    def __init__(
        self,
        on_fit: Callable[[SceneFit], None],
        on_frame: Callable[[str, Frame], None],
        on_error: Callable[[Exception], None],
        solve: Callable[[Scene, SceneFit | None], SceneFit] = fit_scene,
        make_worker: MakeWorker = ThreadWorker,
    ) -> None:
        self._on_fit, self._on_frame, self._on_error, self.solve = on_fit, on_frame, on_error, solve
        self._lock = threading.Lock()
        self._scene: Scene | None = None
        self._fitted: SceneFit | None = None
        self._solver: Worker[Scene] = make_worker("solver", self._fit, self._fit_failed)
        self._slots = {place: self._slot(place, make_worker) for place in (MAIN, SIDE)}

    @property
    def busy(self) -> bool:
        return self._solver.busy or any(slot.worker.busy for slot in self._slots.values())

    def submit(self, scene: Scene, viewports: dict[str, Viewport | None]) -> None:
        """Show this scene in these viewports. Only a new problem is fitted, and a closed viewport costs nothing."""
        with self._lock:
            previous, self._scene = self._scene, scene
            for place, slot in self._slots.items():
                viewport = viewports.get(place)
                if slot.viewport and (viewport is None or viewport.name != slot.viewport.name):
                    slot.key, slot.memo = None, {}
                    slot.worker.post(None)
                slot.viewport = viewport
            if previous is None or previous.problem != scene.problem:
                self._solver.post(scene)
            if previous is None or previous.problem == scene.problem:
                self._dispatch()

    def forget(self) -> None:
        """The frames so far have been thrown away, so the next ones must be made even if they would be the same."""
        with self._lock:
            for slot in self._slots.values():
                slot.key = None

    def painted(self, place: str, seconds: float) -> None:
        self._slots[place].paint_seconds = seconds

    def close(self) -> None:
        workers: list[Worker[Any]] = [self._solver, *(slot.worker for slot in self._slots.values())]
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()

    def _slot(self, place: str, make_worker: MakeWorker) -> _Slot:
        def failed(request: Request | None, error: Exception) -> None:
            if request:
                self._on_frame(place, Frame(request, message=VIEW_FAILED))
            self._on_error(error)

        return _Slot(make_worker(place, lambda request: self._draw_up(place, request), failed))

    def _dispatch(self) -> None:
        if self._fitted is None or self._scene is None:
            return
        for slot in self._slots.values():
            if viewport := slot.viewport:
                view, size = self._scene.view, (viewport.width, viewport.height, viewport.density)
                request = Request(
                    viewport.name, viewport.source, self._fitted, view, *size, memo=slot.memo, pinned=self._scene.pinned
                )
                if (key := (viewport.source, viewport.source.depends_on(request))) != slot.key:
                    slot.key = key
                    slot.worker.post(request)

    def _publish(self, fitted: SceneFit) -> None:
        self._on_fit(fitted)
        with self._lock:
            self._fitted = fitted
            self._dispatch()

    def _fit(self, scene: Scene) -> Iterator[Pause]:
        """Solve in slices. Where a new job can cut one short, each is twice as long, so resuming never dominates."""
        worker, allowed = self._solver, SLICE
        while not worker.stopping:
            with interruptible(_sliced(worker, allowed)):
                fitted = self.solve(scene, self._fitted)
            self._publish(fitted)
            if not fitted.fit.interrupted:
                return
            yield Pause()
            if worker.superseded:
                return
            if worker.hears_while_running:
                allowed *= 2

    def _fit_failed(self, scene: Scene, error: Exception) -> None:
        with self._lock:
            self._fitted = None
            for slot in self._slots.values():
                slot.key = None
                slot.worker.post(None)
        self._on_error(SolverFailure(error))

    def _draw_up(self, place: str, request: Request | None) -> Iterator[Pause]:
        slot = self._slots[place]
        worker, started, shown = slot.worker, time.perf_counter(), 0
        if request is None or worker.stopping:
            return

        def checkpoint() -> None:
            if worker.stopping or (worker.superseded and (shown or time.perf_counter() - started > PATIENCE)):
                raise Cancelled
            if shown:
                worker.give_way_while(lambda: self._has_priority_work(place), IDLE)

        coming = frames(request)
        while True:
            with interruptible(Interrupter(checkpoint)):
                frame = next(coming, None)
            if frame is None:
                return
            self._on_frame(place, frame)
            shown += 1
            if shown == 1 and place == SIDE and not request.source.worked_by_hand:
                spent = time.perf_counter() - started + slot.paint_seconds
                yield Pause(min(0.5, spent / SIDE_SHARE), ends_at_new_job=False)
            yield Pause(IDLE if shown == 1 else 0)
            while self._has_priority_work(place) and not worker.superseded:  # without threads, only a pause gives way
                yield Pause(IDLE)
            checkpoint()

    def _has_priority_work(self, place: str) -> bool:
        """Refinements and long background jobs stand back while the canvas has anything to do."""
        return place == SIDE and (self._solver.busy or self._slots[MAIN].worker.superseded)


class SolverFailure(Exception):
    """An unexpected error while fitting: there is no fit for the present scene."""


def _sliced(worker: Worker[Scene], allowed: float) -> Interrupter:
    started = time.perf_counter()

    def checkpoint() -> None:
        if worker.stopping or (worker.superseded and time.perf_counter() - started > PATIENCE):
            raise Cancelled

    return Interrupter(checkpoint, lambda: time.perf_counter() - started > (SLICE if worker.superseded else allowed))
