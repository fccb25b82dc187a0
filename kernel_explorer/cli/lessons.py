"""`kernel-explorer lessons`."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.versions import same_file
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.lessons.catalogue import lesson_path, shipped_names
from kernel_explorer.lessons.handout import HandoutStep, answer_sheet, handout
from kernel_explorer.lessons.homework.class_check import personal_findings, sharing_all_points
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.hand_in import MAX_NAME, hand_in_bytes
from kernel_explorer.lessons.homework.handing_out import handed_out, record_edition
from kernel_explorer.lessons.homework.model_answers import model_hand_in
from kernel_explorer.lessons.homework.roster import read_roster
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson import Lesson, step_name
from kernel_explorer.lessons.lesson_file import lesson_bytes, read_lesson
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.lessons.replay import Finding, findings
from kernel_explorer.lessons.validation import open_lesson


class _Opened(NamedTuple):
    name: str  # of its file, without the ending
    lesson: Lesson


def configure(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(shipped_names()).replace("%", "%%")
    parser.add_argument(
        "files", metavar="FILE", nargs="*", help=f"a lesson file, or one of {names} (default: all those)"
    )
    parser.add_argument("--check", action="store_true", help="replay every step, and fail if a value or goal is off")
    parser.add_argument("--strict", action="store_true", help="with --check, also fail where it has only a note")
    parser.add_argument("--roster", metavar="FILE", type=Path, help="with --check, try these students' own points")
    parser.add_argument("--export", metavar="DIR", type=Path, help="write every step's figure, and handout.html")
    parser.add_argument("--solve", metavar="MODEL.kexh", type=Path, help="write the hand-in that its own answers give")
    parser.add_argument("--student", metavar="ID", help="with --solve, answer on this student's own points")
    parser.add_argument("--student-copy", metavar="COPY.kexl", type=Path, help="write it without answers or solutions")


def run(args: argparse.Namespace) -> int:
    names = args.files or shipped_names()
    if (args.solve or args.student_copy) and len(args.files) != 1:
        raise InputError("--solve and --student-copy take exactly one lesson.")
    if args.roster and not args.check:
        raise InputError("--roster goes with --check.")
    if args.student is not None and not (args.solve and normal_id(args.student) and len(args.student) <= MAX_NAME):
        raise InputError(f"--student goes with --solve, and takes an ID of up to {MAX_NAME} characters.")
    roster = [each.id for each in read_roster(args.roster).students] if args.roster else None
    for output in filter(None, (args.solve, args.student_copy)):
        if same_file(output, lesson_path(names[0])):
            raise InputError(f"{output.name} is the lesson itself. Choose another name.")
    with ProgressLine() as progress:
        lessons = _opened(names, args, progress)
        failed = (
            sum(_check(name, lesson, args.strict, roster, progress) for name, lesson in lessons) if args.check else 0
        )
        if args.export:
            _export(lessons, args.export, progress)
        if args.solve:
            _solve(lessons[0].lesson, args.solve, args.student or "", progress)
        if args.student_copy:
            _hand_out(lessons[0].lesson, args.student_copy, progress)
        if not (args.check or args.export or args.solve or args.student_copy):
            progress.say("\n\n".join(_listing(name, lesson) for name, lesson in lessons))
    return 2 if len(lessons) < len(names) else int(failed > 0)


def _opened(names: Sequence[str], args: argparse.Namespace, progress: ProgressLine) -> list[_Opened]:
    shipped, lessons = shipped_names(), []
    for name in progress.counting("Opening", names, len(names), "lessons"):
        path = lesson_path(name)
        try:
            lesson = open_lesson(path) if args.check or name not in shipped else read_lesson(path)
            lessons.append(_Opened(path.stem, lesson))
        except InputError as error:
            if args.files:
                raise
            progress.say(f"kernel-explorer: {printable(str(error))}", sys.stderr)  # and go on with the other courses
    return lessons


def _listing(name: str, lesson: Lesson) -> str:
    lines = [f"{name}: {lesson.title}"]
    for i, step in enumerate(lesson.steps, 1):
        if step.chapter:
            lines.append(f"  {step.chapter}")
        question = " (question)" if step.question else ""
        goal = " (goal)" if step.goal else ""
        lines.append(f"{i:4}. {step.title}{question}{goal}{' (personal)' if step.personal else ''}")
    return "\n".join(map(printable, lines))


def _solve(lesson: Lesson, path: Path, student_id: str, progress: ProgressLine) -> None:
    progress.begin("Solving")
    hand_in = model_hand_in(lesson, student_id)
    solved = {work.key for work in hand_in.steps if work.scene}
    write_atomically(path, hand_in_bytes(hand_in))
    for index in (index for index, step in enumerate(lesson.steps) if step.goal and step.id not in solved):
        name = step_name(index, lesson.steps[index].title)
        progress.say(printable(f"note: the goal of {name} has no solution, and is left out."), sys.stderr)
    for problem in Grader(lesson).grade(hand_in).problems:
        progress.say(printable(f"note: {problem}"), sys.stderr)
    progress.say(printable(f"{path}: the model hand-in, with work for {counted(len(hand_in.steps), 'step')}"))


def _hand_out(lesson: Lesson, path: Path, progress: ProgressLine) -> None:
    progress.begin("Making the copy")
    write_atomically(path, lesson_bytes(copy := handed_out(lesson)))
    progress.say(printable(f"{path}: a student copy, with no answers or solutions"))
    for note in filter(None, [practice_notice(copy), *record_edition(lesson)]):
        progress.say(printable(f"note: {note}"), sys.stderr)


def _findings(name: str, lesson: Lesson, roster: list[str] | None, progress: ProgressLine) -> Iterator[Finding]:
    for index in progress.counting(f"Checking {name}", range(len(lesson.steps)), len(lesson.steps), "steps"):
        yield from findings(lesson, index)
    if lesson.is_personal:
        progress.begin("Trying the students' points")
        yield from personal_findings(lesson, roster)


def _check(name: str, lesson: Lesson, strict: bool, roster: list[str] | None, progress: ProgressLine) -> int:
    failed = open_goals = 0
    for finding in _findings(name, lesson, roster, progress):
        line = printable(f"{name}: {finding.text}")
        if finding.kind == "note" and not strict:
            progress.say(f"note: {line}", sys.stderr)
            continue
        progress.say(line)
        if finding.kind == "unverified":
            open_goals += 1
        else:
            failed += 1
    if roster and lesson.is_personal and not failed:
        twins = f"{sharing_all_points(lesson, roster)} of them have all the same points as a classmate"
        progress.say(f"{name}: the points of {counted(len(roster), 'student')} were tried, and {twins}")
    questions = sum(step.question is not None for step in lesson.steps)
    counts = [
        counted(len(lesson.steps), "step"),
        counted(sum(len(step.checks) for step in lesson.steps), "check"),
        counted(sum(step.goal is not None for step in lesson.steps), "goal"),
    ]
    if questions:
        counts.append(counted(questions, "question"))
    found = []
    if failed:
        found.append(counted(failed, "fault"))
    if open_goals:
        found.append(f"{counted(open_goals, 'goal')} not verified")
    progress.say(f"{name}: {', '.join(counts)}: {', '.join(found) or 'all sound'}")
    return failed


def _export(lessons: list[_Opened], folder: Path, progress: ProgressLine) -> None:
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
    parts, answers = [], []
    for name, lesson in lessons:
        steps, answered = [], []
        for i, step in enumerate(progress.counting(f"Drawing {name}", lesson.steps, len(lesson.steps), "steps"), 1):
            asked = step.question and step.question.while_asking
            state, hidden = state_after(step, asked or {}), step.question is not None and asked is None
            png = scene_png(state.fitted, hidden) if step.has_scene else b""
            steps.append(HandoutStep(i, step, read(step, state, asking=True), png))
            if step.question and not lesson.student_copy:
                state = state_after(step, {})
                answered.append(HandoutStep(i, step, read(step, state), png and scene_png(state.fitted)))
            slug = "-".join(re.findall(r"[a-z0-9]+", step.title.lower()))[:50] or "step"
            if png:
                write_atomically(folder / f"{name}-{i:02}-{slug}.png", png)
        parts.append((lesson.title, steps))
        if answered:
            answers.append((lesson.title, answered))
    write_atomically(folder / "handout.html", handout(parts).encode(errors="replace"))
    if answers:
        write_atomically(folder / "answers.html", answer_sheet(answers).encode(errors="replace"))
    pages = ", handout.html and answers.html" if answers else " and handout.html"
    progress.say(f"{folder}: {counted(sum(bool(each.png) for _, steps in parts for each in steps), 'figure')}{pages}")
