"""Hand in: the student's work as one file."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.homework.grading import Graded
from kernel_explorer.lessons.homework.hand_in import MAX_NAME, hand_in_bytes
from kernel_explorer.lessons.recap import tally

_MOST_NAMED = 12  # steps


def hand_in(parent: QWidget, player: Player) -> str:
    """Returns the file's name. Raises Cancelled or InputError."""
    progress = player.progress
    assert progress
    dialog = HandInDialog(parent, player.results())
    accepted, name = dialog.exec(), " ".join(dialog.name.text().split())
    dialog.deleteLater()
    if not accepted:
        raise Cancelled
    preferences().setValue("student", name)
    stem = f"{name[:28]} - {progress.lesson.title}"
    path, work = dialogs.ask_to_save(parent, "Hand in", stem, {HAND_IN_SUFFIX: "Hand-in"}), progress.hand_in(name)
    wait_for(parent, "Saving…", lambda _: write_atomically(path, hand_in_bytes(work)))
    return path.name


class HandInDialog(QDialog):
    def __init__(self, parent: QWidget, graded: Graded) -> None:
        super().__init__(parent)
        self.name = described(QLineEdit(maxLength=MAX_NAME), "Your name", "As your teacher knows you.")
        self.save = button("Save…", "Write the file that you hand in.", self.accept, primary=True)
        self.save.setDefault(True)
        self.name.textChanged.connect(lambda text: self.save.setEnabled(bool(text.strip())))
        self.save.setEnabled(False)
        self.name.setText(str(preferences().value("student", "")))
        self.name.selectAll()
        undone = (item for item, mark in graded.marks.items() if not mark.done)
        steps = list(dict.fromkeys(str(item.index + 1) for item in undone))
        named = ", ".join(steps[:_MOST_NAMED]) + ", …" * (len(steps) > _MOST_NAMED)
        self.summary = label(
            tally(graded) + f" Still to do: step{'s' * (len(steps) > 1)} {named}." * bool(steps), wrap=True
        )
        what = (
            "The file holds your name, your first and final answers, and the scenes that met the goals. "
            "You can open it later, on any computer, and go on from it."
        )
        ends = row(None, button("Cancel", "Go back to the lesson.", self.reject), self.save)
        parts = self.summary, row(label("Your name"), self.name), label(what, "note", wrap=True), ends
        self.setLayout(column(*parts, spacing=12, margins=(16, 14, 16, 12)))
        self.setWindowTitle("Hand in")
        self.setMinimumWidth(440)
