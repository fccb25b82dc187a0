"""A personal homework for 150 students, from dealing it to the gradebooks and the feedback pages."""

import csv
import re

import pytest

from kernel_explorer.cli.main import main
from tests.lessons.large_class import OUT_OF, students, write_class


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.sweep
def test_each_of_150_students_gets_their_own_marks_and_a_page_with_nothing_of_the_others(tmp_path, capsys, qapp):
    everyone, output, pages = students(), tmp_path / "import.csv", tmp_path / "feedback"
    for platform, key in (("moodle", "ID number"), ("canvas", "SIS User ID")):
        lesson, packed, roster = write_class(tmp_path, platform, everyone)
        command = ["grade", lesson, packed, "-o", output, "--roster", roster, "--gradebook", platform]
        assert main([*map(str, command), *(["--feedback", str(pages)] if platform == "canvas" else [])]) == 0
        said, (header, *rows) = capsys.readouterr().err, rows_of(output)
        if platform == "canvas":
            assert header[:2] == ["Student", "ID"] and rows[0][0].strip() == "Points Possible"
            assert float(rows.pop(0)[-1]) == OUT_OF
        marks = {row[header.index(key)]: float(row[-1]) if row[-1] else None for row in rows}
        assert {each.id: marks.get(each.id) for each in everyone} == {each.id: each.marks for each in everyone}
        assert all(each.name.split()[0] in said for each in everyone[144:])
        assert "identical" in said.lower()

    texts = [re.sub(r'src="data:[^"]*"', "", path.read_text(encoding="utf-8")) for path in pages.glob("*.html")]
    assert len(texts) == 146
    owners = []
    for text in texts:
        (owner,) = (
            each for each in everyone if any(word in text for word in (*each.name.split(), each.id, each.email))
        )
        owners.append(owner.number)
        if owner.number < 140:
            assert re.findall(r"Reason\d+", text) == [owner.words]
        else:
            assert "Reason" not in text
    assert sorted(owners) == list(range(146))
