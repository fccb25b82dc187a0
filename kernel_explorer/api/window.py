"""`ke.explore` and `ke.widget`."""

import sys
import warnings
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from kernel_explorer.analysis.scaling import Scaler
from kernel_explorer.api.arguments import checked
from kernel_explorer.api.estimators import agrees, is_estimator, scene_of_estimator
from kernel_explorer.api.fitting import fit
from kernel_explorer.api.pictures import stack_shape
from kernel_explorer.api.scenes import labels_by_name, scene_of
from kernel_explorer.arrays import Array
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.models import Fit, Model
from kernel_explorer.models.fitting.new_points import as_rows, real_numbers
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view, show_every_class

if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window
    from kernel_explorer.web.notebook import Widget


@dataclass(frozen=True, eq=False)
class Explored:
    """The window's points and choices, as `ke.explore` returns them. It unpacks as `X, y`.

    scaled: whether the kernel saw X standardised.
    test: a mask of the held-out points.
    sample_weight, class_weight: as `ke.fit` takes them, or None.
    threshold: the f above which the second of two classes is predicted.
    task: "classification", "regression" or "novelty".
    pixel_shape: (height, width) if the features are pixels, which are standardised together; or None.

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
    task: str
    pixel_shape: tuple[int, int] | None = None

    def __iter__(self) -> Any:
        return iter((self.X, self.y))

    def inputs(self, points: Any) -> Any:
        """Points as the kernel sees them: standardised if `scaled`, and else as they are."""
        if not self.scaled:
            return points
        train, weights = ~self.test, self.sample_weight
        known = as_rows(self.X[train], self.pixel_shape)
        own, together = None if weights is None else weights[train], self.pixel_shape is not None
        return Scaler.learned(known, own, together)(real_numbers(as_rows(points, self.pixel_shape)))

    def fit(self) -> Fit:
        """The model that was on show, fitted to the `inputs` of the points that are not held out."""
        train, weights, has_labels = ~self.test, self.sample_weight, self.task != "novelty"
        points = self.inputs(self.X[train])
        found = fit(
            points[:, train[: points.shape[1]]] if self.kernel.domain == "matrix" else points,
            self.y[train] if has_labels else None,
            self.kernel,
            self.model,
            task=self.task if has_labels else None,
            sample_weight=None if weights is None else weights[train],
            class_weight=self.class_weight,
            pixels=None if self.pixel_shape is None else self.pixel_shape[::-1],
        )
        return replace(found, threshold=self.threshold) if self.threshold and len(found.pairs) == 1 else found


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
    pixels: str | tuple[int, int] | None = None,
) -> "Explored | Window":
    """Open the window on these points, and return the edited ones once it is closed.

    X, y, kernel, task, sample_weight, class_weight, pixels: as for `ke.fit`. Without X it opens on the two moons.
    model: as for `ke.fit`; or a scikit-learn estimator that was fitted to X and y, alone or after a scaler.
    block: if False, the window itself is returned at once. In IPython it stays live while the prompt is in use.

    >>> window = ke.explore([[0, 0], [1, 1]], ["a", "b"], block=False)
    >>> window.result().y.tolist(), window.close()
    (['a', 'b'], True)
    """
    scene, labels = _scene_for("explore", X, y, kernel, model, task, sample_weight, class_weight, pixels)
    stacked = stack_shape(X) is not None

    from kernel_explorer.gui.startup import require_qt, start_qt_as_guest

    require_qt(display=True, instead="To draw a picture without one: ke.plot(ke.fit(X, y)).")
    start_qt_as_guest(display=True)
    from kernel_explorer.gui.app import run_until_closed
    from kernel_explorer.gui.window import open_window

    window = open_window(scene)
    window.result = lambda: _explored(window.document.own_history.scene, labels, stacked)
    if block:
        run_until_closed(window)
        return window.result()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not getattr(shell, "active_eventloop", None):
        shell.enable_gui("qt6")
    return window


def widget(
    X: Any = None,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Any = None,
    *,
    task: str | None = None,
    sample_weight: Any = None,
    class_weight: Any = None,
    pixels: str | tuple[int, int] | None = None,
    height: int = 640,
) -> "Widget":
    """Show the explorer on these points in a notebook, whose kernel does the work. It needs anywidget.

    X, y, kernel, model, task, sample_weight, class_weight, pixels: as for `ke.explore`.
    height: in pixels.

    >>> w = ke.widget([[0, 0], [1, 1]], ["a", "b"])  # and then show w in a cell
    >>> w.result().y.tolist(), w.result().fit().status
    (['a', 'b'], 'optimal')
    """
    scene, labels = _scene_for("widget", X, y, kernel, model, task, sample_weight, class_weight, pixels)
    stacked = stack_shape(X) is not None
    if not (isinstance(height, int) and 300 <= height <= 4000):
        raise InputError("height is a whole number of pixels, from 300 to 4000.")
    if find_spec("anywidget") is None:
        raise ModuleNotFoundError("ke.widget needs anywidget: python -m pip install anywidget", name="anywidget")
    from kernel_explorer.web.notebook import Widget

    return Widget(scene, lambda edited: _explored(edited, labels, stacked), height)


def _scene_for(
    function: str,
    X: Any,
    y: Any,
    kernel: Any,
    model: Any,
    task: str | None,
    sample_weight: Any,
    class_weight: Any,
    pixels: Any,
) -> tuple[Scene, dict[str, Any]]:
    """With each class's label, by its name in the scene."""
    if is_estimator(X) or is_estimator(model):
        if is_estimator(X) or X is None:
            raise InputError(f"Give the points that the estimator was fitted to: ke.{function}(X, y, model=estimator).")
        if kernel is not None or class_weight is not None:
            raise InputError("An estimator brings its own kernel and class_weight: leave those out.")
        given, scene, _, fitted = scene_of_estimator(model, X, y, sample_weight, pixels)
        if not agrees(fitted, model, X):
            warnings.warn(
                "The window's fit differs from the estimator's. It solves the same problem exactly on the X and y"
                " given, so pass the points and the sample_weight that the estimator was fitted to.",
                stacklevel=3,
            )
    else:
        if built_in := X is None:
            moons = opening_scene()
            X, y = moons.data.items, moons.data.targets
        given = checked(X, y, kernel, model, task, sample_weight, class_weight, pixels)
        scene = scene_of(given, own_columns=not built_in)
    return fit_view(show_every_class(scene)), labels_by_name(given)


def _explored(scene: Scene, labels: dict[str, Any], stacked: bool = False) -> Explored:
    """Labels come back in the type they came in, unless a new class cannot be had in that type.

    With `stacked`, pictures come back as (n, height, width).
    """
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
    if (shape := data.pixel_shape) and stacked:
        items = items.reshape(len(items), *shape)
    weights = None if data.weights is None else data.weights.copy()
    return Explored(
        items,
        y,
        scene.full_kernel,
        scene.model,
        scene.scaled,
        data.test.copy(),
        weights,
        class_weight,
        scene.threshold,
        scene.task,
        data.pixel_shape,
    )
