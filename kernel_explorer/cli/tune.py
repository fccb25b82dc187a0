"""`kernel-explorer tune`."""

import argparse
import json
from dataclasses import replace
from typing import Any

import numpy as np

from kernel_explorer.cli.options import add_scene_options, scene_from
from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.tuning.score_map import CellState, ScoreMap, blank_map, fill, tunable
from kernel_explorer.views.tuning.settings import SAMPLE_SIZE, TuningSettings

_WORDS = {CellState.SCORED: "scored", CellState.UNCONVERGED: "unconverged", CellState.NO_MODEL: "no-model"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    grid = parser.add_argument_group("grid")
    grid.add_argument("--score", choices=("folds", "evidence"), help="evidence is for --model gp (default: folds)")
    grid.add_argument("--folds", type=int, help="default: 5")
    grid.add_argument("--fold-seed", metavar="SEED", type=int, help="the seed of the folds (default: 0)")
    grid.add_argument("--all-points", action="store_true", help=f"take no sample, even past {SAMPLE_SIZE:,} points")
    grid.add_argument("--cells", metavar="N", type=int, help="values of each parameter (default: 12)")
    grid.add_argument("--rows", metavar="NAME[=LOW:HIGH]", help="the first parameter (default: C=1e-2:1e5)")
    grid.add_argument("--columns", metavar="NAME[=LOW:HIGH]", help="the second (default: gamma=1e-2:1e2)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    with ProgressLine() as progress:
        scene = scene_from(args, progress)
        settings = _settings(args, scene)
        found = blank_map(scene, settings)
        for filled in progress.counting("Cross-validating", fill(scene, settings, found), found.scores.size, "cells"):
            found = filled
    for ref, _ in found.values_at((0, 0)):
        if getattr(args, ref.name, None) is not None:
            args.notes.append(f"--{ref.name} has no effect, since it is tuned. --rows and --columns set the spans.")
    say(json.dumps(_report(found)) if args.json else _in_words(found))
    return 0 if found.best else 1


def _settings(args: argparse.Namespace, scene: Scene) -> TuningSettings:
    """Options that are given override a saved scene's own."""
    if args.score == "evidence" and not scene.model.bayesian:
        raise InputError("--score evidence needs --model gp.")
    given = {"score": args.score, "folds": args.folds, "seed": args.fold_seed, "cells": args.cells}
    given["points"] = "all" if args.all_points else None
    for field, option in (("up", "rows"), ("across", "columns")):
        if (text := getattr(args, option)) is not None:
            name, _, span = text.partition("=")
            if name not in tunable(scene):
                raise InputError(f"--{option}: {name!r} is not one of the parameters, {', '.join(tunable(scene))}.")
            try:
                given |= {field: name, f"{field}_span": tuple(map(float, span.split(":"))) if span else ()}
            except ValueError:
                raise InputError(f"--{option} must look like {name}=0.01:100, not {text!r}.") from None
            if not np.isfinite(given[f"{field}_span"]).all():
                raise InputError(f"--{option} needs a finite span.")
    if args.rows and given["up"] == given.get("across"):
        raise InputError("--rows and --columns must name different parameters.")
    return replace(scene.view.get(TuningSettings), **{k: value for k, value in given.items() if value is not None})


def _report(found: ScoreMap) -> dict[str, Any]:
    """A kernel with no parameter has one column, whose gamma is null."""
    rows, best = found.up.ref.name, None
    columns, values = (found.across.ref.name, found.across.values) if found.across else ("gamma", (None,))
    if cell := found.best:
        row, column = cell
        best = {rows: found.up.values[row], columns: values[column], "score": found.scores[cell]}
    return {
        rows: found.up.values,
        columns: values,
        "scores": np.where(found.states == CellState.SCORED, found.scores.astype(object), np.array(None)).tolist(),
        "best": best,
        "rows": rows,
        "columns": columns,
        "measure": found.measure.replace("R²", "r2"),
        "folds": found.folds or None,
        "in_time_order": found.in_time_order,
        "points": found.points,
        "sample": found.sample,
        "status": [[_WORDS[state] for state in row] for row in found.states.tolist()],
    }


def _score_text(score: float, found: ScoreMap) -> str:
    if np.isnan(score):
        return "-"
    return f"{score:.3f}" if score > -10 else number(score, 2 if found.folds else 5)


def _in_words(found: ScoreMap) -> str:
    corner = " \\ ".join(ref.name for ref, _ in found.values_at((0, 0)))
    table = [[corner, *(map(number, found.across.values) if found.across else [found.measure])]]
    for value, scores in zip(found.up.values, found.scores, strict=True):
        table.append([number(value), *(_score_text(score, found) for score in scores)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(text.rjust(width) for text, width in zip(row, widths, strict=True)) for row in table]
    if reasons := [reason for reason in found.reasons.flat if reason]:
        lines.append(f"- marks no score. {reasons[0]}")
    if found.sample:
        lines.append(f"Scored{found.on_sample}. --all-points uses them all.")
    if not found.folds:
        lines.append("The evidence is that of the training points.")
    if found.in_time_order:
        lines.append("The folds are in time order: each fit learns only from earlier points.")
    if best := found.best:
        values = ", ".join(f"{ref.name} = {number(value, 6)}" for ref, value in found.values_at(best))
        folds = f"{found.folds}-fold " if found.folds else ""
        lines.append(f"Best {folds}{found.measure}: {found.scores[best]:.4f}, at {values}")
    return "\n".join(lines)
