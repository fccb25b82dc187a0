"""A fit as data: the JSON report, and the points with their α and f."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.engine.scene_fit import SceneFit, log_evidence
from kernel_explorer.engine.wording import alphas, role_names
from kernel_explorer.files.points_csv import points_csv
from kernel_explorer.files.scene_file import class_weight_json, model_name
from kernel_explorer.files.tables import Account
from kernel_explorer.kernels import expression, map_expression
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.scores.two_samples import shuffled


def report(fitted: SceneFit, accounts: Sequence[Account] = ()) -> dict[str, Any]:
    """The fit as the JSON of `kernel-explorer fit`. Every key is always there; those that do not apply are None."""
    scene, data, fit = fitted.scene, fitted.scene.data, fitted.fit
    single = fitted.output_count == 1
    evidence = log_evidence(fit)
    errors = {name: score.wrong for name, score in fitted.scores().items() if fit.task == "classification"}
    rmses = {name: score.rmse for name, score in fitted.scores().items()}
    baseline = fitted.baseline()
    found = {
        "status": fit.status,
        "message": fit.message,
        "n_points": len(data.train),
        "n_test": int(data.test.sum()),
        "skipped_rows": data.skipped_rows,
        "filled_gaps": data.gap_count,
        "split": _split_name(scene),
        "features": list(data.columns),
        "target": data.target or None,
        "columns": [asdict(account) for account in accounts] or None,
        "classes": scene.class_names,
        "scaled": scene.scaled,
        "weighted": data.weights is not None,
        "class_weight": class_weight_json(scene),
        "threshold": fit.threshold if len(fit.pairs) == 1 else None,
        "model": model_name(scene.model),
        "kernel": expression(scene.kernel),
        "feature_map": map_expression(scene.feature_map) if scene.feature_map else None,
        "decision": fit.values[:, 0].tolist() if single else None,
        "support": fit.support.tolist() if fit.has_model else None,
        "dual_coef": fit.coef[fit.support, 0].tolist() if single else None,
        "intercept": float(fit.intercepts[0]) if single else None,
        "objective": fit.objective,
        "gap": fit.gap,
        "proof": fit.proof,
        "margin": fit.margin,
        "log_evidence": evidence,
        "std": None if evidence is None else fit.std(fit.items).tolist(),
        "mmd": _two_samples(fitted) if fit.has_model and fit.model.compares_means and single else None,
        "outliers": np.flatnonzero(fitted.wrong[data.train]).tolist() if single and fit.task == "novelty" else None,
        "train_errors": errors.get("train"),
        "test_errors": errors.get("test"),
        "train_rmse": rmses.get("train"),
        "test_rmse": rmses.get("test"),
        "baseline": baseline and (baseline.score.rmse if fit.task == "regression" else baseline.score.wrong),
    }
    return {key: _finite(value) for key, value in found.items()}


def _split_name(scene: Scene) -> str | None:
    if not scene.data.test.any():
        return None
    return "last" if scene.split.last else "random" if scene.split.fraction else "given"


def _two_samples(fitted: SceneFit) -> dict[str, float] | None:
    if not fitted.fit.valid_kernel:
        return None
    test = shuffled(fitted, fitted.scene.view).test
    return {"statistic": test.statistic, "p_value": test.p_value, "tested": test.tested}


def point_columns(fitted: SceneFit, alpha: str = "alpha") -> dict[str, Array]:
    """α and f for each output, and each point's role. Empty without a model."""
    outputs, weights = fitted.output_count, alphas(fitted)
    names = fitted.output_names() if outputs > 1 else []
    columns: dict[str, Array] = {}
    for output in range(outputs):
        suffix = f": {names[output]}" if outputs > 1 else ""
        columns |= {alpha + suffix: weights[:, output], f"f{suffix}": fitted.values[:, output]}
    return columns | {"role": role_names(fitted)} if outputs else {}


def fitted_csv(fitted: SceneFit) -> bytes:
    """The points with their α and f as CSV, after a byte-order mark that makes Excel read it as UTF-8."""
    return points_csv(fitted.scene.data, point_columns(fitted)).encode("utf-8-sig", "replace")


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, list):
        return [_finite(entry) for entry in value]
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    return value
