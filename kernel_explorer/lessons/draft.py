"""A lesson being written, and its file. Unlike a lesson, a draft has no limits and may hold mistakes."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from kernel_explorer.files.typed_json import checked_keys, encoded, read_document, typed
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.lesson import Goal, Lesson, Step, options_of, step_name
from kernel_explorer.lessons.lesson_file import naming, read_lesson, step_from_json, step_to_json
from kernel_explorer.lessons.measures import parse_condition
from kernel_explorer.lessons.validation import SECTIONS
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.registry import VIEWS

UNTITLED = "My lesson"
DRAFT_VERSION = 1


@dataclass(frozen=True)
class DraftStep:
    """The goal is kept as typed, right or wrong. `step.goal` stays as it was read, for what cannot be typed."""

    step: Step
    typed_goal: str | None = None
    identity: object = field(default_factory=object)  # the same through every change

    @property
    def goal_text(self) -> str:
        conditions = self.step.goal.conditions if self.step.goal else ()
        return "; ".join(map(str, conditions)) if self.typed_goal is None else self.typed_goal

    def finished(self) -> Step:
        """Raises InputError for a goal that cannot be read."""
        step = self.step
        return step if self.typed_goal is None else replace(step, goal=parse_goal(self.typed_goal, step.goal))


@dataclass(frozen=True)
class Draft:
    title: str = UNTITLED
    steps: tuple[DraftStep, ...] = ()

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        return cls(lesson.title, tuple(map(DraftStep, lesson.steps)))

    def finished(self) -> Lesson:
        steps = []
        for index, each in enumerate(self.steps):
            with naming(step_name(index, each.step.title)):
                steps.append(each.finished())
        return Lesson(self.title.strip() or UNTITLED, tuple(steps))


def new_step(scene: Scene, tool: str, count: int) -> Step:
    """It starts with the scene's sliders, and the inspector's own controls."""
    controls = {name for name, ref in parameter_refs(scene).items() if ref.parameter.slider}
    controls |= {options_of(name) for name in {scene.view.main, scene.view.side} & set(VIEWS)}
    return Step(f"Step {count}", scene, controls=frozenset(controls), tool=tool)


def offered_controls(step: Step) -> dict[str, str]:
    """The controls that this step could show, each with its caption."""
    scene = step.scene
    views = [name for name in (scene.main_view, scene.view.side) if name in VIEWS]
    offered = {name: name for name in (*parameter_refs(scene), *sorted(step.controls))} | SECTIONS
    return offered | {options_of(name): f"{VIEWS[name].listing.title} options" for name in views}


def parse_goal(text: str, old: Goal | None = None) -> Goal | None:
    """'test_error < 8%; edited_points = 0'. What cannot be typed here, such as hints, is kept from `old`."""
    hints = {each.measure: each.hint for each in old.conditions} if old else {}
    typed = map(parse_condition, filter(str.strip, text.split(";")))
    conditions = [replace(each, hint=hints.get(each.measure, "")) for each in typed]
    return replace(old or Goal(()), conditions=tuple(conditions)) if conditions else None


def draft_bytes(draft: Draft) -> bytes:
    steps = [{"typed_goal": each.typed_goal, "step": step_to_json(each.step)} for each in draft.steps]
    return encoded({"format": "kernel-explorer draft", "version": DRAFT_VERSION, "title": draft.title, "steps": steps})


def read_draft(path: Path) -> Draft:
    """Up to 1.1.0 a draft was kept as a lesson file."""
    if path.suffix.lower() == SUFFIX:
        return Draft.of(read_lesson(path))
    document = read_document(path, "draft", DRAFT_VERSION)
    with naming(path.name):
        entries = checked_keys(document, "the draft", {"title", "steps"})
        listed = typed(entries.get("steps"), list, "steps")
        steps = [checked_keys(each, "a step", {"typed_goal", "step"}) for each in listed]
        return Draft(
            typed(entries.get("title"), str, "title"),
            tuple(
                DraftStep(step_from_json(each.get("step")), typed(each.get("typed_goal"), str | None, "typed_goal"))
                for each in steps
            ),
        )
