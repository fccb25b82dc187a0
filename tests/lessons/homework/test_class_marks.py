"""Rosters, the zips of Canvas and Moodle, and the files that their gradebooks import."""

import copy
import csv
import io
import zipfile

import openpyxl
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.class_marks import class_marks
from kernel_explorer.lessons.homework.grading import Graded, Item
from kernel_explorer.lessons.homework.hand_in import Answers, HandIn, StepWork
from kernel_explorer.lessons.homework.identical import Fingerprinter
from kernel_explorer.lessons.homework.marking import Mark
from kernel_explorer.lessons.homework.roster import Roster, Student, read_roster
from kernel_explorer.lessons.homework.uploads import uploaders
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.models.svc import SVC
from kernel_explorer.scene.scene import Scene
from tests.lessons.classwork import read, solve, week, write

PLAIN = "id,name,email\n007,Ada Lovelace,ada@u.edu\n8,Bo Chen,bo@u.edu\n9,Cy Young,cy@u.edu\n"
CANVAS = (
    'Student;ID;SIS User ID;SIS Login ID;Section;"Margins, week 3 (55)";Current Score\n;;;;;Manual Posting;\n'
    "    Points Possible;;;;;10,00;(read only)\nLovelace, Ada;101;007;ada@u.edu;A;;\nChen, Bo;102;8;bo@u.edu;A;;\n"
    "Young, Cy;103;9;cy@u.edu;B;;\nStudent, Test;199;;ab12cd;A;;\n"
)
WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Last modified (grade)"\n'
    '"Participant 31","Ada Lovelace",ada@u.edu,,,100.00,-\n"Participant 32","Bo Chen",bo@u.edu,,,100.00,-\n'
    '"Participant 33","Cy Young",cy@u.edu,,,100.00,-\n'
)
OWN, SHARED = Item(0, "question", "Personal"), Item(1, "question", "Shared")
ADA, BO = Student("7", "Ada Lovelace", number="7"), Student("8", "Bo Chen", number="8")
CLASS = Roster((ADA, BO))


def row(file, name="Ada Lovelace", id="7", **more):
    marks = {OWN: Mark(True, True), SHARED: Mark(True, True)}
    return Graded(file, name, marks, id=id, personal=(OWN,), **more)


def moodle(name, number):
    return f"a.zip/{name}_{number}_assignsubmission_file_/work.kexh"


def totals(marks):
    return {student.name: (each.file, each.total) for student, each in marks.counting.items()}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    lesson = write(folder / "week.kexl", week())
    return lesson, read(solve(lesson, folder / "model.kexh"))


@pytest.fixture
def grade(homework, tmp_path, capsys):
    def run(files, roster, *options):
        """`files` has each one's name, ID and number of wrong answers."""
        with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
            for minute, (file, (name, student_id, wrong)) in enumerate(files.items()):
                work = copy.deepcopy(homework[1]) | {"name": name, "id": student_id}
                work["saved"] = f"2027-01-04T10:{minute:02}:00+00:00"
                for step in (0, 3)[:wrong]:
                    work["steps"][step]["question"]["first"] = "99"
                archive.write(write(tmp_path / "work", work), file)
        if roster:
            (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
            options = (*options, "--roster", str(tmp_path / "roster.csv"))
        output = tmp_path / "out.csv"
        assert main(["grade", str(homework[0]), str(tmp_path / "submissions.zip"), "-o", str(output), *options]) == 0
        return list(csv.reader(io.StringIO(output.read_text(encoding="utf-8-sig")))), capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        "Class list, 2027\n\nE-Mail;NAME;Student ID\nada@u.edu;Ada Lovelace;7.0\n;;\n;Bo Chen;8\n;Cy Young;'9".encode(
            "utf-8-sig"
        ),
        "First name\tSurname\tID number\tEmail\nAda\tLovelace\t7\tada@u.edu\nBo\tChen\t8\t\nCy\tYoung\t9".encode(
            "utf-16"
        ),
        CANVAS.encode(),
    ],
)
def test_rosters_as_people_save_them(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    roster = read_roster(tmp_path / "list")
    ada, bo, cy = roster.students
    assert [roster.with_id(each) for each in ("0007", " ADA@u.edu", "8", "9", "101", "")] == [
        ada,
        ada,
        bo,
        cy,
        None,
        None,
    ]
    assert roster.named("Ada Lovelace") == [ada]


def test_a_workbook_as_a_roster(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for cells in (["Kernels"], [], ["Name", "ID"], ["Zoë", 20270001234], ["NA", "0012"]):
        sheet.append(cells)
    book.save(tmp_path / "list.xlsx")
    students = read_roster(tmp_path / "list.xlsx").students
    assert [(each.id, each.name) for each in students] == [("20270001234", "Zoë"), ("0012", "NA")]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("a,b\n1,2", "not a roster"),
        ("", "roster"),
        ("id,name\n", "no student"),
        ("id,name\n1,A\n01,B", "two students"),
        ("id,name\n2.02701E+11,A", "rounded"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, text, why):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=why):
        read_roster(tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("lovelaceada_101_9001_work-1.kexh", ("canvas", "101", "lovelaceada", False)),
        ("lovelaceada_LATE_101_9001_hw_3_4_x.kexh", ("canvas", "101", "lovelaceada", True)),
        ("LATE_anon_a1B2c_9001_work.kexh", ("canvas", "anon_a1B2c", "", True)),
        ("lovelaceada_101_text.html", ("canvas", "101", "lovelaceada", False)),
        ("lovelaceada_101_9001_a.zip/Bo Chen_32_assignsubmission_file/x", ("canvas", "101", "lovelaceada", False)),
        ("Ada Lovelace_31_assignsubmission_file_/chenbo_102_9002_x.kexh", ("moodle", "31", "Ada Lovelace", False)),
        ("Ada Lovelace_31_assignsubmission_file/x.kexh", ("moodle", "31", "Ada Lovelace", False)),
        ("Ada Lovelace_31_assignsubmission_file_x.kexh", ("moodle", "31", "Ada Lovelace", False)),
        ("Participant_31_assignsubmission_onlinetext/onlinetext.html", ("moodle", "31", "", False)),
    ],
)
def test_who_uploaded_a_file(file, expected):
    (found,) = uploaders({f"all.zip/{file}": "7"}).values()
    assert (found.platform, found.key, found.name, found.late) == expected


