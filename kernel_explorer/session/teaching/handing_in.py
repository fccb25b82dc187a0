"""Handing in one's work, and going on from one's own hand-in."""

from collections.abc import Callable

from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, file_stem, printable
from kernel_explorer.lessons.homework.hand_in import MAX_NAME, HandIn, hand_in_bytes
from kernel_explorer.lessons.homework.resuming import disagree, merged, work_in
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.recap import tally
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.student_id import changes_points

STUDENT = "student"  # the preference that holds the student's name
WHAT_IT_HOLDS = (
    "The file holds your name and ID, your first and final answers, and the scenes that met the goals. "
    "You can open it later, on any computer, and go on from it."
)
_MOST_NAMED = 12  # steps


def work_summary(player: Player) -> str:
    """What has been done, and which steps have not."""
    graded = player.results()
    steps = list(dict.fromkeys(str(item.index + 1) for item, mark in graded.marks.items() if not mark.done))
    if not steps:
        return tally(graded)
    unwritten = any(not (mark.done or mark.counts) for mark in graded.marks.values())
    commit = " Words that you have typed are handed in only once you press Commit." if unwritten else ""
    if len(steps) > _MOST_NAMED:
        steps[_MOST_NAMED:] = ["…"]
    return f"{tally(graded)} Still to do: {'steps' if len(steps) > 1 else 'step'} {', '.join(steps)}.{commit}"


def hand_in_file(player: Player, student: str, student_id: str | None = None) -> tuple[str, bytes]:
    """A name for the file, without its suffix, and what it holds. By default the ID is the one in use."""
    assert player.progress
    host, student = player.document.host, " ".join(student.split())
    if not 0 < len(student) <= MAX_NAME:
        raise InputError(f"A hand-in needs your name, of up to {MAX_NAME} characters.")
    student_id = player.progress.student_id if student_id is None else " ".join(student_id.split())[:MAX_NAME]
    if player.progress.chains and not normal_id(student_id):
        raise InputError("A hand-in for this lesson needs your student ID.")
    if changes_points(player, student_id):
        raise InputError("Your points were not dealt to that ID. Change it under Learn ▸ Student ID first.")
    host.preferences.set(STUDENT, student)
    player.progress.remember_id(student_id)
    work = player.progress.hand_in(student)
    return file_stem(f"{student[:28]} - {work.lesson}"), host.wait_for("Saving…", lambda: hand_in_bytes(work))


def go_on_from(player: Player, hand_in: HandIn, lesson: Lesson, name: str, may_replace: Callable[[str], bool]) -> None:
    """Play the lesson under `name`, with the hand-in's work. `may_replace` asks the student about other answers.

    Raises Cancelled or InputError, and has then changed nothing.
    """
    host = player.document.host
    saved = player.progress_in(lesson, name, hand_in.id).work
    works = host.wait_for("Opening the hand-in…", lambda: work_in(hand_in, lesson, saved))
    clashes = sum(disagree(saved.of(index), work) for index, work in works.items())
    text = (
        f"This computer has other first answers than the hand-in, to {counted(clashes, 'question')}. "
        "Replacing them counts as starting over."
    )
    replaced = clashes > 0 and may_replace(text)
    for index, work in works.items():
        saved.put(index, merged(saved.of(index), work, replaced))
    saved.restarts = max(hand_in.restarts, saved.restarts + 1 if replaced else saved.restarts)
    host.preferences.set(STUDENT, hand_in.name)
    player.play(lesson, name=name, student_id=hand_in.id)
    for index in works:
        if scene := saved.of(index).scene:
            player.take_up_scene(index, scene)
    player.go(next((item.index for item, mark in player.results().marks.items() if not mark.done), player.index))
    news = f"Your work on {counted(len(works), 'step')} is back."
    if lesson.is_personal and hand_in.id:
        news += f" Your points are those of the ID {printable(hand_in.id)}."
    if left_out := len(hand_in.steps) - len(works):
        news += f" That on {counted(left_out, 'step')} does not fit this edition of the lesson, and stays in the file."
    player.document.announced.emit(news, False)
