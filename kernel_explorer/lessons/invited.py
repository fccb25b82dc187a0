"""The moves that a step invites, which `--check` makes too."""

from collections.abc import Iterator

from kernel_explorer.kernels import kernels_for
from kernel_explorer.lessons.lesson import Moves, Step
from kernel_explorer.lessons.moves import MAX_MOVED, sliders, within_reach
from kernel_explorer.scene.parameter_refs import parameter_refs


def slider_ends(step: Step) -> Iterator[Moves]:
    for name, ref in sliders(step.scene).items():
        assert ref.parameter.slider
        if within_reach(step, name) and name not in ("n", "noise"):
            yield from _thinned(step, *({name: end} for end in (ref.parameter.slider.low, ref.parameter.slider.high)))


def other_controls(step: Step) -> Iterator[Moves]:
    """Each switch that the step shows, and each entry of its kernel menu."""
    scene = step.scene
    for name, ref in parameter_refs(scene).items():
        if name in step.controls and (ref.parameter.infinite or not ref.parameter.slider):
            yield from _thinned(step, {name: "inf" if ref.parameter.infinite else not ref.get(scene)})
    if "scale" in step.controls and scene.data.dimension:
        yield {"scale": not scene.scaled}
    if "kernel" in step.controls:
        yield from _thinned(step, *({"kernel": name} for name in kernels_for(scene.data.kind) if name != "custom"))


def point_edits(step: Step) -> Iterator[Moves]:
    """A point dragged among the others, a class erased, and all but one point or none."""
    scene, data = step.scene, step.scene.data
    if step.locked or not len(data):
        return
    others = data.targets != data.targets[0]
    if data.dimension in (1, 2) and others.any():
        yield from _thinned(step, {"move": [[int(data.ids[0]), *scene.positions[others].mean(axis=0).tolist()]]})
    if data.classes:
        yield {"keep": data.ids[others][:20].tolist()}
    yield from ({"keep": data.ids[:count].tolist()} for count in (0, 1))


def _thinned(step: Step, *moves: Moves) -> Iterator[Moves]:
    """For speed, a large scene without a goal or a claim about all its points keeps only some of them."""
    data, exact = step.scene.data, step.goal or any(check.always for check in step.checks)
    few = {"keep": data.ids[:: len(data) // 50].tolist()} if len(data) > MAX_MOVED and not exact else {}
    return (few | dict(each) for each in moves)
