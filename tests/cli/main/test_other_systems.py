"""Consoles that know few letters, launchers that have no console, and double-clicks."""

import io
import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from kernel_explorer.cli.main import launcher, main
from tests.driver import when_shown


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp437", "ascii"])
def test_numbers_have_ascii_signs_and_no_letter_is_lost(monkeypatch, encoding):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", pipe)
    monkeypatch.setattr(sys, "stderr", pipe)
    for command in (
        "fit moons --model one-class",
        "fit two-blobs --C inf",
        "tune moons --cells 3",
        "fit moons --gamma -1",
        "lessons",
    ):
        main(command.split())
    pipe.seek(0)
    text = pipe.read()
    objective = next(line.split()[1] for line in text.splitlines() if line.startswith("Objective"))
    assert float(objective) < 0 and "C = inf" in text and "−" not in text and "\\u" not in text
    assert "?" not in text.partition("margins")[0] and ("γ" if encoding == "utf-8" else "gamma") in text


@pytest.mark.parametrize("console", [True, False])
def test_a_launcher_without_a_console_shows_a_bad_file_in_a_dialog(qtbot, monkeypatch, tmp_path, console):
    (path := tmp_path / "broken.kex").write_text("{")
    monkeypatch.setattr(sys, "argv", ["kernel-explorer-window", str(path)])
    for name in () if console else ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    shown = []
    when_shown(QMessageBox, lambda box: (shown.append(box.text()), box.accept()))
    assert (launcher() if console else main()) == 2 and "broken.kex" in shown[0]


@pytest.mark.skipif(sys.platform != "linux", reason="it would change this user's registry")
def test_associating_names_the_three_kinds_of_file_and_survives_an_odd_path(monkeypatch, tmp_path):
    ran = []
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", '/my apps/100% "$x"/kernel-explorer')
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(shutil, "which", str)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: ran.append(command[0]))
    assert main(["associate"]) == 0 and ran == ["update-mime-database", "update-desktop-database"]
    entry = (tmp_path / "applications/kernel-explorer.desktop").read_text()
    assert r"""Exec="/my apps/100%% \\"\\$x\\"/kernel-explorer" "--dialogs" %f""" in entry
    types = (tmp_path / "mime/packages/kernel-explorer.xml").read_text()
    assert all(f'"*.{suffix}"' in types for suffix in ("kex", "kexl", "kexh"))


@pytest.mark.skipif(sys.platform != "linux", reason="only fontconfig can be told that there are no fonts")
def test_a_system_without_fonts_still_gets_letters(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    command = [sys.executable, "-m", "kernel_explorer", "render", "moons", "-o", tmp_path / "moons.pdf"]
    subprocess.run(command, env=os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}, check=True)
    assert b"DejaVuSans" in (tmp_path / "moons.pdf").read_bytes()
