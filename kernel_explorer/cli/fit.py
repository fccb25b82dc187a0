"""`kernel-explorer fit`."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from kernel_explorer import jit
from kernel_explorer.cancellation import Interrupter, interruptible
from kernel_explorer.cli.options import add_scene_options, scene_from
from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.engine.evidence import maximise_evidence
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.engine.wording import baseline_words, proof_words, shown_gap, split_words, status_line, summary
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.report import fitted_csv, report
from kernel_explorer.files.scene_file import SUFFIX, save_scene
from kernel_explorer.files.tables.explanation import ROLES, Account, grouped
from kernel_explorer.files.versions import same_file
from kernel_explorer.formatting import counted, number, printable
from kernel_explorer.scene.scene import Scene

SLICE = 0.8  # seconds between two looks at an unfinished fit, or more if looking is slow


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    parser.add_argument("--maximise-evidence", action="store_true", help="let the data choose the values of --model gp")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--save", metavar="SCENE.kex", type=Path, help="save the scene")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="write the points with their α and f")


def run(args: argparse.Namespace) -> int:
    if args.save and args.save.suffix.lower() != SUFFIX:
        raise InputError(f"--save needs a name that ends in {SUFFIX}, not {args.save.name}.")
    if args.csv and any(same_file(args.csv, Path(name)) for name in (args.source, args.test) if name):
        raise InputError(f"--csv would overwrite the input, {args.csv}.")
    with ProgressLine() as progress:
        scene = scene_from(args, progress)
        if args.maximise_evidence:
            progress.begin("Maximising the evidence")
            scene = maximise_evidence(scene)
        fitted = fit_with_progress(scene, progress)
        progress.begin("Writing")
        if args.save:
            save_scene(fitted.scene, args.save)
        if args.csv:
            write_atomically(args.csv, fitted_csv(fitted))
    if args.json:
        print(json.dumps(report(fitted, args.accounts)))
    else:
        say(_in_words(fitted, args.accounts))
        args.accounts = []  # they need no note as well
    return exit_status(fitted)


def fit_with_progress(scene: Scene, progress: ProgressLine) -> SceneFit:
    """On a terminal the solver is paused now and then, to say how far it is. It carries on exactly where it was."""
    if not progress.visible:
        return fit_scene(scene)
    stage = progress.begin(f"Fitting {counted(len(scene.data.train), 'point')}")
    deadline = time.perf_counter() + SLICE
    paused: list[float] = []

    def out_of_time() -> bool:
        if not paused and not jit.needs_fixed_order() and (now := time.perf_counter()) >= deadline:
            paused.append(now)
        return bool(paused)

    with interruptible(Interrupter(out_of_time=out_of_time)):
        fitted = fit_scene(scene)
        while fitted.fit.interrupted:
            stage.note = _progress_note(fitted)
            now = time.perf_counter()
            deadline = now + SLICE * max(1, 25 * (now - paused[0]))
            paused.clear()
            fitted = fit_scene(scene, fitted)
    return fitted


def _progress_note(fitted: SceneFit) -> str:
    """What an unfinished fit has found so far. Empty until the solver has a first answer."""
    fit = fitted.fit
    if not fit.coef.any():
        return ""
    found = summary(fitted)[:1] + ([f"gap {number(fit.gap, 2)}"] if fit.gap and fit.gap < 100 else [])
    return f"so far {' · '.join(found)}"


def exit_status(fitted: SceneFit) -> int:
    return 0 if fitted.fit.status in ("optimal", "stationary") else 1


def _in_words(fitted: SceneFit, accounts: list[Account]) -> str:
    found, scene = report(fitted), fitted.scene
    features = ", ".join(found["features"][:8]) + (", …" if len(found["features"]) > 8 else "")
    sliders = [each for each in scene.model.parameters() if each.name != "intercept"]
    values = ", ".join(f"{each.key} = {number(getattr(scene.model, each.name), 6)}" for each in sliders)
    through_origin = scene.model.values().get("intercept") is False
    points, baseline = counted(found["n_points"], "point"), baseline_words(fitted)
    rows = {
        "Data": f"{points}, standardised" if scene.scaled else points,
        "Held out": split_words(scene),
        "Filled": found["filled_gaps"] and f"{counted(found['filled_gaps'], 'gap')}, with the training rows' medians",
        "Features": features,
        "Target": (found["target"] or "none") + (f" ({', '.join(found['classes'])})" if found["classes"] else ""),
        "Model": ", ".join(filter(None, [scene.model.title, values, "no intercept" if through_origin else ""])),
        "Weights": _weight_words(found),
        "Map": found["feature_map"],
        "Kernel": found["kernel"],
        "Result": status_line(fitted),
        "Baseline": baseline and f"{baseline} That is on the {'test' if found['n_test'] else 'training'} points.",
        "Test": found["mmd"]
        and "p = {p_value:.3g}, from shuffling the labels of {tested:,} points".format(**found["mmd"]),
        "Objective": found["objective"] is not None and number(found["objective"], 9),
        "Gap": shown_gap(fitted.fit, 2),
        "Proof": proof_words(fitted.fit),
    }
    lines = [*(f"{name:10} {text}" for name, text in rows.items() if text), found["message"]]
    roles = [f"  {title:9}{line}" for role, title in ROLES.items() for line in grouped(accounts, role)]
    if roles:
        lines = ["Columns", *roles, *lines]
    return "\n".join(map(printable, lines))


def _weight_words(found: dict[str, Any]) -> str:
    classes = found["class_weight"]
    if isinstance(classes, dict):
        classes = ", ".join(f"{name} × {number(weight, 6)}" for name, weight in classes.items())
    return "; ".join(filter(None, ["each point's own" if found["weighted"] else "", classes]))
