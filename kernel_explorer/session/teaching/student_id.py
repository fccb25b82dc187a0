"""Asking for the student's ID, by which a lesson's personal steps are dealt."""

from kernel_explorer.formatting import printable
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.progress import LAST_STUDENT_ID

TITLE, USE_IT = "Your student ID", "Use this ID"


def suggested_id(player: Player) -> str:
    assert player.progress
    return player.progress.student_id or player.document.host.preferences.get(LAST_STUDENT_ID)


def changes_points(player: Player, student_id: str) -> bool:
    """Whether this ID would be dealt other points than those on show."""
    assert player.progress
    progress = player.progress
    return progress.undealt.is_personal and normal_id(student_id) != normal_id(progress.student_id)


def about_the_id(player: Player) -> str:
    """Why it is wanted, and what becomes of the work that was done without it or under another."""
    assert player.progress
    progress = player.progress
    personal = {index for chain in progress.chains for index in chain.indices}
    begun = [str(index + 1) for index, work in progress.work.all().items() if work.begun and index in personal]
    text = "This lesson gives each student points of their own, made from their ID. Type it as your teacher has it."
    if not begun:
        return text
    steps = f"{'steps' if len(begun) > 1 else 'step'} {', '.join(begun)}"
    if not progress.student_id:
        return f"{text}\n\nYour work on {steps} was on the author's points, so you will have to do it again on yours."
    return printable(text) + (
        f"\n\nWith another ID you must do {steps} again, on other points. "
        f"Your work so far is kept, and comes back with the ID {printable(progress.student_id)}."
    )


def way_out(player: Player) -> str:
    """The words of the button that closes the dialog."""
    assert player.progress
    return "Cancel" if player.progress.student_id else "Only look"
