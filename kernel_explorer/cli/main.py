"""`kernel-explorer`: the window, or one of the commands that need no display."""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib.metadata import version
from typing import NoReturn

from kernel_explorer import jit, parallel
from kernel_explorer.cli.output import say, spell_out_missing_characters
from kernel_explorer.errors import DIALOGS, InputError
from kernel_explorer.formatting import printable

# Each is a module here with `configure(parser)` and `run(args) -> exit status`.
COMMANDS = {
    "fit": "fit a model and report on it",
    "render": "draw a view to a PNG, SVG or PDF file",
    "tune": "cross-validate over C and gamma",
    "lessons": "list, check or export the lessons",
    "grade": "mark a folder of hand-ins",
    "web": "write a scene or a lesson as a folder for any web space",
    "associate": "make scenes, lessons and hand-ins open by double-click",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 for a finished model, 1 for none, 2 for bad input, 130 after Ctrl+C."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    dialogs = sys.stderr is None or DIALOGS in words
    try:
        return _run([word for word in words if word != DIALOGS])
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        _refuse(printable(str(error)), dialogs)
        return 2
    except Exception as error:
        if dialogs:
            _refuse(f"Kernel Explorer cannot go on. {printable(repr(error))}", dialogs)
        raise


def launcher() -> int:
    """`kernel-explorer-window`, which has no console to complain on."""
    return main([DIALOGS, *sys.argv[1:]])


def _refuse(text: str, dialogs: bool) -> None:
    say(f"kernel-explorer: {text}", sys.stderr)
    if dialogs:
        from kernel_explorer.gui.startup import show_refusal

        show_refusal(text)


def _writes_every_digit(args: argparse.Namespace) -> bool:
    return bool(getattr(args, "json", False) or getattr(args, "csv", None))


def _with_lists_attached(arguments: list[str]) -> list[str]:
    """argparse would take the -2,3 of `--xlim -2,3` for an option, unless it is joined on by an equals sign."""
    joined: list[str] = []
    for word in arguments:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-[^-,=][^,]*,", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _run(arguments: list[str]) -> int:
    spell_out_missing_characters()
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        parser = _Parser(f"kernel-explorer {name}", description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False)
    else:
        name = "window"
        parser = _Parser(
            "kernel-explorer",
            description="Open the window.",
            epilog="commands that need no display:\n" + "\n".join(f"  {n:11}{text}" for n, text in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        parser.add_argument("--version", action="version", version=f"Kernel Explorer {version('kernel-explorer')}")
    command = importlib.import_module(f"kernel_explorer.cli.{name}")
    command.configure(parser)
    from kernel_explorer.cli.options import all_notes

    try:
        args = parser.parse_args(_with_lists_attached(arguments))
        # BLAS gets one thread: small products lose by more, and sums keep one order. Our own threads get the rest,
        # except in the window, which needs them for its pictures.
        with (
            parallel.blas_threads_taken(),
            parallel.switched_off() if name == "window" else nullcontext(),
            jit.repeatable() if _writes_every_digit(args) else nullcontext(),
        ):
            status: int = command.run(args)
        for note in all_notes(args):
            say(f"note: {note}", sys.stderr)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
