"""What the editor tells an author of a question that has changed since it was handed out, and the alternative."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kernel_explorer.lessons.homework.revisions import Revision, with_key_of
from kernel_explorer.lessons.identity import new_id, short_id
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.numbers import unit_of


@dataclass(frozen=True, eq=False)
class Doubt:
    told: str  # how the change has been taken
    otherwise: str  # the other way to take it
    question_id: str  # if the author chooses that
    editions: tuple[Lesson, ...]  # likewise


def doubt_about(step: Step, editions: Sequence[Lesson]) -> Doubt | None:
    """None where the change leaves no doubt."""
    olds = [old for edition in editions for old in edition.steps if old.id == step.id and old.question]
    if not (olds and step.question):
        return None
    revisions = {old: Revision(old, step) for old in olds}
    latest = revisions[olds[-1]]
    if kept := [old for old in olds if revisions[old].may_correct]:
        old = revisions[kept[-1]].old
        answer = next((each.text for each in old.options if each.right), None) or [*old.accept, old.answer][0]
        told = f"Earlier student copies had other words or another scene. They keep their answer: “{answer}”."
        question_id = old.id if latest.may_correct else step.question.id
        return Doubt(told, "That was wrong: mark them by this answer", question_id, _as_same(step, editions, kept))
    if latest.has_same_prompt or latest.old.on_picture or latest.old.kind != latest.new.kind:
        return None
    if latest.is_same_question:
        told = "This counts as the question that was handed out, reworded. Students keep their answers."
        return Doubt(told, "It is a new question: ask it afresh", short_id(new_id()), tuple(editions))
    if latest.keys_agree and unit_of(latest.old) == unit_of(latest.new):
        told = "This counts as a new question. Students who get the new copy are asked it afresh."
        same = [old for old in olds if revisions[old].old.id == latest.old.id]
        return Doubt(told, "It is only reworded: keep their answers", latest.old.id, _as_same(step, editions, same))
    return None


def _as_same(step: Step, editions: Sequence[Lesson], olds: list[Step]) -> tuple[Lesson, ...]:
    """The editions, with the questions of these steps taken for earlier forms of the step's."""

    def taken(old: Step) -> Step:
        if not (old in olds and old.question and step.question):
            return old
        question = with_key_of(old.question, step.question, surely=True)
        return replace(old, question=replace(question, reworded_as=step.question.prompt))

    return tuple(replace(edition, steps=tuple(map(taken, edition.steps))) for edition in editions)
