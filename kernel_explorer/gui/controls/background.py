"""A long job behind a progress dialog that can cancel it."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.gui.controls.widgets import label

T = TypeVar("T")
Progress = Callable[[float], None]

_QUICK = 0.15  # seconds; a job that ends sooner shows no dialog


class _Job(threading.Thread, Generic[T]):
    def __init__(self, work: Callable[[Progress], T]) -> None:
        super().__init__(name="background", daemon=True)
        self.work = work
        self.cancelled = False
        self.progress: float | None = None
        self.results: list[T] = []
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            with interruptible(Interrupter(self.checkpoint)):
                self.results.append(self.work(self.report))
        except Exception as error:
            self.error = error

    def checkpoint(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, fraction: float) -> None:
        self.progress = fraction
        self.checkpoint()


class _Dialog(QProgressDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__("", "Cancel", 0, 0, parent)
        self.setLabel(label(title))
        self.setWindowTitle("Kernel Explorer")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(340)
        self.setAutoReset(False)
        self.show()

    @property
    def cancelled(self) -> bool:
        return self.wasCanceled() or not self.isVisible()

    def advance(self, fraction: float) -> None:
        self.setMaximum(1000)
        self.setValue(int(999 * fraction))

    def dispose(self) -> None:
        self.hide()
        self.deleteLater()


def wait_for(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """Run `work(progress)` on a thread, and return or raise what it does. Raises Cancelled if the user cancels."""
    job = _Job(work)
    job.start()
    job.join(_QUICK)
    if job.is_alive():
        dialog = _Dialog(parent, title)
        loop, timer = QEventLoop(), QTimer(interval=30)

        def poll() -> None:
            job.cancelled = dialog.cancelled
            if job.cancelled or not job.is_alive():
                loop.quit()
            elif job.progress is not None:
                dialog.advance(job.progress)

        timer.timeout.connect(poll)
        timer.start()
        loop.exec()
        timer.stop()
        job.cancelled = job.cancelled or job.is_alive()
        dialog.dispose()
        job.join()
    job.checkpoint()
    if job.error:
        raise job.error
    return job.results[0]


def paint_with_progress(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """Painting shares its caches with the window, so it stays on this thread and lets events in at checkpoints."""
    dialog = _Dialog(parent, title)

    def checkpoint() -> None:
        QApplication.processEvents()
        if dialog.cancelled:
            raise Cancelled

    try:
        with interruptible(Interrupter(checkpoint)):
            return work(dialog.advance)
    finally:
        dialog.dispose()
