"""Cross-validation of a comparison's panels, on folds that they all share. It can stop and carry on."""

import time
from dataclasses import replace

import numpy as np

from kernel_explorer.analysis.slices import until
from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import Score
from kernel_explorer.errors import InputError
from kernel_explorer.models import Fit
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.compare.baselines import BaselineModel
from kernel_explorer.views.compare.scoring import score_of
from kernel_explorer.views.tuning.folds import splits_of, training_pool
from kernel_explorer.views.tuning.score_map import check_scorable
from kernel_explorer.views.tuning.settings import TuningSettings

Splits = list[tuple[Array, Array]]  # for each fold, the scene's rows to learn from, and those to predict


def shared_splits(scene: Scene) -> Splits:
    """Tuning's usual folds, or as many as there are points for. Empty where there cannot be two."""
    for folds in range(TuningSettings().folds, 1, -1):
        try:
            check_scorable(scene, folds)
            rows, splits = scene.counted_rows, splits_of(scene, training_pool(scene), TuningSettings(folds=folds))
        except InputError:
            continue
        return [(rows[learned], rows[held]) for learned, held in splits]
    return []


class Validation:
    """Predicts the rows of each fold by the model, or the baseline, as fitted to the other folds."""

    def __init__(self, scene: Scene, baseline: BaselineModel | None, splits: Splits) -> None:
        self._scene, self._baseline, self._waiting = scene, baseline, list(splits)
        self._start: Fit | None = None
        self._rows = np.concatenate([held for _, held in splits])
        self._predicted = np.zeros(len(scene.data), scene.targets.dtype)
        self._failed = not np.isin(np.concatenate([self._rows, splits[0][0]]), scene.counted_rows).all()

    @property
    def finished(self) -> bool:
        return self._failed or not self._waiting

    @property
    def score(self) -> Score | None:
        """None until it has finished, and where some fold has no finished model."""
        return None if self._failed or self._waiting else score_of(self._scene, self._rows, self._predicted[self._rows])

    def advance(self, deadline: float) -> None:
        """Until it has finished, or until this reading of `perf_counter`."""
        while not self.finished and time.perf_counter() < deadline:
            learned, held = self._waiting[0]
            if self._baseline:
                found: Array | None = self._baseline.at_rows(self._scene, learned, held)
            else:
                found = self._by_model(learned, held, deadline)
            if found is not None:
                self._predicted[held] = found
                del self._waiting[0]

    def _by_model(self, learned: Array, held: Array, deadline: float) -> Array | None:
        scene = self._scene
        fold = training_pool(scene).fold(*(np.searchsorted(scene.counted_rows, rows) for rows in (learned, held)))
        with until(deadline):
            fit = fold.fit(scene.full_kernel, scene.model, self._start)
        self._start = fit if fit.interrupted else None
        if fit.interrupted:
            return None
        if fit.status in ("unconverged", "no-model"):
            self._failed = True
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            return (replace(fit, threshold=scene.threshold) if len(fit.pairs) == 1 else fit).predict(fold.held_items)
