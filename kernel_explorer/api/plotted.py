"""What `ke.plot` is given to draw, as a scene with its fit: a fit, an estimator, a Pipeline or a search."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernel_explorer.api.arguments import Arguments, items_of, point_names, width_of
from kernel_explorer.api.baselines import Examples, as_table, baselines_of, way_back
from kernel_explorer.api.curve_scene import points_and_labels, with_test_points
from kernel_explorer.api.estimators import (
    PICKLED,
    agrees,
    fitted_steps,
    in_own_units,
    is_estimator,
    scene_of_estimator,
    voting_like,
)
from kernel_explorer.api.pictures import flattened, pixel_shape_of, pixels_after, with_portraits
from kernel_explorer.api.pipelines import is_scaler, transformed
from kernel_explorer.api.scenes import scene_of
from kernel_explorer.datasets.dataset import label_text
from kernel_explorer.datasets.pixels import check_pixels
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.models import Fit
from kernel_explorer.models.fitting.columns import Names, by_name, column_names
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.compare.baselines import Guests
from kernel_explorer.views.compare.variants import check_has_baselines

_OTHER_POINTS = "Pass the very points that it was fitted to, with any weights: train=(X, y, sample_weight)."


@dataclass(frozen=True, eq=False)
class Plotted:
    given: Arguments
    scene: Scene
    fit: Fit
    pipeline: tuple[Any, ...] = ()  # every step, with the estimator last; empty for the result of `ke.fit`
    steps: tuple[Any, ...] = ()  # those that lead from the user's points to the scene's
    X: Any = None  # the user's training points, if they were given
    X_test: Any = None

    def with_test(self, test: Any) -> "Plotted":
        X_test, *others = points_and_labels(test, "test", "X_test, y_test")
        X_test = self._in_order(X_test)
        shown = transformed(list(self.steps), X_test, "X_test")
        if self.pipeline and getattr(estimator := self.pipeline[-1], "_given_points", None) is not None:
            shown = estimator._items(estimator._new_points(shown), self.fit.kernel)  # its kernel is a function
        columns = None if self.steps else self._columns
        scene = with_test_points(self.scene, columns, (shown, *others))
        if (known := self.scene.data.portraits) is not None:
            portraits = np.concatenate([known, np.asarray(X_test, float).reshape(-1, *known.shape[1:])])
            scene = replace(scene, data=replace(scene.data, portraits=portraits))
        return replace(self, scene=scene, X_test=X_test)

    def fitted(self, scene: Scene) -> SceneFit:
        """The fit itself, with its labels as the scene numbers them. Where the scene orders them otherwise, a new one.

        `scene` is this one's, with other settings.
        """
        fit = self.fit
        ordered = fit.arguments is None or fit.classes is None or not fit.pairs
        ordered = ordered or scene.class_names == list(map(label_text, np.asarray(fit.classes).tolist()))
        if fit.kernel.domain == "sparse" or not ordered:  # the scene holds sparse points as an array
            fitted = fit_scene(scene)
        else:
            own = replace(
                fit, targets=scene.targets[scene.data.train], classes=scene.classes, threshold=scene.threshold
            )
            fitted = SceneFit.of(scene, own)
        if self.pipeline:
            fitted = voting_like(self.pipeline[-1], fitted)
            self._warn_of_other_answers(fitted)
        return fitted

    def guests(self, baselines: Any, with_neighbours: bool) -> Guests:
        guests = Guests(with_neighbours=with_neighbours, may_validate=not self.steps)
        if baselines is None:
            return guests
        check_has_baselines(self.scene)
        X = self._own_points()
        if X is None:
            examples = self._shown_examples()
            remark = "The baselines were given the points as the pipeline's steps leave them." if self.steps else ""
        else:
            data, remark = self.scene.data, ""
            test = None if self.X_test is None else flattened(self.X_test, None)[0]
            if test is not None and column_names(X) and not column_names(test):
                test = as_table(np.asarray(test), column_names(X))
            back = way_back(X, list(self.steps), data.items[data.train]) if data.kind == "vector" else None
            examples = Examples(X, self.given.targets, test, back)
        found = baselines_of(baselines, examples, self.scene)
        return replace(guests, baselines=found, with_neighbours=with_neighbours or not found, remark=remark)

    @property
    def _columns(self) -> Names | None:
        """Of the data frame that the user fitted to."""
        if not self.pipeline:
            return self.given.columns
        names = getattr(self.pipeline[0], "feature_names_in_", None)
        return None if names is None else tuple(map(str, names))

    def _in_order(self, X_test: Any) -> Any:
        """scikit-learn wants a frame's columns in the order of the fit."""
        wanted, found = self._columns, column_names(X_test)
        if not self.pipeline or wanted is None or found in (None, wanted) or not set(wanted) <= set(found or ()):
            return X_test
        return X_test.select(list(wanted)) if hasattr(type(X_test), "select") else X_test[list(wanted)]

    def _own_points(self) -> Any:
        """The training points in the user's own terms, if those are not just the scene's. None if they are lost."""
        data = self.scene.data
        if self.X is not None:
            given_matrix = data.kind == "matrix" and getattr(self.pipeline[-1], "_given_points", None) is None
            return None if given_matrix else flattened(self.X, None)[0]
        if not (self.steps and data.kind == "vector" and all(map(is_scaler, self.steps))):
            return None
        points = np.array(data.items[data.train])
        for step in reversed(self.steps):
            points = np.asarray(step.inverse_transform(points))
        return as_table(points, self._columns)

    def _shown_examples(self) -> Examples:
        data = self.scene.data
        if data.kind == "matrix":
            return Examples(data.items[data.train, 1:], self.given.targets, data.items[data.test, 1:], None, True)
        columns = None if self.steps else self._columns
        train, test = (as_table(data.items[rows], columns) for rows in (data.train, data.test))
        return Examples(train, self.given.targets, test, lambda places: as_table(places, columns))

    def _warn_of_other_answers(self, fitted: SceneFit) -> None:
        """scikit-learn's solver stops short of the optimum, which can move a point across the boundary."""
        *before, estimator = self.pipeline
        scene = self.scene
        if self.X_test is None or self.fit.arguments is not None or scene.classes is None:
            return
        theirs = [label_text(label) for label in estimator.predict(transformed(before, self.X_test)).tolist()]
        ours = np.array(scene.data.classes)[fitted.predicted[scene.data.test]]
        if fitted.scene.threshold == 0 and (count := np.count_nonzero(ours != theirs)):
            warnings.warn(
                f"The estimator answers {count:,} of the test points otherwise than the exact solution, which is"
                " drawn. A smaller tol brings the two together.",
                stacklevel=4,
            )


