"""`ke.explore`."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kernel_explorer.api.arguments import checked
from kernel_explorer.api.estimators import is_estimator, scene_of_estimator
from kernel_explorer.api.scenes import labels_by_name, scene_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.models import Model
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view, show_every_class

if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window


@dataclass(frozen=True, eq=False)
class Explored:
    """The window's points and choices, as `ke.explore` returns them. It unpacks as `X, y`.

    scaled: whether the kernel saw X standardised.
    test: a mask of the held-out points.
    sample_weight, class_weight: as `ke.fit` takes them, or None.
    threshold: the f above which the second of two classes is predicted.

    >>> X, y = ke.explore([[0, 0], [1, 1]], ["a", "b"])  # and then close the window
    >>> X.shape
    (2, 2)
    """

    X: Array
    y: Array
    kernel: Kernel
    model: Model
    scaled: bool
    test: Array
    sample_weight: Array | None
    class_weight: str | dict[Any, float] | None
    threshold: float

    def __iter__(self) -> Any:
        return iter((self.X, self.y))


def explore(
    X: Any = None,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Any = None,
    block: bool = True,
    task: str | None = None,
    *,
    sample_weight: Any = None,
    class_weight: Any = None,
) -> "Explored | Window":
    """Open the window on these points, and return the edited ones once it is closed.

    X, y, kernel, task, sample_weight, class_weight: as for `ke.fit`. Without X the window opens on the two moons.
    model: as for `ke.fit`; or a scikit-learn estimator that was fitted to X and y, alone or after a scaler.
    block: if False, the window itself is returned at once. In IPython it stays live while the prompt is in use.

    >>> window = ke.explore([[0, 0], [1, 1]], ["a", "b"], block=False)
    >>> window.result().y.tolist(), window.close()
    (['a', 'b'], True)
    """
    if is_estimator(X) or is_estimator(model):
        if is_estimator(X) or X is None:
            raise InputError("Give the points that the estimator was fitted to: ke.explore(X, y, model=estimator).")
        if kernel is not None or class_weight is not None:
            raise InputError("An estimator brings its own kernel and class_weight: leave those out.")
        given, scene = scene_of_estimator(model, X, y, sample_weight)
    else:
        if built_in := X is None:
            moons = opening_scene()
            X, y = moons.data.items, moons.data.targets
        given = checked(X, y, kernel, model, task, sample_weight, class_weight)
        scene = scene_of(given, own_columns=not built_in)
    labels = labels_by_name(given)

    from kernel_explorer.gui.startup import require_qt, start_qt_as_guest

    require_qt(display=True, instead="To draw a picture without one: ke.plot(ke.fit(X, y)).")
    start_qt_as_guest(display=True)
    from kernel_explorer.gui.app import run_until_closed
    from kernel_explorer.gui.window import open_window

    window = open_window(fit_view(show_every_class(scene)))
    window.result = lambda: _explored(window.document.own_history.scene, labels)
    if block:
        run_until_closed(window)
        return window.result()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not getattr(shell, "active_eventloop", None):
        shell.enable_gui("qt6")
    return window


def _explored(scene: Scene, labels: dict[str, Any]) -> Explored:
    """Labels come back in the type they came in, unless a new class cannot be had in that type."""
    data, y = scene.data, scene.data.targets.copy()
    class_weight: Any = scene.class_weight or None
    if data.classes:
        numeric = all(isinstance(label, int | float) for label in labels.values())
        values = [
            labels.get(name, int(name) if numeric and name.lstrip("-").isdecimal() else name) for name in data.classes
        ]
        y = np.array(values)[data.targets]
        if class_weight and class_weight != "balanced":
            class_weight = {values[index]: weight for index, weight in class_weight}
    items = data.items.copy()
    if data.kind == "matrix":
        items = items[:, 1 + items[items[:, 0] != NO_COLUMN, 0].astype(int)]
    weights = None if data.weights is None else data.weights.copy()
    return Explored(
        items, y, scene.full_kernel, scene.model, scene.scaled, data.test.copy(), weights, class_weight, scene.threshold
    )
