import json
import re
from pathlib import Path

import pytest

from kernel_explorer.files.scene_file import open_scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", prose):
        assert (page.parent / target).exists(), target


def test_the_python_example_runs():
    names = {}
    exec(first_block("python.md", "python"), names)
    assert names["fit"].status == "optimal"


def test_the_scikit_learn_example_runs():
    names = {}
    exec(first_block("scikit-learn.md", "python"), names)
    assert names["model"].score(names["X"], names["y"]) > 0.95


def test_the_scene_example_opens(tmp_path):
    text = first_block("file-formats.md", "json")
    (tmp_path / "example.kex").write_text(text)
    assert list(open_scene(tmp_path / "example.kex").data.classes) == json.loads(text)["data"]["classes"]
