"""Marks given by hand, as the command then sees them."""

import errno
import os
import shutil

import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.given_marks import marks_file, typed_marks
from tests.lessons.homework.small_class import THREE_POINTS, SmallClass


@pytest.fixture
def small(tmp_path):
    return SmallClass(tmp_path)


def test_a_mark_is_read_with_a_point_or_a_comma_and_within_its_range():
    assert [typed_marks(each, 2) for each in ("1,5", " 1.25 ", "0", "2", ",5", "")] == [1.5, 1.25, 0, 2, 0.5, None]
    for text in ("2.01", "-1", "nan", "1e0", "1,000", "one", "1 1"):
        with pytest.raises(InputError, match="from 0 to 2"):
            typed_marks(text, 2)


def test_marks_outlast_a_corrected_lesson_and_a_fresh_download(small, tmp_path, capsys):
    small.hand("Ada", "1", why="=It follows noise.")
    small.hand("Bo", "2", count="7")
    assert small.marks()["Ada"]["4 question: Why"] == "" and "2 written answers" in capsys.readouterr().err
    small.give("Ada", "why", 1.5, "Nearly.")
    small.give("Bo", "count", 0.5)
    small.hand("Cy", "3")
    small.write_lesson(prompt="Why so?", first=[{"id": "new", "title": "Welcome", "scene": THREE_POINTS}])
    rows = small.marks(source=shutil.make_archive(tmp_path / "again (2)", "zip", small.folder))
    assert {row["name"]: row["marks"] for row in rows.values()} == {"Ada": "4.5", "Bo": "2.5", "Cy": "3"}
    ada = rows["again (2).zip/Ada"]
    assert (ada["5 question: Why"], list(ada.items())[-1]) == ("1.5", ("5 words: Why", "'=It follows noise."))
    assert "2 marks given by hand" in capsys.readouterr().err


def test_a_mark_waits_for_the_very_answer_that_it_was_given_to(small):
    small.hand("Ada", "s1", why="One.")
    small.give("Ada", "why", 2)
    small.hand("Ada L.", " S1", file="same", day=2, why="One.", count="7")
    assert small.totals() == {"same": "4"}
    changed = small.hand("Ada", "s1", file="changed", day=3, why="Two.")
    assert small.totals() == {"changed": "3"} and "another answer" in small.marks()["changed"]["problem"]
    small.give("changed", "why", 1)
    assert small.totals() == {"changed": "4"} and "another answer" not in small.marks()["changed"]["problem"]
    changed.unlink()
    (small.folder / "same.kexh").unlink()
    assert small.totals() == {"Ada": "5"}


def test_first_and_final_answers_share_a_mark_only_where_they_are_the_same(small):
    small.hand("Ada", "1", why=["One.", "Two."])
    small.hand("Bo", "2")
    small.give("Ada", "why", 1)
    small.give("Bo", "why", 1)
    assert small.totals("--answers", "final") == {"Ada": "3", "Bo": "4"}
    small.give("Ada", "why", 2, attempt="final")
    assert (small.totals()["Ada"], small.totals("--answers", "final")["Ada"]) == ("4", "5")


def test_an_override_can_be_taken_back_and_does_not_follow_a_blank_that_is_filled(small):
    small.hand("Ada", "1", count=None)
    small.give("Ada", "picks", 0)
    small.give("Ada", "count", 0.25)
    assert small.totals() == {"Ada": "1.25"}
    small.give("Ada", "picks", None)
    small.hand("Ada", "1", count="7")
    assert small.totals() == {"Ada": "2"}


def test_namesakes_and_copies_do_not_share_a_mark(small):
    small.hand("Al Li", file="a", count="7")
    small.hand("Al Li", file="b", count="8")
    own, copy = "Bo Ng_11_assignsubmission_file/w", "Cy Ho_12_assignsubmission_file/w"
    for file in (own, copy):
        small.hand("Bo Ng", "2", file=file)
    small.give("a", "why", 2)
    small.give(own, "why", 1)
    assert small.totals() == {"a": "4", "b": "2", own: "4", copy: "3"}
    assert "by hand" not in small.marks()["b"]["problem"]


def test_a_question_that_is_now_worth_less_scales_its_marks_and_says_so(small, capsys):
    small.hand("Ada", "1")
    small.give("Ada", "why", 1.5)
    small.write_lesson(marks=1)
    assert small.totals() == {"Ada": "3.75"} and "Scaled" in capsys.readouterr().err


def test_two_windows_keep_each_others_marks_and_a_full_disk_changes_nothing(small, monkeypatch):
    small.hand("Ada", "1")
    small.hand("Bo", "2")
    one, other = small.grading(), small.grading()
    why = one.grader.items[3]
    one.give(one.rows[0], why, 1, "")
    other.give(other.rows[1], why, 2, "")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", full)
        one.give(one.rows[0], why, 0, "")
    assert one.rows[0].total == 4 and small.totals() == {"Ada": "4", "Bo": "5"}


@pytest.mark.parametrize("change", [('"version": 1', '"version": 2'), ('"marks": 1', '"marks": 9'), ("]", "")])
def test_a_file_of_marks_that_cannot_be_read_stops_the_grading_and_is_left_alone(small, change, capsys):
    small.hand("Ada", "1")
    small.give("Ada", "why", 1)
    path = marks_file("small")
    path.write_text(damaged := path.read_text().replace(*change))
    assert main(["grade", str(small.path), str(small.folder)]) == 2
    assert path.name in capsys.readouterr().err and path.read_text() == damaged


def test_a_mark_given_to_a_copy_never_reaches_the_author_in_another_download(small):
    ann = small.hand("Ann Lee", "1", file="leeann_501_1_work")
    copy = shutil.copy(ann, small.folder / "vuvi_502_2_work.kexh")
    small.give("leeann_501_1_work", "why", 0.5)
    small.give("vuvi_502_2_work", "why", 2)
    assert small.totals() == {"leeann_501_1_work": "3.5", "vuvi_502_2_work": "5"}
    copy.unlink()
    ann.rename(small.folder / "ann.kexh")
    assert small.totals() == {"ann": "3.5"}


def test_a_mark_follows_an_author_whose_file_was_renamed_by_a_classmate(small):
    files = small.hand("Zoe Real", "1", file="realzoe_501_1_work"), small.hand("Cy Copy", "1", file="copycy_502_2_work")
    small.give("realzoe_501_1_work", "why", 2)
    small.give("copycy_502_2_work", "why", 0.5)
    for file, name in zip(files, ("zoe", "cy"), strict=True):
        file.rename(small.folder / f"{name}.kexh")
    assert small.totals() == {"zoe": "5", "cy": "3.5"}
    (small.folder / "cy.kexh").unlink()
    assert small.totals() == {"zoe": "5"}


def test_a_copier_who_spells_his_own_name_right_does_not_get_the_author_s_id(small):
    small.hand("Betty Good", "1001", file="goodelizabeth_501_1_work")
    small.hand("Cy Copy", "1001", file="copycy_503_2_work", day=2)
    assert small.grading().marks.counting == {}


def test_pages_of_an_earlier_grading_are_put_aside(small, tmp_path, qapp):
    pages, earlier = tmp_path / "pages", small.hand("Ada", "1")
    small.marks("--feedback", pages)
    (pages / "my feedback.html").write_text("Mine.")
    earlier.unlink()
    small.hand("Ada", "2")
    small.marks("--feedback", pages)
    found = {path.relative_to(pages).as_posix() for path in pages.rglob("*.html")}
    assert found == {"2 Ada feedback.html", "my feedback.html", "outdated/1 Ada feedback.html"}
