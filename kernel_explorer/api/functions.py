"""`ke.fit` and `ke.explore`."""

import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kernel_explorer import models
from kernel_explorer.api.arguments import checked
from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.kernels import Kernel, Mapped
from kernel_explorer.kernels.precomputed import NO_COLUMN
from kernel_explorer.models import Fit, Model
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import fit_view, show_every_class


def fit(
    X: Any,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    start: Fit | None = None,
    task: str | None = None,
) -> Fit:
    """Fit a kernel machine to X as given, with no scaling.

    X: an array, list or data frame with a row per point; or a list of strings or of `ke.Graph`.
    y: labels or numbers. `ke.OneClass` needs none.
    kernel: a kernel or its expression. The default is RBF with γ = 1 / the sum of the columns' variances.
    model: the default is `ke.SVC()`, or `ke.SVR()` for a continuous target.
    start: an earlier fit to warm-start from, which changes the speed but not the answer.
    task: "classification" or "regression", where the model could read the numbers in y either way.

    Bad arguments raise ValueError. Data that admits no model gives a Fit whose status is "no-model". A fit to a data
    frame matches later frames to it by the names of their columns.

    >>> ke.fit([[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "other", "other"]).predict([[0.9, 0.8]]).tolist()
    ['same']
    """
    if start is not None and not isinstance(start, Fit):
        raise InputError(f"start must be the result of an earlier ke.fit, not {type(start).__name__}.")
    given = checked(X, y, kernel, model, task)
    found = models.fit(given.items, given.targets, given.kernel, given.model, classes=given.classes, start=start)
    found = found.noting_one_answer([] if given.classes is None else given.classes.tolist())
    return replace(found, columns=given.columns)


if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window


@dataclass(frozen=True, eq=False)
class Explored:
    """The window's points and choices, as `ke.explore` returns them. It unpacks as `X, y`.

    scaled: whether the kernel saw X standardised.
    test: a mask of the held-out points.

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

    def __iter__(self) -> Any:
        return iter((self.X, self.y))


def explore(
    X: Any = None,
    y: Any = None,
    kernel: Kernel | str | None = None,
    model: Model | None = None,
    block: bool = True,
    task: str | None = None,
) -> "Explored | Window":
    """Open the window on these points, and return the edited ones once it is closed.

    X, y, kernel, model, task: as for `ke.fit`. Without X the window opens on the two moons.
    block: if False, the window itself is returned at once. In IPython it stays live while the prompt is in use.

    >>> window = ke.explore([[0, 0], [1, 1]], ["a", "b"], block=False)
    >>> window.result().y.tolist(), window.close()
    (['a', 'b'], True)
    """
    if built_in := X is None:
        moons = opening_scene()
        X, y = moons.data.items, moons.data.targets
    given = checked(X, y, kernel, model, task)
    labels = {} if given.classes is None else {_text(label): label for label in given.classes.tolist()}
    index = {label: i for i, label in enumerate(labels.values())}
    names = tuple(map(str, given.columns or ())) if given.kind == "vector" else ()
    data = Dataset(
        given.items,
        np.array([index[label] for label in given.targets.tolist()], int) if labels else given.targets,
        tuple(labels) or (("0", "1") if given.classes is not None else ()),
        names,
        "" if y is None else str(getattr(y, "name", None) or ("y" if given.classes is None else "class")),
        given.kind,
    )
    if given.kind == "vector" and not built_in:
        data = replace(data, file_columns=tuple(filter(None, (*data.features, data.target))))
    scene = Scene(data, given.kernel, given.model)
    if isinstance(given.kernel, Mapped):
        scene = replace(scene, kernel=given.kernel.kernel, feature_map=given.kernel.map)

    from kernel_explorer.gui.startup import require_qt

    require_qt(display=True)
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


def _text(label: Any) -> str:
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


def _explored(scene: Scene, labels: dict[str, Any]) -> Explored:
    """Labels come back in the type they came in, unless a new class cannot be had in that type."""
    data, y = scene.data, scene.data.targets.copy()
    if data.classes:
        numeric = all(isinstance(label, int | float) for label in labels.values())
        values = [
            labels.get(name, int(name) if numeric and name.lstrip("-").isdecimal() else name) for name in data.classes
        ]
        y = np.array(values)[data.targets]
    items = data.items.copy()
    if data.kind == "matrix":
        items = items[:, 1 + items[items[:, 0] != NO_COLUMN, 0].astype(int)]
    return Explored(items, y, scene.full_kernel, scene.model, scene.scaled, data.test.copy())
