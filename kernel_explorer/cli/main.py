"""`kernel-explorer`: the window, or one of the commands that need no display."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from threadpoolctl import threadpool_limits

from kernel_explorer import parallel
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable

# Each is a module here with `configure(parser)` and `run(args) -> exit status`.
COMMANDS = {
    "fit": "fit a model and report on it",
    "render": "draw a view to a PNG, SVG or PDF file",
    "tune": "cross-validate over C and gamma",
    "lessons": "list, check or export the lessons",
    "grade": "mark a folder of hand-ins",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 for a finished model, 1 for none, 2 for bad input, 130 after Ctrl+C."""
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return 130


def _run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # γ must not crash a console that cannot show it
            stream.reconfigure(errors="replace")
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        parser = _Parser(f"kernel-explorer {name}", description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False)
    else:
        name = "window"
        parser = _Parser(
            "kernel-explorer",
            description="Open the window.",
            epilog="commands that need no display:\n" + "\n".join(f"  {n:9}{text}" for n, text in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        parser.add_argument("--version", action="version", version=f"Kernel Explorer {version('kernel-explorer')}")
    command = importlib.import_module(f"kernel_explorer.cli.{name}")
    command.configure(parser)
    from kernel_explorer.cli.options import all_notes

    try:
        args = parser.parse_args(arguments)
        # BLAS gets one thread: small products lose by more, and sums keep one order. Our own threads get the rest,
        # except in the window, which needs them for its pictures.
        with threadpool_limits(1, "blas") if name == "window" else parallel.blas_threads_taken():
            status: int = command.run(args)
        for note in all_notes(args):
            print(f"note: {note}", file=sys.stderr)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except InputError as error:
        print(f"kernel-explorer: {printable(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
