"""A lesson being written: steps made from scenes, and goals typed as text."""

from dataclasses import dataclass, field, replace

from kernel_explorer.lessons.conditions import parse_condition
from kernel_explorer.lessons.lesson import Goal, Lesson, Step, options_of, step_name
from kernel_explorer.lessons.lesson_file import naming
from kernel_explorer.lessons.validation import SECTIONS
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.registry import VIEWS

UNTITLED = "My lesson"


@dataclass(frozen=True)
class DraftStep:
    """The goal is kept as typed, right or wrong. `step.goal` stays as it was read, for what cannot be typed."""

    step: Step
    typed_goal: str | None = None
    identity: object = field(default_factory=object)  # the same through every change

    @property
    def goal_text(self) -> str:
        return goal_text(self.step.goal) if self.typed_goal is None else self.typed_goal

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


def goal_text(goal: Goal | None) -> str:
    return "; ".join(map(str, goal.conditions)) if goal else ""


def parse_goal(text: str, old: Goal | None = None) -> Goal | None:
    """'test_error < 8%; edited_points = 0'. What cannot be typed here, such as hints, is kept from `old`."""
    hints = {each.measure: each.hint for each in old.conditions} if old else {}
    typed = map(parse_condition, filter(str.strip, text.split(";")))
    conditions = [replace(each, hint=hints.get(each.measure, "")) for each in typed]
    return replace(old or Goal(()), conditions=tuple(conditions)) if conditions else None
