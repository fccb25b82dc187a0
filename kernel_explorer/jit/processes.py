"""The processes that fill the cache. One compilation runs at a time, and it outlives the program that started it."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from kernel_explorer import forks
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.jit import cache
from kernel_explorer.jit.declarations import DeclaredLoop, own_loops

_PYTHON_SCRIPT = "import sys; from kernel_explorer.jit.processes import main; main(*sys.argv[1:])"

own_command: list[str] = []  # by which the stand-alone app, having no Python to start, calls `main` in a copy of itself
_children: dict[str, subprocess.Popen[bytes]] = {}  # by job


def start(job: str) -> subprocess.Popen[bytes] | None:
    """Run `main` in another process. None where there can be no such process, or it could save nothing."""
    command, folder = own_command or _python_command(), cache.folder()
    if not command or folder is None:
        return None
    paths = [str(Path(__file__).parents[2]), *filter(os.path.isabs, sys.path)]
    try:
        with forks.postponed():  # Popen waits for a pipe to close, which a fork would hold open
            child = subprocess.Popen(
                [*command, job, str(folder)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
                cwd=folder.anchor,  # on Windows, the program's own folder could not be deleted meanwhile
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that Ctrl+C, or closing the terminal, does not end it
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
    except OSError:
        return None
    _children[job] = child
    return child


def finisher() -> subprocess.Popen[bytes] | None:
    """A process that ends when the cache is complete, or cannot be completed."""
    child = _children.get("finish")
    return child if child and child.poll() is None else start("finish")


def main(job: str, folder: str) -> None:
    """If another process is compiling, the job `offer` leaves it to that one, and `finish` waits for its turn.

    Whichever compiles starts a third job, `linked`, for about half of the work.
    """
    from filelock import FileLock, Timeout

    def stop_if_deleted() -> None:
        if not os.path.isdir(folder):
            raise Cancelled

    cache.given_folder = Path(folder)
    with suppress(Cancelled, Timeout), interruptible(Interrupter(stop_if_deleted)):
        stop_if_deleted()
        if job == "linked":
            _compile([each for each in cache.missing() if _is_linked(each)])
        else:
            with FileLock(Path(folder, "lock"), timeout=0 if job == "offer" else -1):
                _compile_all()


def _compile_all() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # the program's own fits come first
    others = [each for each in cache.missing() if not _is_linked(each)]
    partner = start("linked") if others and len(others) < len(cache.missing()) else None
    saved = _compile(others)
    if partner:
        partner.wait()
    if saved:
        _compile(cache.missing())


def _compile(loops: list[DeclaredLoop]) -> bool:
    """Stops at the first that cannot be saved, as on a full disk. Returns whether all were."""
    if not loops:
        return True
    from kernel_explorer.jit import compiler

    return all(each.compiled or compiler.compile_and_save(each) for each in loops)


def _is_linked(loop: DeclaredLoop) -> bool:
    """Whether it calls a loop, or is called by one."""
    return bool(loop.callees()) or any(loop in each.callees() for each in own_loops())


def _python_command() -> list[str]:
    """Empty inside another program that embeds Python, since that program would be started again."""
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return []
    return [sys.executable, *["-O"] * sys.flags.optimize, "-P", "-c", _PYTHON_SCRIPT]


@atexit.register
def _let_children_go() -> None:
    """Otherwise Python warns that they are still running."""
    for child in _children.values():
        child.returncode = child.poll() or 0
