"""`kernel-explorer render`."""

import argparse
import re
from pathlib import Path

from kernel_explorer.cli.fit import exit_status, fit_with_progress
from kernel_explorer.cli.options import add_scene_options, scene_from
from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.engine.wording import status_line
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.views.registry import VIEWS


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="a .png, .svg or .pdf file")
    parser.add_argument("--view", choices=tuple(VIEWS), help="default: the data's natural picture, or the scene's own")
    parser.add_argument("--size", default="1200x800", help="in pixels (default: 1200x800)")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")


def run(args: argparse.Namespace) -> int:
    size = re.fullmatch(r"(\d{1,9})\s*[xX×]\s*(\d{1,9})", args.size.strip())
    if not size:
        raise InputError(f"--size must look like 1200x800, not {args.size!r}.")
    require_qt(display=False)
    from kernel_explorer.drawing.theme import THEMES
    from kernel_explorer.gui.app import application
    from kernel_explorer.gui.files import figures

    kind, page = figures.file_kind(args.output), figures.Page.of_pixels(int(size[1]), int(size[2]))
    with ProgressLine() as progress:
        scene = scene_from(args, progress)
        fitted, theme = fit_with_progress(scene, progress), THEMES[args.theme]
        name = args.view or (scene.main_view if scene.main_view in VIEWS else scene.natural_view)
        progress.begin(f"Drawing {args.output.name}")
        application(display=False)
        frame = figures.compute_frame(name, fitted, scene.view, page, theme)
        if frame.message and fitted.fit.has_model:
            raise InputError(frame.message)
        write_atomically(args.output, figures.figure_bytes(frame, page, theme, kind))
    say(f"{args.output}: {status_line(fitted)}" + (f"\n{fitted.fit.message}" if exit_status(fitted) else ""))
    return exit_status(fitted)
