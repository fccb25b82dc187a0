"""Handing in, and going on from one's own hand-in."""

from functools import partial

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import MAX_NAME, parse_hand_in
from kernel_explorer.lessons.homework.shipped import shipped_name_of
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.session.messages import Reply
from kernel_explorer.session.teaching.handing_in import STUDENT, WHAT_IT_HOLDS, go_on_from, hand_in_file, work_summary
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import Element, block, button, element
from kernel_explorer.web.parts.dialogs import Dialogs


def show_hand_in(player: Player, display: Display, dialogs: Dialogs) -> None:
    summary, student = work_summary(player), player.document.host.preferences.get(STUDENT)

    def typed(text: str) -> None:
        nonlocal student
        student = text
        dialogs.region.outdate()

    def download() -> None:
        stem, content = hand_in_file(player, student)
        dialogs.close()
        display.download(stem + HAND_IN_SUFFIX, content)
        player.document.announced.emit(f"Give the download, {stem}{HAND_IN_SUFFIX}, to your teacher.", False)

    def build() -> list[Element]:
        name = element(
            "input",
            "grows",
            id="hand-in-name",
            value=student,
            maxlength=MAX_NAME,
            data_autofocus=True,
            on={"input": typed, "enter": lambda _: download()},
        )
        cancel = button("hand-in-cancel", "plain", dialogs.close, "Cancel")
        return [
            element("p", "", summary),
            element("label", "row", "Your name", name),
            element("p", "note", WHAT_IT_HOLDS),
            block("row ends", cancel, button("hand-in-save", "primary", download, "Download")),
        ]

    dialogs.show("hand-in", "Hand in", build)


def open_hand_in(player: Player, dialogs: Dialogs, content: bytes, file_name: str) -> None:
    """For a lesson of this page, or else for the one that is open."""
    hand_in = parse_hand_in(content, file_name)
    if name := shipped_name_of(hand_in):
        lesson = read_lesson(shipped_path(name))
    elif player.lesson:
        lesson, name = player.lesson, player.name
    else:
        raise InputError(f"Open the lesson “{printable(hand_in.lesson)}” first, and then your hand-in.")
    go_on = partial(go_on_from, player, hand_in, lesson, name)

    def ask_about_other_answers(text: str) -> bool:
        """The dialog cannot be waited for, so each reply starts again."""
        replace = Reply("Replace them", "", partial(go_on, lambda _: True))
        dialogs.ask("Other answers", text, replace, Reply("Keep them", "", partial(go_on, lambda _: False)))
        raise Cancelled

    text = printable(f"This is the work of {hand_in.name or 'a student'} on “{hand_in.lesson}”.")
    dialogs.ask("Hand-in", text, Reply("It is mine: go on from it", "", partial(go_on, ask_about_other_answers)))