@pytest.mark.parametrize("pattern", ["week_3_{0}_me.kexh", "me_{0}_3_final.kexh", "ml_1_2027_hw.zip/{0}.kexh"])
def test_names_that_only_look_like_those_of_canvas(pattern):
    assert uploaders({pattern.format(i): str(i) for i in (11, 12)}) == {}


def test_canvas_gets_its_own_keys_and_a_blank_for_the_missing(grade):
    files = {
        "lovelaceada_101_9001_a.kexh": ("Ada", "7", 2),
        "lovelaceada_101_9005_a-1.kexh": ("Ada", "7", 1),
        "chenbo_LATE_102_9002_b.kexh": ("Bo", "", 0),
        "doedi_104_9003_d.kexh": ("Di Doe", "10", 0),
    }
    table, told = grade(files, CANVAS, "--gradebook", "canvas")
    assert table == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Margins, week 3 (55)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["Lovelace, Ada", "101", "007", "ada@u.edu", "A", "7.5"],
        ["Chen, Bo", "102", "8", "bo@u.edu", "A", "10"],
        ["Young, Cy", "103", "9", "cy@u.edu", "B", ""],
    ]
    assert all(each in told for each in ("Young, Cy (9)", "Di Doe, 10", "The latest counts", "scaled"))
    for roster in (PLAIN, None):
        table, _ = grade(files, roster, "--gradebook", "canvas")
        assert {cells[1]: cells[5] for cells in table if cells[1] in ("101", "102")} == {"101": "3", "102": "4"}
    table, _ = grade(files, PLAIN)
    assert [(cells[-3], cells[2], cells[-1]) for cells in table] == [
        ("id", "marks", "late"),
        ("8", "4", "late"),
        ("10", "4", ""),
        ("007", "3", ""),
        ("9", "", ""),
    ]


def test_moodle_gets_its_worksheet_or_keys_that_are_never_blank(grade):
    files = {
        "Ada Lovelace_31_assignsubmission_file/a.kexh": ("=Ada", "7", 1),
        "Bo Chen_32_assignsubmission_file/b.kexh": ("Bo", "bo@u.edu", 0),
    }
    assert grade(files, WORKSHEET, "--gradebook", "moodle")[0] == [
        ["Identifier", "Full name", "Email address", "Grade", "Last modified (grade)"],
        ["Participant 31", "Ada Lovelace", "ada@u.edu", "75", "-"],
        ["Participant 32", "Bo Chen", "bo@u.edu", "100", "-"],
        ["Participant 33", "Cy Young", "cy@u.edu", "", "-"],
    ]
    assert grade(files, PLAIN.replace("\n8,", "\n,").replace("Cy Young,cy", "=Cy,-cy"), "--gradebook", "moodle")[0] == [
        ["Email address", "Full name", "Margins, week 3"],
        ["ada@u.edu", "Ada Lovelace", "3"],
        ["bo@u.edu", "Bo Chen", "4"],
        ["-cy@u.edu", "'=Cy", ""],
    ]


