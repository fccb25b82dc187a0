import json
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from kernel_explorer.cli.main import main
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path, shipped_title
from tests.lessons.sample import SAMPLE, altered


def test_listing(capsys):
    assert main(["lessons"]) == 0
    listing = capsys.readouterr().out
    assert all(f"{name}: {shipped_title(name)}\n" in listing for name in shipped_names())
    assert "2. The widest band wins (goal)" in listing


@pytest.mark.sweep
def test_every_shipped_step_replays(capsys):
    status, report = main(["lessons", "--check", "--strict"]), capsys.readouterr().out
    assert status == 0, report
    assert report.count("all sound") == len(shipped_names())


def test_a_wrong_value_in_a_course_fails_and_is_named(tmp_path, capsys):
    document = json.loads(shipped_path("margins").read_text(encoding="utf-8"))
    del document["steps"][4:]
    next(check for check in document["steps"][3]["checks"] if check["measure"] == "margin")["value"] += 0.001
    assert main(["lessons", str(altered(tmp_path, None, **document)), "--check"]) == 1
    assert (
        "step 4 (“How wide is the band?”): expected margin = 3.95 ± 0.0005, but found 3.949" in capsys.readouterr().out
    )


WIDE = [{"measure": "margin", "is": ">", "value": 3}]


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ({"goal": {"conditions": [{"measure": "errors", "value": 0}]}}, "met before"),
        ({"goal": {"conditions": WIDE, "solution": {"C": 100}}}, "does not meet the goal: margin is 2"),
        ({"goal": {"conditions": WIDE, "solution": {"gamma": 1}}}, "not a move"),
        ({"controls": []}, "needs C, which the step does not show"),
        ({"text": "{r_squared}"}, "{r_squared} has no value"),
        ({"checks": [{"measure": "alpha 999", "is": "<", "value": 1}]}, "found nan"),
        ({"scene": {"source": {"name": "moons"}, "view": {"side": "curve"}}}, "the curve view is empty"),
    ],
)
def test_other_faults_fail(tmp_path, capsys, entries, fault):
    assert main(["lessons", str(altered(tmp_path, **entries)), "--check"]) == 1
    assert fault in capsys.readouterr().out


def test_the_moves_that_a_step_invites_are_made_too(tmp_path, capsys):
    claim = {"measure": "margin", "is": "<", "value": 5, "always": True}
    assert main(["lessons", str(altered(tmp_path, checks=[claim])), "--check"]) == 1
    assert "margin < 5 no longer holds after {'C': 0.0001}" in capsys.readouterr().out
    assert (main(["lessons", str(SAMPLE), "--check"]), main(["lessons", str(SAMPLE), "--check", "--strict"])) == (0, 1)
    for report in capsys.readouterr():
        assert "{margin} has no value after {'keep': []}" in report and "taking a slider to its end" in report


def test_bad_input_is_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    for arguments in (
        [str(tmp_path / "absent.kexl")],
        [str(altered(tmp_path, text="{nothing}"))],
        ["tour", "--export", str(tmp_path / "file")],
        ["tour", "tour", "--export", str(tmp_path)],
    ):
        assert main(["lessons", *arguments]) == 2
        assert capsys.readouterr().err.count("\n") == 1


def test_export_writes_figures_and_a_self_contained_handout(tmp_path, qapp):
    hostile = '<script>alert(1)</script> <img src="secret.png">'
    path = altered(tmp_path, title=f"../{hostile}", task=hostile)
    assert main(["lessons", str(path), str(SAMPLE), "--export", str(tmp_path / "out")]) == 0
    figures = sorted((tmp_path / "out").glob("*.png"))
    assert len(figures) == 4 and figures[-1].name == "version-1-02-shifted-rings.png"
    pixels = np.array(Image.open(figures[-1]).convert("RGB"))
    assert all(
        len(np.unique(half.reshape(-1, 3), axis=0)) > 100 for half in np.array_split(pixels[::3, ::3], 2, axis=1)
    )

    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed((tmp_path / "out" / "handout.html").read_text(encoding="utf-8"))
    assert {"script", "link"}.isdisjoint(tag for tag, _ in tags)
    sources = [attributes["src"].split(";")[0] for _, attributes in tags if "src" in attributes]
    assert sorted(sources) == ["data:image/svg+xml"] * 2 + ["data:image/webp"] * 4
    assert hostile in words and "is now 2." in "".join(words) and "There are 30 points." in words


def test_a_test_score_without_test_points_is_refused(tmp_path, capsys):
    assert main(["lessons", str(altered(tmp_path, text=["It is {test_error}."])), "--check"]) == 2
    assert "no test points, which test_error needs" in capsys.readouterr().err
