"""A class's files, graded, with the marks given by hand and the roster. The window and `grade` both read this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.class_marks import class_marks
from kernel_explorer.lessons.homework.collecting import Submission
from kernel_explorer.lessons.homework.given_marks import GivenMarks
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.homework.roster import Roster


class ClassGrading:
    """`graded` has the grader's row for each submission. Making one raises InputError."""

    def __init__(
        self, grader: Grader, submissions: Sequence[Submission], graded: Sequence[Graded], roster: Roster | None = None
    ) -> None:
        self.grader, self.submissions = grader, submissions
        self._graded = [replace(row, index=index) for index, row in enumerate(graded)]
        self.given = GivenMarks(self._graded)
        self.marks = class_marks(self.given.rows, roster)

    @property
    def rows(self) -> tuple[Graded, ...]:
        return self.marks.rows

    def use_roster(self, roster: Roster | None) -> None:
        self.marks = class_marks(self.given.rows, roster)

    def leave_out(self, content: bytes) -> None:
        """A file that is no student's, such as a roster that lies among the hand-ins."""

        def holds_it(submission: Submission) -> bool:
            try:
                return submission.content() == content
            except InputError:
                return False

        kept = [row for row in self._graded if row.marks or not holds_it(self.submissions[row.index])]
        self.submissions = [self.submissions[row.index] for row in kept]
        self._graded = [replace(row, index=index) for index, row in enumerate(kept)]
        self.read_given_again()

    def read_given_again(self) -> None:
        """Another window may have given marks."""
        self.given = GivenMarks(self._graded)
        self.use_roster(self.marks.roster)

    def give(self, row: Graded, item: Item, marks: float | None, comment: str) -> None:
        self.given.give(row.index, item, marks, comment)
        self.use_roster(self.marks.roster)

    def hand_in(self, row: Graded) -> HandIn:
        """Read again. Raises InputError unless it holds the very work that was graded."""
        hand_in, graded = self.submissions[row.index].read(), self._graded[row.index]
        answers = {item: mark.answer_id for item, mark in graded.marks.items()}
        if (hand_in.name, hand_in.id, self.grader.answer_ids(hand_in)) != (graded.name, graded.id, answers):
            raise InputError(f"{row.file} has changed since it was graded. Grade the hand-ins again.")
        return hand_in

    def with_hand_ins(self, rows: Iterable[Graded]) -> Iterator[tuple[Graded, HandIn]]:
        return ((row, self.hand_in(row)) for row in rows if row.marks)
