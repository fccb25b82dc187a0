"""No student vanishes: every file among the hand-ins is graded, or gets a row that says why not."""

import unicodedata
import zipfile
from io import BytesIO

import pytest

from kernel_explorer.lessons.homework import collecting, hand_in
from tests.lessons.classwork import read, rows_of, solve, week, write


@pytest.fixture
def lesson(tmp_path):
    return write(tmp_path / "in" / "week.kexl", week())


@pytest.fixture
def work(lesson, tmp_path):
    return solve(lesson, tmp_path / "model.kexh").read_bytes()


def zipped(**members):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def graded(lesson, files):
    for name, content in files.items():
        (lesson.parent / name).write_bytes(content)
    return rows_of(lesson, lesson.parent)


def test_a_hand_in_is_known_by_its_content(lesson, work):
    files = {
        "a.zip": zipped(**{"Ada/work.kexh": work, "__MACOSX/Ada/._work.kexh": b"\0\5"}),
        "b.kexh.txt": work.decode().replace("\n", "\r\n").encode("utf-16"),
        "c.kexh.json": work.decode().encode("utf-8-sig"),
        "d": work,
        "e.kexh": zipped(**{"inner.zip": zipped(work=work)}),
        ".DS_Store": b"\0",
    }
    rows = graded(lesson, files)
    assert list(rows) == ["a.zip/Ada/work.kexh", "b.kexh.txt", "c.kexh.json", "d", "e.kexh/inner.zip/work"]
    assert {row["marks"] for row in rows.values()} == {"4"}
    assert list(rows_of(lesson, lesson.with_name("a.zip"))) == ["a.zip/Ada/work.kexh"]


def test_every_other_file_gets_a_whole_sentence(lesson, work, monkeypatch):
    monkeypatch.setattr(hand_in, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(collecting, "MAX_IN_ZIP", 3)
    locked = bytearray(zipped(work=work))
    locked[locked.rindex(b"PK\1\2") + 8] |= 1
    cases = {
        "essay.pdf": (b"%PDF-1.7", "is not a Kernel Explorer hand-in."),
        "essay.docx": (zipped(**{"[Content_Types].xml": b"", "word/document.xml": b""}), "is not a Kernel"),
        "copy.kexl": (lesson.read_bytes(), "is a lesson, not a hand-in."),
        "empty.kexh": (b"", "is empty."),
        "cut.kexh": (work[: work.index(b"Margins") + 3], "the file is cut off there."),
        "cut.zip": (zipped(work=work)[:200], "is a damaged zip."),
        "none.zip": (zipped(), "is an empty zip."),
        "many.zip": (zipped(a=b"", b=b"", c=b"", d=b""), "more than a zip's limit"),
        "large.zip": (zipped(work=work + b" " * 100_000), "larger than a hand-in's limit"),
        "locked.zip": (bytes(locked), "locked with a password."),
        "deep.zip": (zipped(a=zipped(b=zipped(c=zipped(work=work)))), "Unpack it first."),
    }
    rows = graded(lesson, {name: content for name, (content, _) in cases.items()})
    problems = {file.split("/")[0]: row["problem"] for file, row in rows.items()}
    assert {name: why in problems[name] for name, (_, why) in cases.items()} == dict.fromkeys(cases, True)
    assert len(rows) == len(cases) and all(problem.endswith(".") for problem in problems.values())


def test_names_are_compared_as_unicode_text(lesson, tmp_path, work):
    names = ["Zoë Weiß", unicodedata.normalize("NFD", "ZOË  WEISS"), "Ｚoë\u200b Weiß", "Zoe Weiß"]
    for i, name in enumerate(names):
        write(lesson.with_name(f"{i}.kexh"), read(tmp_path / "model.kexh") | {"name": name})
    assert ["same name" in row["problem"] for row in graded(lesson, {}).values()] == [True, True, True, False]
