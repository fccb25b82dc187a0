"""Without the real runtime, which tests/browser has."""

import hashlib
import json
import tarfile
import threading
from urllib.request import urlopen

import pytest
from PIL import Image
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from kernel_explorer.cli.main import main
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import parse_scene
from kernel_explorer.gui.teaching.web_dialog import WebDialog
from kernel_explorer.web.export import downloads
from kernel_explorer.web.export.server import local_server
from tests.driver import when_shown
from tests.lessons.sample import HOMEWORK, altered


@pytest.fixture(autouse=True)
def no_runtime(monkeypatch, tmp_path, qapp):
    monkeypatch.setenv("KERNEL_EXPLORER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("kernel_explorer.web.export.folder.runtime_files", lambda: {"python.bin": b""})
    monkeypatch.setattr("kernel_explorer.web.export.folder.notices", lambda: "")


def published(folder):
    (archive,) = folder.glob("files-*/site.bin")
    with tarfile.open(archive) as tar:
        return {entry.name.rpartition("/")[2]: tar.extractfile(entry).read() for entry in tar}


def test_a_lesson_goes_without_its_answers_and_without_the_courses(tmp_path, capsys, home):
    assert main(["web", str(HOMEWORK), "-o", str(tmp_path / "out")]) == 0
    files, said = published(tmp_path / "out"), capsys.readouterr().out
    assert [name for name in files if name.endswith(".kexl")] == ["lesson.kexl"]
    assert not any(word in files["lesson.kexl"] for word in (b"SECRET", b"hinge", b'"solution"', b'"right"'))
    assert "left out" in said and "1 picture" in said and list((home / "editions").iterdir())
    (still,) = (tmp_path / "out").glob("files-*/still-light.webp")
    middle = Image.open(still).convert("L").crop((200, 100, 1300, 700))
    assert sum(middle.histogram()[245:]) > 0.9 * 1100 * 600  # no shade tells f

    assert main(["web", str(HOMEWORK), "--with-answers", "-o", str(tmp_path / "out")]) == 0
    assert b"SECRET" in published(tmp_path / "out")["lesson.kexl"] and "anyone can read" in capsys.readouterr().out


def test_a_table_is_published_with_its_options_and_named(tmp_path, capsys):
    (tmp_path / "ward.csv").write_text("age,dose,name,ill\n1,2,Al,y\n2,1,Bo,n\n3,3,Cy,y\n4,1,Di,n\n")
    assert main(["web", str(tmp_path / "ward.csv"), "--C", "3", "--view", "gram", "-o", str(tmp_path / "out")]) == 0
    scene = parse_scene(published(tmp_path / "out")["scene.kex"], "")
    assert (scene.model.C, scene.main_view) == (3, "gram")
    assert "4 points of “ward.csv” (age, dose, ill)" in capsys.readouterr().out


def test_a_slow_step_is_named(tmp_path, capsys):
    lesson = altered(tmp_path, 1, of=HOMEWORK, scene={"source": {"name": "moons", "n": 8000}})
    assert main(["web", str(lesson), "-o", str(tmp_path / "out")]) == 0
    (note,) = [line for line in capsys.readouterr().err.splitlines() if "slow" in line]
    assert "How wide?" in note


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("moons", "Give -o"),
        ("margins --gamma 2 -o out", "--gamma does not apply"),
        ("moons --with-answers -o out", "only to a lesson"),
        ("work.kexh -o out", "cannot be published"),
        ("missing.kexl -o out", "missing.kexl"),
        ("moons -o .", "would be lost"),
        ("moons -o index.html", "is a file"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "index.html").write_text("my home page")
    assert main(["web", *arguments.split()]) == 2 and cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my home page"]


def test_the_window_exports_the_open_lesson_and_serves_it(launch, tmp_path, monkeypatch):
    app, opened = launch(), []
    (tmp_path / "other.txt").touch()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    app.window.teaching.open_lesson(HOMEWORK)

    def export(dialog):
        assert dialog.findChild(QWidget, "web-scene") is None  # its question is open
        app.push(dialog.findChild(QWidget, "web-export"))
        app.push(dialog.findChild(QWidget, "web-try"))

    when_shown(WebDialog, export)
    app.settle().trigger("export-web")
    (index,) = tmp_path.glob("*/index.html")
    assert json.loads(published(index.parent)["lesson.kexl"])["student_copy"]
    with urlopen(opened[0]) as response:
        assert opened[0].startswith("http://127.0.0.1:") and response.read() == index.read_bytes()


def test_a_download_is_checked_against_its_hash_and_fetched_once(tmp_path, monkeypatch):
    wheel = downloads.Download("thing", "1", "thing-1.whl", hashlib.sha256(b"right").hexdigest())
    (project := tmp_path / "index" / "thing").mkdir(parents=True)
    (project / "index.html").write_text('<a href="../thing-1.whl#sha256=0">thing-1.whl</a>')
    monkeypatch.setattr(downloads, "find_spec", lambda name: None)  # no pip
    with local_server(project.parent, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", server.address)
        (project.parent / wheel.file).write_bytes(b"wrong")
        with pytest.raises(InputError, match=r"thing-1\.whl.*not the file that was expected"):
            downloads.fetched(wheel)
        (project.parent / wheel.file).write_bytes(b"right")
        assert downloads.fetched(wheel) == b"right"
        server.shutdown()
    assert downloads.fetched(wheel) == b"right"
