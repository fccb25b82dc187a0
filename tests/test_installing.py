"""The install commands that we give, the release workflow, and the stand-alone app's notices."""

import importlib.util
import re
import runpy
import shutil
import sys
import sysconfig
import tomllib
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bundle import notices
from bundle.macos import least_macos

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIRED = {
    canonicalize_name(Requirement(each).name) for group in (PROJECT["dependencies"], *EXTRAS.values()) for each in group
}
INSTALL = re.compile(r"\b(?:pip3?|pipx|uv tool|conda)\s+install\s+(?:--python \S+\s+|-\S+\s+)*[\\\"']*([\w.,\[\]-]+)")


def test_every_install_command_names_the_checkout_or_a_library_that_we_use():
    files = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("docs/*.ipynb")]
    files += [
        *ROOT.glob("kernel_explorer/**/*.py"),
        *ROOT.glob("resources/help/*"),
        *ROOT.glob("tests/benchmarks/*.py"),
    ]
    targets = {(path.name, target) for path in files for target in INSTALL.findall(path.read_text("utf-8"))}
    assert {"installing.md", "scikit-learn.md", "lab.ipynb", "__init__.py"} <= {name for name, _ in targets}
    for name, target in targets:
        if checkout := re.fullmatch(r"\.(?:\[(.*)\])?", target):
            assert set(re.findall(r"\w+", checkout[1] or "")) <= set(EXTRAS), name
        else:
            assert target in REQUIRED, name
    assert PROJECT["name"] not in REQUIRED


def test_without_scikit_learn_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r"python -m pip install scikit-learn$"):
        runpy.run_path(ROOT / "kernel_explorer" / "sklearn" / "__init__.py")


def test_the_release_builds_on_the_linux_that_the_manual_promises():
    workflow = (ROOT / ".github" / "workflows" / "release.yml").read_text("utf-8")
    system = re.search(r"container: python:[\d.]+-(\w+)", workflow)[1]
    glibc = {"bookworm": "2.36", "trixie": "2.41"}[system]
    assert f"glibc {glibc} or later" in (ROOT / "docs/installing.md").read_text("utf-8")
    assert "ubuntu-22.04" not in workflow
    versions = {action: int(version) for action, version in re.findall(r"actions/(\w+)-artifact@v(\d+)", workflow)}
    assert versions["upload"] >= 7 and versions["download"] >= 8


def installed(folder, name, files, tags=()):
    about = folder / f"{name}-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\nLicense: MIT\n")
    (about / "WHEEL").write_text("".join(f"Tag: {tag}\n" for tag in tags))
    (about / "RECORD").write_text("".join(f"{file},,\n" for file in files))
    for file, text in files.items():
        (folder / file).write_text(text)
    return Distribution.at(about)


def test_the_mac_app_needs_the_latest_macos_that_any_wheel_needs(tmp_path, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: "macosx-10.13-universal2")
    pure = installed(tmp_path, "pure", {}, ["py3-none-any"])
    old = installed(tmp_path, "old", {}, ["cp313-cp313-macosx_10_9_x86_64", "cp313-cp313-macosx_15_0_x86_64"])
    new = installed(tmp_path, "new", {}, ["cp310-abi3-macosx_14_0_universal2"])
    assert (least_macos([pure, old]), least_macos([pure, new, old])) == ("10.13", "14.0")
    assert '"LSMinimumSystemVersion": least_macos(' in (ROOT / "bundle" / "app.spec").read_text("utf-8")


def notices_of(monkeypatch, packages, files):
    monkeypatch.setattr(notices, "distributions", lambda: packages)
    return " ".join(notices.notices(files).split())


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("latex2mathml", ["Ronie Martinez Permission is hereby granted", "LPPL Version 1.3c"]),
        (
            "PySide6_Essentials",
            ["GNU LESSER GENERAL", "HarfBuzz", "The FreeType Project LICENSE", "PCRE2", "ICU 1.8.1"],
        ),
        ("ziamath", ["The STIX Fonts Project Authors", "SIL OPEN FONT LICENSE Version 1.1 - 26 February 2007"]),
    ],
)
def test_the_notices_give_the_texts_that_wheels_leave_out(monkeypatch, name, phrases):
    package = distribution(name)
    text = notices_of(
        monkeypatch, [package], [path.locate() for path in package.files if path.suffix in (".py", ".ttf")]
    )
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert re.search(rf"{name} \S+ =+ Source: https://", text)


GLIB = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "libglib-2.0.so.0")


@pytest.mark.skipif(not (sys.platform == "linux" and shutil.which("dpkg") and GLIB.exists()), reason="Debian's glib")
def test_a_system_library_comes_with_its_whole_licence_and_its_source(monkeypatch, tmp_path):
    text = notices_of(monkeypatch, [], [GLIB])
    assert re.search(r"Source: https://\S+/glib2\.0/2\.\d+", text)
    assert "GNU LESSER GENERAL PUBLIC LICENSE Version 2.1, February 1999" in text
    monkeypatch.setattr(notices, "_DEBIAN_LICENCES", tmp_path)
    with pytest.raises(notices.MissingLicence, match="glib"):
        notices.notices([GLIB])


@pytest.mark.parametrize(
    ("files", "carried", "named"),
    [
        ({"thing.py": ""}, "thing.py", "thing 1.0"),
        ({"thing.py": "", "LICENSE": "MIT"}, "thing.py", "thing 1.0"),
        ({}, "libstray.so.1", "libstray.so.1"),
        ({"libQt6Pdf.so.6": "", "LICENSE": "Anybody may use this. " * 50}, "libQt6Pdf.so.6", "libQt6Pdf"),
    ],
)
def test_a_carried_file_without_a_licence_text_stops_the_build(monkeypatch, tmp_path, files, carried, named):
    with pytest.raises(notices.MissingLicence, match=named):
        notices_of(monkeypatch, [installed(tmp_path, "thing", files)], [tmp_path / carried])
