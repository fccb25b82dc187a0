"""`kernel-explorer web`."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kernel_explorer.cli.options import add_scene_options, add_view_options, all_notes, given_options, scene_from, shown
from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.lessons import HAND_IN_SUFFIX, SUFFIX
from kernel_explorer.lessons.catalogue import lesson_path, shipped_names
from kernel_explorer.lessons.homework.handing_out import handed_out, record_edition
from kernel_explorer.lessons.validation import open_lesson
from kernel_explorer.web.export.folder import INDEX, check_folder, write_folder
from kernel_explorer.web.export.server import local_server
from kernel_explorer.web.export.site import Site

_OWN_OPTIONS = {"source", "output", "serve", "port", "with_answers"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"SOURCE may also be a {SUFFIX} lesson, or one of {', '.join(shipped_names())}. "
        "Without it, the folder holds the explorer and the courses."
    ).replace("%", "%%")
    parser.add_argument("-o", "--output", metavar="FOLDER", type=Path, help="the folder to write")
    parser.add_argument("--serve", action="store_true", help="serve it on this computer alone, until Ctrl+C")
    parser.add_argument("--port", type=int, help="the port for --serve")
    parser.add_argument("--with-answers", action="store_true", help="leave a lesson's answers in, for practice")
    add_scene_options(parser, optional_source=True)
    add_view_options(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.output or args.serve):
        raise InputError("Give -o FOLDER to write the folder, or --serve to try it. (see --help)")
    if args.port is not None and not (args.serve and 0 <= args.port < 2**16):
        raise InputError("--port goes with --serve, and is a number up to 65535.")
    with TemporaryDirectory() as scratch:
        folder = args.output or Path(scratch)
        check_folder(folder)
        _export(args, folder)
        if args.serve:
            _serve(folder, args.port)
    return 0


def _export(args: argparse.Namespace, folder: Path) -> None:
    name = args.source or ""
    is_lesson = name in shipped_names() or name.lower().endswith(SUFFIX)
    if name.lower().endswith(HAND_IN_SUFFIX):
        raise InputError("A hand-in cannot be published. Give a scene, a data set or a lesson.")
    if is_lesson and (others := sorted(given_options(args) - _OWN_OPTIONS)):
        raise InputError(f"--{others[0].replace('_', '-')} does not apply to a lesson.")
    if args.with_answers and not is_lesson:
        raise InputError("--with-answers applies only to a lesson.")
    with ProgressLine() as progress:
        lesson = open_lesson(lesson_path(name)) if is_lesson else None
        if name in shipped_names():
            site = Site(lesson=lesson, course=name)
        elif lesson:
            site = Site(lesson=handed_out(lesson, args.with_answers))
        elif name or given_options(args) - _OWN_OPTIONS:
            site = Site(shown(scene_from(args, progress), args))
        else:
            site = Site()
        require_qt(display=False)
        from kernel_explorer.gui.app import application
        from kernel_explorer.gui.teaching.stills import web_still

        application(display=False)
        progress.begin("Writing the folder")
        notes = write_folder(site, folder, web_still) + site.about_speed()
        if lesson and args.output and not site.course:
            notes += record_edition(lesson)
    if args.output:
        say(printable(f"{folder}: ready for any web space, where it opens at {INDEX}"))
    for line in site.about_answers() + site.about_data():
        say(line)
    for note in all_notes(args) + notes:
        say(printable(f"note: {note}"), sys.stderr)
    args.notes, args.accounts = [], []


def _serve(folder: Path, port: int | None) -> None:
    try:
        server = local_server(folder, port)
    except OSError as error:
        raise InputError(f"Cannot serve on port {port}: {error.strerror or error}.") from error
    with server, suppress(KeyboardInterrupt):
        say(f"Open {server.address} in a browser on this computer. Ctrl+C stops it.")
        sys.stdout.flush()
        server.serve_forever()
