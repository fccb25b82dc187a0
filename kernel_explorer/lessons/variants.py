"""The variants of a personal step: its points made again from another seed, or a sample of them.

Hand-ins are graded on what these rules give, so a later version must give the same points for the same seed.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, same_points, same_rows
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.goals import counted_edits
from kernel_explorer.lessons.lesson import Lesson, Step, step_name
from kernel_explorer.lessons.measures_of_fit import changed_points
from kernel_explorer.scene.choices import generate, regenerate
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view

MOST_VARIANTS, _FEWEST_VARIANTS = 500, 40
_POINTS_IN_ALL = 100_000  # of a step's variants, each of which is fitted before a student copy is saved
_FEWEST_POINTS = 10  # to take a sample of
_LEFT_OUT = 5  # a sample leaves out one point in so many
MOVED_BY_SEED = ("blobs", "two-blobs", "four-blobs")  # another seed puts these clouds somewhere else


class Chain:
    """A personal step and those that continue from it. One seed serves them all."""

    def __init__(self, lesson: Lesson, indices: range) -> None:
        self.indices, self.steps = indices, lesson.steps[indices.start : indices.stop]
        self.name = step_name(indices.start, self.steps[0].title)
        points = max(1, len(self.steps[0].scene.data.train))
        self.size = min(max(_POINTS_IN_ALL // points, _FEWEST_VARIANTS), MOST_VARIANTS)  # its seeds are below this

    @cached_property
    def is_generated(self) -> bool:
        """Whether its points are made again. Otherwise they are sampled, which keeps whatever was done to them."""
        return all(_can_be_made_again(step.scene) for step in self.steps)

    def variant(self, seed: int) -> tuple[Step, ...]:
        """Its steps on other points, and so without their solutions."""
        return tuple(_on_scene(step, self._varied(step.scene, seed)) for step in self._unsolved)

    @cached_property
    def _unsolved(self) -> list[Step]:
        return [
            replace(step, personal=True, goal=step.goal and replace(step.goal, solution={}, counts=counted_edits(step)))
            for step in self.steps
        ]

    @cached_property
    def _always_kept(self) -> list[int]:
        return [point for step in self.steps for point in _placed_by_hand(step.scene)]

    def _varied(self, scene: Scene, seed: int) -> Scene:
        if self.is_generated:
            varied = _made_again(scene, seed)
        else:
            varied = replace(scene, data=_sample(scene.data, seed, self._always_kept))
        if scene.pinned and same_points(scene.pinned.data, scene.data):
            return replace(varied, pinned=replace(scene.pinned, data=varied.data, source=varied.source))
        return varied


def chains_of(lesson: Lesson) -> list[Chain]:
    chains, steps, stop = [], lesson.steps, 0
    for start, step in enumerate(steps):
        if step.personal and start >= stop:
            stop = next((i for i in range(start + 1, len(steps)) if not steps[i].continues), len(steps))
            chains.append(Chain(lesson, range(start, stop)))
    return chains


def check_personal_steps(lesson: Lesson) -> None:
    """Refuses a step that cannot be made personal."""
    for chain in chains_of(lesson):
        first = chain.steps[0]
        if first.continues and chain.indices.start:
            raise InputError(f"{chain.name}: a personal step can continue only from one that is personal too.")
        if len(first.scene.data) < _FEWEST_POINTS and not chain.is_generated:
            raise InputError(
                f"{chain.name}: a personal step needs points that the gallery generates, "
                f"or at least {_FEWEST_POINTS} others to take a sample of."
            )
        for index, step in zip(chain.indices, chain.steps, strict=True):
            if any(map(_shown_while_asking(step).get, ("data", "pinned"))):
                name = step_name(index, step.title)
                raise InputError(f"{name}: the scene that a personal question shows cannot have other points or a pin.")


def _shown_while_asking(step: Step) -> dict[str, Any]:
    """The entries of the scene that its question replaces."""
    entries: dict[str, Any] = (step.question.while_asking or {}).get("scene", {}) if step.question else {}
    return entries


def _on_scene(step: Step, scene: Scene) -> Step:
    """The part of the plane that the author had on view while asking may not hold these points."""
    question, shown = step.question, _shown_while_asking(step)
    if question and question.while_asking and shown.get("view") and scene.view.limits != step.scene.view.limits:
        view = shown["view"] | {"window": list(scene.view.limits), "aspect": scene.view.aspect}
        question = replace(question, while_asking={**question.while_asking, "scene": shown | {"view": view}})
    return replace(step, scene=scene, question=question)


def _can_be_made_again(scene: Scene) -> bool:
    """Whether the points are as the gallery made them, but for some that were added, and the seed matters."""
    source, data = scene.source, scene.data
    if source is None or source.seed is None:
        return False
    made = regenerate(scene).data
    if changed_points(made, data.take(data.ids < len(made))) or (
        len(data) > len(made) and source.name in MOVED_BY_SEED
    ):
        return False
    one, other = (generate(replace(source, seed=seed)) for seed in (0, 1))
    if one.kind != "vector":
        return True
    first, second = (np.sort(np.column_stack([each.items, each.targets]), axis=0) for each in (one, other))
    return not np.allclose(first, second)


def _made_again(scene: Scene, seed: int) -> Scene:
    assert scene.source
    old, new = scene.data, regenerate(scene, seed=seed)
    added = slice(len(new.data), None)
    items, targets, test = (
        np.concatenate([getattr(new.data, name), getattr(old, name)[added]]) for name in ("items", "targets", "test")
    )
    varied = replace(new, data=replace(old, items=items, targets=targets, test=test))
    return varied if new.view == scene.view and scene.source.name not in MOVED_BY_SEED else fit_view(varied)


def _sample(data: Dataset, seed: int, kept: Sequence[int]) -> Dataset:
    """The same share of each class's training points and of its test points. Points keep their ids."""
    places = data.ids.astype(np.uint64) + np.uint64((seed + 1) << 32)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        places *= np.uint64(factor)
        places ^= places >> np.uint64(31)
    queue = np.argsort(places, kind="stable")
    strata = (2 * data.targets if data.classes else 0) + data.test.astype(np.intp)
    taken, spared = np.ones(len(data), bool), np.isin(data.ids, kept)
    for stratum in np.unique(strata):
        rows = queue[strata[queue] == stratum]
        taken[rows[~spared[rows]][: (len(rows) + _LEFT_OUT // 2) // _LEFT_OUT]] = False
    return data.take(taken)


def _placed_by_hand(scene: Scene) -> list[int]:
    """The few training points of a gallery set that the author has added or changed, such as an outlier."""
    if scene.source is None:
        return []
    data, made = scene.data, regenerate(scene).data
    if made.items.shape[1:] != data.items.shape[1:]:
        return []
    _, old, new = np.intersect1d(made.ids, data.ids, return_indices=True)
    same = np.zeros(len(data), bool)
    same[new] = same_rows(made.items[old], data.items[new]) & same_rows(made.targets[old], data.targets[new])
    placed: Array = data.ids[~(same & (data.all_weights == 1)) & ~data.test]
    return placed.tolist() if len(placed) * _LEFT_OUT <= len(data.train) else []
