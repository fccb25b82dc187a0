"""Which changes a step allows: those that its controls, its views and, unless they are locked, its points offer.

The window and the grader both ask here, so a goal that turns green also earns its mark.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace

import numpy as np

from kernel_explorer.datasets.dataset import Dataset, label_order, same_points
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import AddGaussian, Kernel, Linear, parts
from kernel_explorer.lessons.lesson import Lesson, PointEdit, Step, options_of
from kernel_explorer.lessons.measures_of_fit import changed_points
from kernel_explorer.lessons.single_options import MAXIMISE_EVIDENCE
from kernel_explorer.scene.choices import regenerate, suit_model, switch_standardising
from kernel_explorer.scene.edits import hold_out
from kernel_explorer.scene.parameter_refs import ParameterRef, gamma_for, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.registry import VIEWS, view_class

_RECIPE = ("n", "noise", "seed")


@dataclass(frozen=True)
class Allowance:
    start: Scene
    controls: frozenset[str]
    locked: bool
    guards_test: bool  # a goal is about the test points, so those at least are locked

    @staticmethod
    def of(*steps: Step) -> "Allowance":
        """What these steps allow between them, from the first one's scene."""
        controls = frozenset[str]().union(*map(_offered, steps))
        tested = (each.measure.startswith("test_") for step in steps if step.goal for each in step.goal.conditions)
        return Allowance(steps[0].scene, controls, all(step.locked for step in steps), any(tested))

    def exceeded(self, scene: Scene) -> list[str]:
        """What has been changed without being offered, such as 'the kernel' or 'γ'."""
        start, offered = self.start, self.controls
        wrong = {
            "the test points" if self.guards_test and not self.locked else "the points": not self.allows_points(scene),
            "the model": type(scene.model) is not type(start.model) and not offered & {"model", "data"},
            "the kernel": not self._allows_kernel(scene),
            "the feature map": type(scene.feature_map) is not type(start.feature_map) and not offered & {"map", "data"},
            "Standardise": scene.scaled != start.scaled and not offered & {"scale", "data"},
            "Balance": scene.class_weight != start.class_weight and not offered & {"balance", "data"},
            "the threshold": scene.threshold not in (start.threshold, 0.0) and "threshold" not in offered,
        }
        found = [name for name, changed in wrong.items() if changed]
        return found or list(dict.fromkeys(self._hidden_parameters_changed(scene)))

    def allows_points(self, scene: Scene) -> bool:
        if scene.data is self.start.data or ("data" in self.controls and not self.locked):
            return True
        try:
            return self._made_from(self.start.data, scene.data) or self._made_from(self._redrawn(scene), scene.data)
        except InputError:
            return False

    def given_points(self, scene: Scene) -> Dataset:
        """The scene's points without the student's edits: the step's own, or those that its controls made."""
        candidates = [self.start.data]
        with suppress(InputError):
            candidates.append(self._redrawn(scene))
        if "data" in self.controls:
            with suppress(InputError):
                candidates.append(regenerate(scene).data)
        return min(candidates, key=lambda data: changed_points(data, scene.data))

    def _redrawn(self, scene: Scene) -> Dataset:
        """The step's points, with the n, noise, seed and split that the student was free to choose."""
        start, offered = self.start, self.controls
        recipe = {name: getattr(scene.source, name, None) for name in _RECIPE if offered & {name, "data"}}
        start = regenerate(start, **recipe) if recipe and scene.source else start
        return (hold_out(start, scene.split) if "split" in offered else start).data

    def _made_from(self, given: Dataset, data: Dataset) -> bool:
        before, now = ((each.kind, each.items.shape[1:], each.features, bool(each.classes)) for each in (given, data))
        if before != now or label_order(data.classes[: len(given.classes)]) != label_order(given.classes):
            return False
        if self.locked:
            return changed_points(given, data) == 0
        if self.guards_test:
            return changed_points(given.take(given.test), data.take(data.test)) == 0
        reused = data.ids > given.ids[np.isin(given.ids, data.ids[data.test])].max(initial=-1)  # ids of deleted points
        held_out = np.isin(data.ids, given.ids[given.test])
        return not (data.test & ~held_out).any() and not (held_out & ~data.test & ~reused).any()

    def _after_standardising(self) -> Iterator[Scene]:
        """The scenes that switching Standardise to and fro leads to, each with its parameters converted."""
        scene = self.start
        for _ in range(3):
            scene = switch_standardising(scene, not scene.scaled)
            yield scene

    def _allows_kernel(self, scene: Scene) -> bool:
        offered, before, now = self.controls, self.start.kernel, scene.kernel
        if "combine" in offered or ("data" in offered and scene.data.kind != self.start.data.kind):
            return True
        if "kernel" in offered:
            return len(parts(now)) <= len(parts(before))
        return _shape(now) == _shape(before) or ("map" in offered and isinstance(now, Linear))

    def _hidden_parameters_changed(self, scene: Scene) -> Iterator[str]:
        before, offered = parameter_refs(self.start), self.controls
        for name, ref in parameter_refs(scene).items():
            wider = {"kernel": "combine", "feature_map": "map"}.get(str(ref.owner), "")
            dragged = isinstance(scene.feature_map, AddGaussian) and name in ("map-x", "map-y")
            follows_data = "data" in offered and ref.parameter.name in ("gamma", *scene.model.in_target_units)
            if dragged or follows_data or offered & {name, wider}:
                continue
            usual = [before[name].get(self.start)] if name in before else []
            if name in before and ref.owner != "model" and offered & {"scale", "data"}:
                usual += [before[name].get(each) for each in self._after_standardising()]
            if offered & {"data", "kernel" if ref.owner == "kernel" else "model"}:
                usual += _given_by_menu(ref, scene)
            if not any(math.isclose(ref.get(scene), value, rel_tol=1e-9) for value in usual):
                yield ref.parameter.symbol
        if "map" not in offered and _typed_map(scene) not in ("", _typed_map(self.start)):
            yield "the feature map"


