"""A long job off the window's thread, behind a progress dialog that can cancel it."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from kernel_explorer.gui.controls.widgets import label
from kernel_explorer.pace import Cancelled, Pace, paced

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
            with paced(Pace(self.checkpoint)):
                self.results.append(self.work(self.report))
        except Exception as error:
            self.error = error

    def checkpoint(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, fraction: float) -> None:
        self.progress = fraction
        self.checkpoint()


def wait_for(parent: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """Return what `work(progress)` returns, or raise what it raises. Raises Cancelled if the user cancels."""
    job = _Job(work)
    job.start()
    job.join(_QUICK)
    if job.is_alive():
        dialog = QProgressDialog("", "Cancel", 0, 0, parent)
        dialog.setLabel(label(title))
        dialog.setWindowTitle("Kernel Explorer")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setMinimumWidth(340)
        dialog.setAutoReset(False)
        loop, timer = QEventLoop(), QTimer(interval=30)

        def poll() -> None:
            job.cancelled = dialog.wasCanceled() or not dialog.isVisible()
            if job.cancelled or not job.is_alive():
                loop.quit()
            elif job.progress is not None:
                dialog.setMaximum(1000)
                dialog.setValue(int(999 * job.progress))

        timer.timeout.connect(poll)
        dialog.show()
        timer.start()
        loop.exec()
        timer.stop()
        job.cancelled = job.cancelled or job.is_alive()
        dialog.hide()
        dialog.deleteLater()
        job.join()
    job.checkpoint()
    if job.error:
        raise job.error
    return job.results[0]
