"""A value that a choice has no place for is not lost: it comes back with the model or kernel that had it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from kernel_explorer.kernels import Kernel, parts, replace_part
from kernel_explorer.kernels.composite import Path
from kernel_explorer.parameters import Parameterised
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene

P = TypeVar("P", bound=Parameterised)


def with_earlier_values(history: History, chosen: Scene) -> Scene:
    """`chosen` is the present scene with other data, another model or another kernel.

    Each value that this choice made up, because it could not carry one over, is replaced by the latest in the undo
    history that belonged to the same kind of model or kernel, and was in the same units.
    """
    kernel = chosen.kernel
    for path, _ in parts(chosen.kernel):
        part = dict(parts(kernel))[path]
        recalled = _recalled(history, part, partial(_part, path), partial(_suits_kernel, chosen))
        kernel = replace_part(kernel, path, recalled) if recalled != part else kernel
    model = _recalled(history, chosen.model, lambda scene: scene.model, partial(_suits_model, chosen))
    return chosen if (kernel, model) == (chosen.kernel, chosen.model) else replace(chosen, kernel=kernel, model=model)


def _recalled(
    history: History,
    holder: P,
    holder_in: Callable[[Scene], Parameterised | None],
    suits: Callable[[Scene, str], bool],
) -> P:
    def has_value(name: str, scene: Scene) -> bool:
        return type(holder_in(scene)) is type(holder) and suits(scene, name)

    def value_in(scene: Scene | None, name: str) -> object:
        found = scene and holder_in(scene)
        return found.values().get(name) if found else None

    made_up = [name for name, value in holder.values().items() if value_in(history.scene, name) != value]
    earlier = {name: value_in(history.latest(partial(has_value, name)), name) for name in made_up}
    return replace(holder, **{name: value for name, value in earlier.items() if value is not None})


def _part(path: Path, scene: Scene) -> Kernel | None:
    return dict(parts(scene.kernel)).get(path)


def _suits_kernel(chosen: Scene, earlier: Scene, name: str) -> bool:
    """γ and a period are in the units of the features."""
    same_inputs = (earlier.scaled, earlier.feature_map) == (chosen.scaled, chosen.feature_map)
    return name not in ("gamma", "period") or (same_inputs and _same_data(chosen, earlier))


def _suits_model(chosen: Scene, earlier: Scene, name: str) -> bool:
    """A Gaussian process's noise is in the units of the target too."""
    sized = name in chosen.model.in_target_units or (chosen.model.bayesian and name == "noise")
    return not sized or _same_data(chosen, earlier)


def _same_data(one: Scene, other: Scene) -> bool:
    """The same loaded points, however edited since, or the same features of one built-in set."""
    if one.source and other.source:
        return (one.source.name, one.data.features) == (other.source.name, other.data.features)
    return one.origin is other.origin
