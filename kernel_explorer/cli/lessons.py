"""`kernel-explorer lessons`."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path
from kernel_explorer.lessons.handout import HandoutStep, handout
from kernel_explorer.lessons.lesson import Lesson, step_name
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.replay import faults, read, state_after
from kernel_explorer.lessons.validation import open_lesson


def configure(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(shipped_names()).replace("%", "%%")
    parser.add_argument(
        "files", metavar="FILE", nargs="*", help=f"a lesson file, or one of {names} (default: all those)"
    )
    parser.add_argument("--check", action="store_true", help="replay every step, and fail if a value or goal is off")
    parser.add_argument("--export", metavar="DIR", type=Path, help="write every step's figure, and handout.html")


def run(args: argparse.Namespace) -> int:
    names = args.files or shipped_names()
    with ProgressLine() as progress:
        lessons = _opened(names, args, progress)
        failed = sum(_check(name, lesson, progress) for name, lesson in lessons) if args.check else 0
        if args.export:
            _export(lessons, args.export, progress)
        elif not args.check:
            progress.say("\n\n".join(_listing(name, lesson) for name, lesson in lessons))
    return 2 if len(lessons) < len(names) else int(failed > 0)


def _opened(names: Sequence[str], args: argparse.Namespace, progress: ProgressLine) -> list[tuple[str, Lesson]]:
    shipped, lessons = shipped_names(), []
    for name in progress.counting("Opening", names, len(names), "lessons"):
        path = shipped_path(name) if name in shipped else Path(name)
        try:
            lessons.append((path.stem, open_lesson(path) if args.check or name not in shipped else read_lesson(path)))
        except InputError as error:
            if args.files:
                raise
            progress.say(f"kernel-explorer: {printable(str(error))}", sys.stderr)  # and go on with the other courses
    return lessons


def _listing(name: str, lesson: Lesson) -> str:
    steps = (f"{i:4}. {printable(step.title)}{' (goal)' * bool(step.goal)}" for i, step in enumerate(lesson.steps, 1))
    return "\n".join([f"{name}: {printable(lesson.title)}", *steps])


def _check(name: str, lesson: Lesson, progress: ProgressLine) -> int:
    failed = 0
    for index, step in enumerate(progress.counting(f"Checking {name}", lesson.steps, len(lesson.steps), "steps")):
        for fault in faults(step):
            progress.say(printable(f"{name}: {step_name(index, step.title)}: {fault}"))
            failed += 1
    counts = (
        counted(len(lesson.steps), "step"),
        counted(sum(len(step.checks) for step in lesson.steps), "check"),
        counted(sum(step.goal is not None for step in lesson.steps), "goal"),
    )
    progress.say(f"{name}: {', '.join(counts)}: {counted(failed, 'fault') if failed else 'all sound'}")
    return failed


def _export(lessons: list[tuple[str, Lesson]], folder: Path, progress: ProgressLine) -> None:
    require_qt(display=False)
    from kernel_explorer.gui.app import application
    from kernel_explorer.gui.teaching.stills import scene_png

    names = [name for name, _ in lessons]
    if len(set(names)) < len(names):
        raise InputError("Two lessons have the same file name, so their figures would overwrite each other.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error
    application(display=False)
    chapters = []
    for name, lesson in lessons:
        leaves = []
        for i, step in enumerate(progress.counting(f"Drawing {name}", lesson.steps, len(lesson.steps), "steps"), 1):
            state = state_after(step, {})
            leaves.append(HandoutStep(step, read(step, state), scene_png(state.fitted)))
            slug = "-".join(re.findall(r"[a-z0-9]+", step.title.lower()))[:50] or "step"
            write_atomically(folder / f"{name}-{i:02}-{slug}.png", leaves[-1].png)
        chapters.append((lesson.title, leaves))
    write_atomically(folder / "handout.html", handout(chapters).encode(errors="replace"))
    progress.say(f"{folder}: {counted(sum(len(leaves) for _, leaves in chapters), 'figure')} and handout.html")
