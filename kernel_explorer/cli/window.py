"""`kernel-explorer` with no command: the window."""

import argparse
from pathlib import Path

from kernel_explorer import lessons
from kernel_explorer.cli.options import add_scene_options, add_view_options, all_notes, given_options, scene_from, shown
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.files.scene_file import SUFFIX
from kernel_explorer.files.tables import Unclear, grouped
from kernel_explorer.files.versions import version_of
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.scene.choices import opening_scene


def configure(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser, optional_source=True)
    add_view_options(parser)
    parser.add_argument("--theme", choices=("light", "dark"), help="default: the one last used")


def run(args: argparse.Namespace) -> int:
    plain = given_options(args) <= {"view", "page", "theme", "source"}
    taught = plain and args.source and args.source.lower().endswith((lessons.SUFFIX, lessons.HAND_IN_SUFFIX))
    lesson = Path(args.source) if taught else None
    file = version_of(Path(args.source)) if plain and args.source and args.source.lower().endswith(SUFFIX) else None
    unclear = None  # a table about which the import dialog must ask
    try:
        with ProgressLine() as progress:
            scene = opening_scene() if lesson or (plain and args.source is None) else scene_from(args, progress)
    except Unclear:
        if not plain:
            raise
        scene, unclear, args.notes = opening_scene(), Path(args.source), []
    scene = shown(scene, args)
    require_qt(display=True)
    from kernel_explorer.gui.app import run_until_closed
    from kernel_explorer.gui.preferences import remember_table
    from kernel_explorer.gui.window import open_window

    window = open_window(scene, args.theme)
    if file:
        window.document.mark_saved(scene, window.document.history.work, file)
    for name in (args.source, args.test):
        if name and Path(name).is_file():
            remember_table(Path(name))
    told = [f"The target is {line}." for line in grouped(args.accounts, "target")] + all_notes(args)
    if told:
        window.document.announced.emit(" ".join(told), False)
    if lesson:
        window.files.open(lesson)
    elif unclear:
        window.files.open(unclear)
    else:
        window.session.lessons.offer_tour()
    run_until_closed(window)
    return 0