@pytest.mark.parametrize(
    ("roster", "signed"), [(CLASS, "Ada Lovelace"), (CLASS, "Bo Chen"), (None, "Ada Lovelace")], ids=str
)
def test_a_classmates_file_earns_no_personal_marks_and_displaces_nothing(roster, signed):
    own, copied = moodle("Ada Lovelace", 31), moodle("Bo Chen", 32)
    marks = class_marks([row(own, saved="2027-01-01"), row(copied, signed, saved="2027-01-02")], roster)
    assert totals(marks) == {"Ada Lovelace": (own, 2), "Bo Chen": (copied, 1)}
    assert "made as someone else" in marks.remarks[0] and not marks.superseded
    shown = marks.rows[1]
    assert shown.id != "7" and "Ada" not in " ".join([shown.name, *shown.problems])


@pytest.mark.parametrize("roster", [CLASS, None])
def test_a_new_name_without_a_login_displaces_nothing(roster):
    marks = class_marks([row("a", saved="2027-01-01"), row("b", "Bo Chen", saved="2027-01-02")], roster)
    assert totals(marks) == ({"Ada Lovelace": ("a", 2)} if roster else {})
    assert marks.unknown[-1].file == "b" and not marks.superseded


def test_without_a_roster_a_file_under_another_name_counts_for_nobody():
    marks = class_marks([row(moodle("Bo Chen", 32))])
    assert not marks.counting and "not its uploader's" in marks.remarks[0]


def test_namesakes_are_told_apart_by_id_or_not_at_all():
    roster = Roster((ADA, Student("70", "Ada Lovelace", number="70")))
    first, second = moodle("Ada Lovelace", 31), moodle("Ada Lovelace", 32)
    marks = class_marks([row(first, id="70"), row(second)], roster)
    assert {student.id: each.file for student, each in marks.counting.items()} == {"70": first, "7": second}
    for rows in ([row(first), row(second)], [row(first, id="")], [row("a", id="")]):
        marks = class_marks(rows, roster)
        assert (marks.counting, len(marks.unknown), len(marks.missing)) == ({}, len(rows), 2)


def test_the_latest_counts_and_a_damaged_one_is_told_of():
    rows = [row("a", saved="2027-01-01T09:30:00+00:00"), row("b", saved="2027-01-01T10:00:00+01:00", modified=5)]
    marks = class_marks(rows)
    assert [each.file for each in (*marks.rows, *marks.superseded)] == ["a", "b"]
    assert class_marks([row("a", modified=2), row("b", modified=1)]).rows[0].file == "a"
    good, cut = (f"submissions.zip/lovelaceada_101_{number}_a.kexh" for number in (900, 1000))
    marks = class_marks([Graded(cut, problems=("It is damaged.",)), row(good)], CLASS)
    assert totals(marks) == {"Ada Lovelace": (good, 2)} and any(cut in each for each in marks.remarks)


def test_only_work_that_chance_cannot_explain_is_called_identical(homework):
    lesson = read_lesson(homework[0])
    fingerprinter, data = Fingerprinter(lesson), lesson.steps[0].scene.data

    def answered(kind, answer):
        return [StepWork("s", "Step", Answers(kind, answer, answer))]

    def sliders(*values):
        return [StepWork(str(each), "Step", scene=Scene(data, model=SVC(C=each))) for each in values]

    def is_pointed_out(steps, saved=""):
        fingerprints = fingerprinter.fingerprints(HandIn("", "", tuple(steps), saved=saved))
        marks = class_marks(
            [row("a", fingerprints=fingerprints), row("b", "Bo Chen", "8", fingerprints=fingerprints)], CLASS
        )
        assert [each.total for each in marks.rows] == [2, 2]
        assert not class_marks([row("a", fingerprints=fingerprints), row("b", fingerprints=fingerprints)]).identical
        return [each.files for each in marks.identical] == [("a", "b")]

    essay = "A larger gamma shortens the reach of every point, so the boundary breaks into islands."
    curve, line = (tuple((i / 7, i * i / 9) for i in range(9)),), (((0.0, 0.0), (1.0, 1.0)),)
    assert all(map(is_pointed_out, [answered("text", essay), answered("sketch", curve)]))
    assert is_pointed_out(sliders(0.237, 1.41, 22.9, 0.0518, 347))
    assert is_pointed_out(answered("choice", essay), "2027-01-01T09:30:00+00:00")
    innocent = [answered("choice", essay), answered("text", "hinge"), answered("sketch", line), sliders(0.237, 1.41)]
    assert not any(map(is_pointed_out, [*innocent, sliders(0.1, 1, 25, 100, 1000), answered("support", (1, 2, 3))]))
