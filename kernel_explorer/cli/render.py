"""`kernel-explorer render`."""

import argparse
from pathlib import Path

from kernel_explorer.cli.fit import exit_status, fit_with_progress
from kernel_explorer.cli.options import add_scene_options, scene_from
from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.drawing.framing import FRAMING_OPTIONS
from kernel_explorer.engine.wording import status_line
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.views.concealed import without_fit
from kernel_explorer.views.figure_framing import framing_of
from kernel_explorer.views.figure_settings import STYLES, FigureSettings
from kernel_explorer.views.registry import VIEWS, show_page

_OPTIONS = ("style", "width", "height", "size", "dpi", "font", "font_size", "title", "xlabel", "ylabel", "class_names")
_SWITCHES = {
    "grid": "lines to read coordinates from",
    "point-labels": "each point's name, or else its number",
    "hide-model": "only the points, on the same axes, as for an exam question",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="a .png, .svg or .pdf file")
    parser.add_argument("--view", choices=tuple(VIEWS), help="default: the data's natural picture, or the scene's own")
    parser.add_argument("--page", metavar="NAME", help="the page of that view, such as pca for feature-space")
    figure = parser.add_argument_group("figure")
    figure.add_argument(
        "--style", choices=tuple(STYLES), help="print is black and white, 8.5 cm wide (default: screen)"
    )
    figure.add_argument("--width", metavar="LENGTH", help="such as 8.5cm or 3.3in")
    figure.add_argument("--height", metavar="LENGTH", help="default: to suit the width and the view")
    figure.add_argument("--size", help="in pixels instead, such as 1200x800")
    figure.add_argument("--dpi", metavar="N", help="pixels to an inch")
    figure.add_argument("--font", metavar="NAME", help="an installed font, or serif, sans-serif or monospace")
    figure.add_argument("--font-size", metavar="POINTS")
    for name in ("title", "xlabel", "ylabel"):
        figure.add_argument(f"--{name}", metavar="TEXT", help=r"TeX goes between dollars, as in '$\gamma$'")
    figure.add_argument("--class-names", metavar="A,B", help="a name for each class, in the legend's order")
    for axis in "xy":
        figure.add_argument(f"--{axis}lim", metavar="A,B", help=f"the ends of the {axis} axis, such as -2,3")
    for name, meaning in _SWITCHES.items():
        figure.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=meaning)
    figure.add_argument("--theme", choices=("light", "dark"), default="light")


def run(args: argparse.Namespace) -> int:
    require_qt(display=False)
    from kernel_explorer.drawing.theme import THEMES
    from kernel_explorer.gui.app import application
    from kernel_explorer.gui.files import figures, fonts, styled

    figures.file_kind(args.output)
    with ProgressLine() as progress:
        scene = scene_from(args, progress)
        view = args.view or (scene.main_view if scene.main_view in VIEWS else scene.natural_view)
        application(display=False)
        scene = show_page(scene, view, args.page)
        options = {name: getattr(args, name) for name in (*_OPTIONS, *FRAMING_OPTIONS)}
        scene, page = styled.asked_for(scene, view, **options)
        settings, hidden = scene.view.get(FigureSettings), framing_of(scene, view).hide_model
        if settings.font and not fonts.installed(settings.font):
            args.notes.append(f"The scene's font, {settings.font!r}, is not installed, so the usual one is used.")
        if (settings.style, args.theme) == ("print", "dark"):
            args.notes.append("--theme has no effect on the print style, which is black on white.")
        fitted = without_fit(scene) if hidden else fit_with_progress(scene, progress)
        progress.begin(f"Drawing {args.output.name}")
        figure = styled.StyledFigure.of(fitted, view, THEMES[args.theme], page)
        figure.require_picture()
        figure.save(args.output)
    args.notes.extend(figure.notes)
    if hidden:
        say(f"{args.output}: the model is hidden")
        return 0
    say(f"{args.output}: {status_line(fitted)}" + (f"\n{fitted.fit.message}" if exit_status(fitted) else ""))
    return exit_status(fitted)
