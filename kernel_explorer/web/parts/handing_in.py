"""Handing in, and going on from one's own hand-in."""

from collections.abc import Callable
from functools import partial

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.homework.hand_in import MAX_NAME, parse_hand_in
from kernel_explorer.lessons.homework.shipped import shipped_name_of
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.session.messages import Reply
from kernel_explorer.session.teaching.handing_in import STUDENT, WHAT_IT_HOLDS, go_on_from, hand_in_file, work_summary
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.student_id import (
    TITLE,
    USE_IT,
    about_the_id,
    changes_points,
    suggested_id,
    way_out,
)
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import Element, block, button, element
from kernel_explorer.web.parts.dialogs import Dialogs


class _TextBox:
    """A row of a dialog, with what has been typed into it."""

    def __init__(self, dialogs: Dialogs, name: str, caption: str, text: str) -> None:
        self._dialogs, self._name, self._caption, self.text = dialogs, name, caption, text

    def row(self, enter: Callable[[], None], focused: bool = False) -> Element:
        box = element(
            "input",
            "grows",
            id=self._name,
            value=self.text,
            maxlength=MAX_NAME,
            data_autofocus=focused,
            on={"input": self._typed, "enter": lambda _: enter()},
        )
        return element("label", "row", self._caption, box)

    def _typed(self, text: str) -> None:
        self.text = text
        self._dialogs.region.outdate()


def ask_for_id(player: Player, dialogs: Dialogs, typed: str = "") -> None:
    box = _TextBox(dialogs, "student-id", "Student ID", typed or suggested_id(player))
    about = [element("p", "", paragraph) for paragraph in about_the_id(player).split("\n\n")]
    cancel = way_out(player)

    def use() -> None:
        if normal_id(box.text):
            dialogs.close()
            player.deal_to(box.text)

    def build() -> list[Element]:
        ends = (
            button("student-id-cancel", "plain", dialogs.close, cancel),
            button("student-id-use", "primary", use, USE_IT),
        )
        return [*about, box.row(use, focused=True), block("row ends", *ends)]

    dialogs.show("hand-in", TITLE, build)


def show_hand_in(player: Player, display: Display, dialogs: Dialogs) -> None:
    summary = work_summary(player)
    name = _TextBox(dialogs, "hand-in-name", "Your name", player.document.host.preferences.get(STUDENT))
    student_id = _TextBox(dialogs, "hand-in-id", "Student ID", suggested_id(player))

    def download() -> None:
        if normal_id(student_id.text) and changes_points(player, student_id.text):
            ask_for_id(player, dialogs, student_id.text)
            return
        stem, content = hand_in_file(player, name.text, student_id.text)
        dialogs.close()
        display.download(stem + HAND_IN_SUFFIX, content)
        player.document.announced.emit(f"Give the download, {stem}{HAND_IN_SUFFIX}, to your teacher.", False)

    def build() -> list[Element]:
        cancel = button("hand-in-cancel", "plain", dialogs.close, "Cancel")
        return [
            element("p", "", summary),
            name.row(download, focused=True),
            student_id.row(download),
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