def without_hidden_settings(step: Step, scene: Scene) -> Scene:
    """`scene` with the step's own pin, and the step's values of those view settings whose controls it hides."""
    start, settings = step.scene, dict(scene.view.settings)
    for name, view in VIEWS.items():
        if (cls := view.settings) and options_of(name) not in step.controls:
            theirs, now = start.view.get(cls), scene.view.get(cls)
            hidden = [
                each.name for each in fields(cls) if each.metadata and f"{cls.key}.{each.name}" not in step.controls
            ]
            given = replace(now, **{field: getattr(theirs, field) for field in hidden})
            if given != now:
                settings[cls.key] = given
    return replace(with_view(scene, settings=settings), pinned=start.pinned)


def with_edits_of_kinds(step: Step, scene: Scene, kinds: Collection[PointEdit]) -> Scene:
    """`scene` with every other edit of the points taken back. It is the same object if there is none."""
    given = Allowance.of(step).given_points(scene)
    points = scene.data if "points" in kinds else given
    weighed = scene.data if "weights" in kinds else given
    weights = np.ones(len(points))
    _, ours, theirs = np.intersect1d(points.ids, weighed.ids, return_indices=True)
    weights[ours] = weighed.all_weights[theirs]
    data = replace(points, weights=weights)
    return replace(scene, data=data) if changed_points(data, scene.data) else scene


def continued(step: Step, left: Scene) -> Scene:
    """The step's views on the scene that the student left, and its test points if that scene has none."""
    ours, theirs = step.scene.data, left.data
    if (theirs.kind, theirs.items.shape[1:]) != (ours.kind, ours.items.shape[1:]):
        return replace(left, pinned=None)
    view = replace(step.scene.view, limits=left.view.limits, aspect=left.view.aspect)
    if ours.test.any() and not theirs.test.any() and len(theirs.classes) == len(ours.classes):
        left = replace(left, data=theirs.with_points(ours.items[ours.test], ours.targets[ours.test], test=True))
        if same_points(left.data, ours):
            view = step.scene.view  # its author framed these very points
    return replace(left, view=view, pinned=step.scene.pinned)


def may_start_from(lesson: Lesson, index: int, scene: Scene) -> bool:
    """Whether the steps that lead up to this one let a student arrive with this scene."""
    steps: Sequence[Step] = lesson.steps
    for first in range(index - 1, -1, -1):
        if not steps[first + 1].continues:
            break
        if not Allowance.of(*steps[first:index]).exceeded(scene):
            return True
    return False


def _offered(step: Step) -> frozenset[str]:
    scene, controls = step.scene, step.controls
    names = {scene.main_view, scene.view.side} & VIEWS.keys()
    if "add-kernel" in controls:
        controls |= {"combine"}
    if MAXIMISE_EVIDENCE in controls:
        controls |= {"noise_variance", *(name for name, ref in parameter_refs(scene).items() if ref.owner == "kernel")}
    return controls.union(
        *(view_class(name, scene.view).stands_for(scene, options_of(name) in controls) for name in names)
    )


def _shape(kernel: Kernel) -> list[object]:
    return [(path, type(part), getattr(part, "text", "")) for path, part in parts(kernel)]


def _typed_map(scene: Scene) -> str:
    return getattr(scene.feature_map, "text", "")


def _given_by_menu(ref: ParameterRef, scene: Scene) -> list[float]:
    """The values that a parameter can take when its model, kernel or data is picked."""
    if ref.owner == "model":
        return [ref.parameter.default, ref.get(suit_model(replace(scene, model=type(scene.model)())))]
    suited = float(f"{gamma_for(scene, ref):.3g}")
    return [ref.parameter.default, suited] if ref.parameter.name == "gamma" else [ref.parameter.default]
