"""One line on the terminal that says what a long command is doing."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from kernel_explorer import jit
from kernel_explorer.cli.output import ascii_signs
from kernel_explorer.formatting import printable

T = TypeVar("T")

DELAY = 1.0  # seconds; a quicker command shows nothing
_TICK = 0.2

_OPEN_ENDED = "{desc}: {elapsed}{postfix}"
_SHARE = "{l_bar}{bar}| {elapsed}<{remaining}"
_COUNT = "{l_bar}{bar}| {n}/{total} {unit} [{elapsed}<{remaining}]"


@dataclass(eq=False)
class ProgressStage:
    title: str
    total: int | None = None  # None where it is not known; 1 with no unit where `done` is a share
    unit: str = ""
    done: float = 0
    note: str = ""
    started: float = field(default_factory=time.perf_counter)

    def reach(self, done: float) -> None:
        self.done = done


class ProgressLine:
    """A context that shows the latest stage on standard error, if that is a terminal, and then clears it.

    A thread of its own does the drawing, so the clock also runs during work that reports nothing. While the work
    waits for the compiler, that is the stage.
    """

    def __init__(self) -> None:
        self.visible = bool(sys.stderr and sys.stderr.isatty())
        self._stage = ProgressStage("Starting")
        self._compiling: ProgressStage | None = None
        self._entered = ExitStack()
        self._bar: Any = None
        self._drawing, self._finished = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, name="progress", daemon=True)

    def __enter__(self) -> Self:
        self._entered.enter_context(jit.progress_displayed())
        if self.visible:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._entered.close()
        self._finished.set()
        if self.visible:
            self._thread.join()

    def begin(self, title: str, total: int | None = None, unit: str = "") -> ProgressStage:
        self._stage = ProgressStage(printable(title), total, unit)
        return self._stage

    def counting(self, title: str, items: Iterable[T], total: int, unit: str) -> Iterator[T]:
        stage = self.begin(title, total, unit)
        for item in items:
            yield item
            stage.done += 1

    def say(self, line: str, file: Any = None) -> None:
        """Print a line without breaking into the bar."""
        with self._drawing:
            if self._bar is not None:
                self._bar.clear()
            print(ascii_signs(line), file=file, flush=self.visible)

    def _follow(self) -> None:
        self._finished.wait(DELAY)
        while not self._finished.is_set():
            self._show(self._current())

    def _current(self) -> ProgressStage:
        if (share := jit.progress()) is None:
            self._compiling = None
            return self._stage
        self._compiling = self._compiling or ProgressStage("Compiling the fast solver", 1)
        self._compiling.reach(share)
        return self._compiling

    def _show(self, stage: ProgressStage) -> None:
        from tqdm import tqdm

        layout = _OPEN_ENDED if stage.total is None else _COUNT if stage.unit else _SHARE
        tqdm.monitor_interval = 0  # it would start one more thread
        width = _columns() - 3  # the terminal's own ^C must not start a new line
        bar = tqdm(
            desc=stage.title, total=stage.total, unit=stage.unit, bar_format=layout, ncols=width, nrows=2, leave=False,
            delay=1e-6, mininterval=0, miniters=0, smoothing=0,
        )  # fmt: skip
        bar.start_t -= time.perf_counter() - stage.started
        try:
            while stage is self._current() and not self._finished.is_set():
                with self._drawing:
                    self._bar = bar
                    bar.set_postfix_str(ascii_signs(stage.note), refresh=False)
                    bar.update(stage.done - bar.n)
                self._finished.wait(_TICK)
        finally:
            with self._drawing:
                self._bar = None
                bar.close()
                print(" " * (width + 2), end="\r", file=sys.stderr, flush=True)  # covers any ^C


def _columns() -> int:
    """Some terminals do not know their size."""
    try:
        return max(10, os.get_terminal_size(sys.stderr.fileno()).columns or 80)
    except (OSError, ValueError):
        return 80
