"""`kernel-explorer grade`."""

import argparse
import sys
from pathlib import Path

from kernel_explorer.cli.output import say
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.versions import same_file
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.startup import require_qt
from kernel_explorer.lessons import HAND_IN_SUFFIX, SUFFIX
from kernel_explorer.lessons.catalogue import lesson_path
from kernel_explorer.lessons.homework.class_grading import ClassGrading
from kernel_explorer.lessons.homework.collecting import submissions_in
from kernel_explorer.lessons.homework.gradebooks import GRADEBOOKS, gradebook_bytes, gradebook_warnings
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.marks import marks_bytes, missed, summary
from kernel_explorer.lessons.homework.model_answers import check_answers
from kernel_explorer.lessons.homework.roster import read_roster
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.validation import open_lesson


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="the lesson file with the answers, or a shipped course's name")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a folder or a zip, which is searched for hand-ins")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="the CSV file (default: standard output)")
    parser.add_argument(
        "--answers", choices=("first", "final"), default="first", help="which answer to mark (default: first)"
    )
    parser.add_argument(
        "--roster", metavar="FILE", type=Path, help="a table with the columns id and name, or a gradebook's export"
    )
    parser.add_argument(
        "--gradebook", choices=tuple(GRADEBOOKS), help="write the CSV file in the form that this gradebook imports"
    )
    parser.add_argument("--feedback", metavar="DIR", type=Path, help="write a page for each student into this folder")


def run(args: argparse.Namespace) -> int:
    _check_output(args)
    roster = read_roster(args.roster) if args.roster else None
    with ProgressLine() as progress:
        progress.begin("Opening the lesson")
        lesson = open_lesson(lesson_path(args.lesson), typeset_formulas=False)
        check_answers(lesson)
        files = submissions_in(args.folder, lesson_path(args.lesson), args.roster)
        grader = Grader(lesson, args.answers)
        rows = grader.grade_files(progress.counting("Grading", files, len(files), "files"))
    grading = ClassGrading(grader, files, rows, roster)
    marks, rows = grading.marks, list(grading.rows)
    for remark in (*marks.remarks, *_about_given_marks(grading)):
        say(printable(f"note: {remark}"), file=sys.stderr)
    if args.gradebook:
        for row in (row for row in rows if not row.marks):  # that file has no column for the reason
            say(printable(f"note: {row.file} was not graded. {' '.join(row.problems)}"), file=sys.stderr)
        for warning in gradebook_warnings(args.gradebook, grader, marks):
            say(printable(f"warning: {warning}"), file=sys.stderr)
        content = gradebook_bytes(args.gradebook, grader, marks)
    else:
        content = marks_bytes(grader, rows, marks.missing)
    if args.output:
        write_atomically(args.output, content)
        use = f", to import into {GRADEBOOKS[args.gradebook]}" if args.gradebook else ""
        say(printable(f"{args.output}{use}: {summary(rows)}"))
        for each in (each for each in missed(grader, rows)[:3] if each.count):
            say(printable(f"missed by {each.count} of {each.students}: {each.item.heading}"))
    else:
        if hasattr(sys.stdout, "reconfigure"):  # no name may lose a letter
            sys.stdout.reconfigure(encoding="utf-8")
        print(content.decode("utf-8-sig").replace("\r\n", "\n"), end="")
    for row in (row for row in rows if row.restarts):
        say(printable(f"note: {row.file} was started over {counted(row.restarts, 'time')}."), file=sys.stderr)
    for remark in filter(None, [practice_notice(lesson), *grader.remarks()]):
        say(f"note: {remark}", file=sys.stderr)
    if args.feedback:
        count = _write_feedback(args.feedback, grading)
        say(printable(f"{args.feedback}: {counted(count, 'feedback page')}"), file=None if args.output else sys.stderr)
    return 0


def _about_given_marks(grading: ClassGrading) -> list[str]:
    used = sum(mark.by_hand is not None for row in grading.rows for mark in row.marks.values())
    files = ", ".join(map(str, grading.given.files))
    said = [f"The totals include {counted(used, 'mark')} given by hand, from {files}."] if used else []
    return said + grading.given.remarks(grading.rows)


def _write_feedback(folder: Path, grading: ClassGrading) -> int:
    require_qt(display=False)
    from kernel_explorer.gui.app import application
    from kernel_explorer.gui.teaching.stills import feedback_still
    from kernel_explorer.lessons.homework.feedback import write_feedback

    application(display=False)
    count = sum(bool(row.marks) for row in grading.rows)
    with ProgressLine() as progress:
        students = progress.counting("Writing feedback", grading.with_hand_ins(grading.rows), count, "pages")
        return len(list(write_feedback(folder, grading.grader, students, feedback_still)))


def _check_output(args: argparse.Namespace) -> None:
    if args.output and args.output.suffix.lower() in (SUFFIX, HAND_IN_SUFFIX):
        raise InputError(f"The marks are a CSV file, which {args.output.name} is not.")
    for what, path in (("roster", args.roster), ("zip", args.folder)):
        if args.output and path and same_file(args.output, path):
            raise InputError(f"The marks would replace the {what}, {path.name}. Name another file.")
