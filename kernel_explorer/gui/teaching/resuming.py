"""Finding the lesson of one's own hand-in, to go on from it."""

from pathlib import Path

from kernel_explorer.formatting import printable
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import recent_files, remember_file
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.resuming import edition_among
from kernel_explorer.lessons.homework.shipped import shipped_name_of
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.session.teaching.handing_in import go_on_from
from kernel_explorer.session.teaching.player import Player


def resume(window: WindowLayout, player: Player, hand_in: HandIn) -> None:
    """Raises Cancelled or InputError, and has then changed nothing."""
    lesson, name = _lesson_of(window, hand_in)
    go_on_from(player, hand_in, lesson, name, lambda text: dialogs.confirm(window, text, "Replace them", "Keep them"))


def _lesson_of(window: WindowLayout, hand_in: HandIn) -> tuple[Lesson, str]:
    """With the name to play it under."""
    recent = [path for path in recent_files() if path.suffix.lower() == SUFFIX]
    path = wait_for(window, "Looking for the lesson…", lambda _: edition_among(recent, hand_in))
    if path is None and (name := shipped_name_of(hand_in)):
        return read_lesson(shipped_path(name)), name
    chosen: Path = path or dialogs.ask_to_open(
        window, f"Choose the lesson “{printable(hand_in.lesson)}”", f"Lessons (*{SUFFIX})"
    )
    lesson = wait_for(window, f"Opening {chosen.name}…", lambda _: open_lesson(chosen))
    remember_file(chosen)
    return lesson, str(chosen.resolve())
