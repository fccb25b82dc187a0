import json
import re
from pathlib import Path

import pytest
from PIL import Image

from docs import make_pictures
from kernel_explorer.files.scene_file import open_scene
from kernel_explorer.views import registry

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def read(path):
    return path.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(DOCS / page), re.S)


def anchors(page):
    """Those that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", read(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", read(page))
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors(target), f"{path}#{anchor}"


def test_the_pages_that_the_source_names_exist():
    named = {
        page for path in ROOT.glob("kernel_explorer/**/*.py") for page in re.findall(r"docs/[\w/-]+\.md", read(path))
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    assert [page for page in DOCS.rglob("*.md") if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_guide_shows_a_picture_of_every_view_and_the_script_draws_them_all():
    views = [*registry.VIEWS, *registry.TABLES, *(f"{view}-{page}" for view, page in registry.PAGES)]
    shown = set(re.findall(r"!\[[^\]]+\]\(images/([\w.-]+)\)", read(DOCS / "guide.md")))
    assert {f"{name}.png" for name in [*views, "window", "lesson"]} <= shown
    assert shown == set(make_pictures.FILES) == {path.name for path in make_pictures.IMAGES.glob("[!.]*")}


def test_each_picture_is_of_the_view_that_it_is_named_after(tmp_path):
    def scene_of(entries):
        return open_scene(make_pictures.write_scene(entries, tmp_path))

    classes = registry.VIEWS | {f"{view}-{page}": cls for (view, page), cls in registry.PAGES.items()}
    for name, cls in classes.items():
        scene = scene_of(make_pictures.FIGURES[name])
        assert registry.view_class(scene.main_view, scene.view) is cls
    for name in registry.TABLES:
        assert scene_of(make_pictures.WINDOWS[name]).view.side == name


def test_the_script_draws_a_picture(qapp, tmp_path):
    make_pictures.make(tmp_path / "gram.png", tmp_path)
    with Image.open(tmp_path / "gram.png") as drawn, Image.open(make_pictures.IMAGES / "gram.png") as kept:
        assert drawn.size == kept.size
        assert len(drawn.getcolors()) > 100


def test_the_guides_example_runs(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("guide.md", "python")[0], names)
    assert names["fit"].status == "optimal"
    assert (tmp_path / "space.png").exists()


def test_the_python_examples_run(qapp):
    fitting, pictures, beyond, _, _, baselines, *_ = blocks("reference/python.md", "python")
    names = {}
    exec(fitting, names)
    assert names["fit"].status == "optimal"
    exec(beyond, names)
    assert names["test"].p_value < 0.05
    exec(pictures, names)
    exec(baselines, names)
    assert names["reader"].status == "optimal" and names["model"].score(*names["test"]) > 0.8


def test_the_scikit_learn_example_runs():
    names = {}
    exec(blocks("reference/scikit-learn.md", "python")[0], names)
    assert names["model"].score(names["X"], names["y"]) > 0.95


def test_the_scene_example_opens(tmp_path):
    text = blocks("reference/scene-files.md", "json")[0]
    (tmp_path / "example.kex").write_text(text)
    assert list(open_scene(tmp_path / "example.kex").data.classes) == json.loads(text)["data"]["classes"]
