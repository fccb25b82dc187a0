"""`ke.plot`."""

from dataclasses import fields
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import numpy as np

from kernel_explorer import forks
from kernel_explorer.errors import InputError
from kernel_explorer.scene.choices import set_threshold
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import adjust, fit_view, show_every_class

if TYPE_CHECKING:
    from kernel_explorer.gui.files.styled import StyledFigure

_NOTEBOOK_WIDTH = "19cm"


class Figure:
    """What `ke.plot` returns. It shows itself in a notebook.

    >>> figure = ke.plot(ke.fit([0, 1, 3, 4], ["a", "a", "b", "b"]))
    >>> figure
    <Figure of the curve view>
    """

    def __init__(self, styled: "StyledFigure") -> None:
        self._styled = styled

    def __repr__(self) -> str:
        return f"<Figure of the {self._styled.frame.request.name} view>"

    @forks.postponed()
    def save(self, path: str | PathLike[str]) -> None:
        """Write the figure as PNG, SVG or PDF, by the name's ending."""
        self._styled.save(Path(path).expanduser())

    @forks.postponed()
    def _repr_png_(self) -> bytes:
        return self._styled.content("png")

    def _repr_mimebundle_(
        self, include: object = None, exclude: object = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The picture for a notebook, and the size to show it at, since it has more pixels than that."""
        page = self._styled.page
        size = {
            "width": round(page.pixels.width() * 96 / page.dpi),
            "height": round(page.pixels.height() * 96 / page.dpi),
        }
        return {"image/png": self._repr_png_()}, {"image/png": size}


def plot(
    fit: Any,
    view: str | None = None,
    *,
    test: Any = None,
    baselines: Any = None,
    train: Any = None,
    pixels: str | tuple[int, int] | None = None,
    style: str | None = None,
    width: str | None = None,
    height: str | None = None,
    size: str | tuple[int, int] | None = None,
    dpi: float | None = None,
    font: str | None = None,
    font_size: float | None = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    class_names: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    grid: bool = False,
    point_labels: bool = False,
    hide_model: bool = False,
    theme: str = "light",
    threshold: float = 0.0,
    **settings: Any,
) -> Figure:
    r"""Draw a view of a fit. It needs no display.

    fit: from `ke.fit`, or a fitted kernel estimator, which may end a Pipeline or be the best of a search.
    view: "plane", "curve", "feature-space", "gram" and so on. The default suits the number of features.
    test: (X_test, y_test). The scores are then of these points, which are drawn hollow.
    baselines: for "compare", any scikit-learn estimators, in a list or in a dict by title. Copies are fitted.
    train: (X, y), or (X, y, sample_weight), for an estimator that does not keep them, such as scikit-learn's own.
    pixels: "28x28" or (width, height), where the features are the pixels of a picture.
    style: "screen", "slide", or "print", which is black and white.
    width, height: with their unit, as in "8.5cm" or "3.3in". `size` is in pixels instead, and `dpi` sets their number.
    font, font_size: an installed font, and its size in points.
    title, xlabel, ylabel: text. In these and in class names, TeX goes between dollars, as in r"$\gamma = 2$".
    class_names: a name for each class in order, or a dict from labels to names.
    xlim, ylim: the ends of an axis, as in (-2, 3), or dates on a time axis. An end that is None is left to the view.
    grid, point_labels: lines to read coordinates from, and each point's name or number.
    hide_model: only the points, on the same axes, as for an exam question.
    theme: "light" or "dark".
    threshold: of two classes, the second is predicted where f is above this.
    settings: the view's own, such as page="eigenvalues" for "gram".

    >>> ke.plot(ke.fit([[0, 0], [1, 1]], ["a", "b"]), "gram", style="print", page="eigenvalues")
    <Figure of the gram view>
    """
    from kernel_explorer.api.plotted import plotted
    from kernel_explorer.drawing.theme import THEMES
    from kernel_explorer.gui.startup import has_display, require_qt, start_qt_as_guest
    from kernel_explorer.views.registry import VIEWS

    subject = plotted(fit, train, pixels)
    subject = subject if test is None else subject.with_test(test)
    scene = fit_view(show_every_class(subject.scene))
    if view is None:
        view = scene.natural_view if baselines is None else "compare"
    for name, value, known in (("view", view, VIEWS), ("theme", theme, THEMES)):
        if not isinstance(value, str) or value not in known:
            raise InputError(f"{name} must be one of {', '.join(known)}, not {value!r:.40}.")
    if baselines is not None and view != "compare":
        raise InputError('baselines are drawn by Compare: ke.plot(fit, "compare", baselines=[…]).')
    with_neighbours = baselines is None or "k" in settings or settings.get("by") == "neighbours"
    if view == "compare" and (baselines is not None or "k" in settings):
        settings = {"by": "neighbours", **settings}
    scene = _with_settings(scene, view, settings)
    if baselines is not None and settings["by"] in ("grid", "data"):
        raise InputError(f"baselines have no place in the table that by={settings['by']!r} makes.")
    if not isinstance(threshold, Real) or (threshold and len(subject.fit.pairs) != 1):
        raise InputError("threshold must be a number, and needs a classifier of two classes.")
    scene = set_threshold(scene, float(threshold))
    guests = subject.guests(baselines, with_neighbours)

    if style in (None, "screen") and width is None and size is None:
        width, dpi = _NOTEBOOK_WIDTH, dpi or 192
    sizes = {"width": width, "height": height, "dpi": dpi, "font": font, "font_size": font_size}
    words = {"title": title, "xlabel": xlabel, "ylabel": ylabel, "class_names": class_names}
    framing = {"xlim": xlim, "ylim": ylim, "grid": grid, "point_labels": point_labels, "hide_model": hide_model}
    with forks.postponed():  # Qt's locks would stay locked in a child
        require_qt(display=False)
        start_qt_as_guest(display=has_display())  # so that `ke.explore` can still open a window afterwards
        from kernel_explorer.gui.files.styled import StyledFigure, asked_for

        scene, page = asked_for(scene, view, size, style=style, **sizes, **words, **framing)
        figure = StyledFigure.of(subject.fitted(scene), view, THEMES[theme], page, {guests.key: guests})
        figure.require_picture()
    return Figure(figure)


def _with_settings(scene: Scene, view: str, given: dict[str, Any]) -> Scene:
    from kernel_explorer.files.typed_json import typed
    from kernel_explorer.views.registry import VIEWS

    cls = VIEWS[view].settings
    hints = {each.name: get_type_hints(cls)[each.name] for each in fields(cls)} if cls else {}
    if unknown := given.keys() - hints.keys():
        name = unknown.pop()
        raise InputError(
            f"ke.plot has no option {name!r}. The {view} view's own settings are: {', '.join(hints) or 'none'}."
        )
    values = {name: typed(np.asarray(value).tolist(), hints[name], name) for name, value in given.items()}
    return adjust(scene, cls, **values) if cls and values else scene