def plotted(subject: Any, train: Any, pixels: Any) -> Plotted:
    if is_estimator(subject) and not isinstance(subject, type):
        return _of_estimator(subject, train, pixels)
    if not isinstance(subject, Fit) or subject.arguments is None:
        raise InputError(
            f"ke.plot draws the result of ke.fit, or a fitted estimator or Pipeline, not {type(subject).__name__}."
        )
    if train is not None:
        raise InputError("The result of ke.fit holds its training points: leave train out.")
    given = _with_pixels(subject.arguments, pixels)
    return Plotted(given, scene_of(given), subject)


def _of_estimator(whole: Any, train: Any, pixels: Any) -> Plotted:
    pipeline = fitted_steps(whole)
    *before, estimator = pipeline
    X, y, weights = (None, None, None) if train is None else [*points_and_labels(train, "train", "X, y"), None][:3]
    if hasattr(estimator, "fit_"):
        fit = estimator.fit_
        given = _with_pixels(fit.arguments, pixels_after(before, pixels))
        scene = scene_of(given)
        if X is not None:
            _check_same_points(given, scene, transformed(before, X), y, estimator)
            scene = replace(scene, data=replace(scene.data, names=point_names(X)))
        scene, steps = in_own_units(scene, before, X)
        return Plotted(given, with_portraits(scene, steps, X, pixels), fit, tuple(pipeline), tuple(steps), X)
    if X is None:
        name = type(estimator).__name__
        missing = f"scikit-learn's {name} does not keep its training points. Give them: ke.plot(model, train=(X, y))."
        raise InputError(PICKLED if hasattr(estimator, "gap_") else missing)
    given, scene, steps, fitted = scene_of_estimator(whole, X, y, weights, pixels)
    if not (fitted.fit.has_model and agrees(fitted, whole, X)):
        raise InputError(
            f"This {type(estimator).__name__} is not the solution for these points, so the picture would not be its"
            f" own. {_OTHER_POINTS} If you did, it may have stopped short: lower its tol, or scale X."
        )
    return Plotted(given, scene, replace(fitted.fit, tie_order=()), tuple(pipeline), tuple(steps), X)


def _check_same_points(given: Arguments, scene: Scene, seen: Any, y: Any, estimator: Any) -> None:
    same = y is None or not scene.data.labelled or np.array_equal(np.ravel(y), given.targets)
    if scene.data.kind == "matrix":
        same = same and np.shape(seen)[0] == len(given.items)
    else:
        items, known = items_of(by_name(seen, given.columns))[0], scene.data.items
        same = same and items.shape == known.shape
        if same and known.dtype == float:
            same = bool((np.abs(items - known) <= 1e-4 * np.abs(known).max()).all())
        elif same:
            same = bool((items == known).all())
    if not same:
        raise InputError(f"train is not what this {type(estimator).__name__} was fitted to. {_OTHER_POINTS}")


def _with_pixels(given: Arguments, pixels: Any) -> Arguments:
    if pixels is None:
        return given
    check_pixels(shape := pixel_shape_of(pixels), width_of(given.items, given.kind, given.kernel))
    return replace(given, pixel_shape=shape)
