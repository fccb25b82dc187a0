"""Going on from one's own hand-in."""

from pathlib import Path

from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.preferences import preferences, recent_files, remember_file
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.resuming import disagree, edition_among, merged, work_in
from kernel_explorer.lessons.homework.shipped import shipped_name_of
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.validation import open_lesson


def go_on_from(window: WindowLayout, player: Player, hand_in: HandIn) -> None:
    """Raises Cancelled or InputError, and has then changed nothing."""
    lesson, name = _lesson_of(window, hand_in)
    saved = player.progress_in(lesson, name).work
    works = wait_for(window, "Opening the hand-in…", lambda _: work_in(hand_in, lesson, saved))
    clashes = sum(disagree(saved.of(index), work) for index, work in works.items())
    text = (
        f"This computer has other first answers than the hand-in, to {counted(clashes, 'question')}. "
        "Replacing them counts as starting over."
    )
    replaced = clashes > 0 and dialogs.confirm(window, text, "Replace them", "Keep them")
    for index, work in works.items():
        saved.put(index, merged(saved.of(index), work, replaced))
    saved.restarts = max(hand_in.restarts, saved.restarts + 1 if replaced else saved.restarts)
    preferences().setValue("student", hand_in.name)
    player.play(lesson, name=name)
    for index in works:
        if scene := saved.of(index).scene:
            player.take_up_scene(index, scene)
    player.go(next((item.index for item, mark in player.results().marks.items() if not mark.done), player.index))
    news = f"Your work on {counted(len(works), 'step')} is back."
    if left_out := len(hand_in.steps) - len(works):
        news += f" That on {counted(left_out, 'step')} does not fit this edition of the lesson, and stays in the file."
    window.document.announced.emit(news, False)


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
