"""Writing a site's folder: index.html, the notices, and a folder of all else whose name follows from what it holds.

So a browser never mixes the cached files of one export with those of the next.
"""

import hashlib
import html
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from string import Template

from kernel_explorer.drawing.theme import THEMES, Theme
from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import counted, writable
from kernel_explorer.locations import resource
from kernel_explorer.web.export.notices import NOTICES, notices
from kernel_explorer.web.export.runtime import Files, archive, runtime_files
from kernel_explorer.web.export.site import Site
from kernel_explorer.web.style import style_sheet

INDEX = "index.html"
DrawStill = Callable[[SceneFit, Theme, bool], bytes]  # as WebP; it is told whether to hide the model

_OURS = b'<meta name="generator" content="Kernel Explorer">'
_FILES = re.compile(r"files-[0-9a-f]{12}")
_NOT_FOR_THE_PAGE = ("compile.js", "widget.js")


def check_folder(folder: Path) -> None:
    """An export replaces only an earlier export."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Choose a folder.")
    if _OURS not in _index_in(folder):
        for name in (INDEX, NOTICES):
            if (folder / name).exists():
                raise InputError(f"{folder} holds another {name}, which would be lost. Choose a new folder.")


def folder_within(chosen: Path, name: str) -> Path:
    """The chosen folder itself if it is empty or an earlier export, and else one with this name inside it."""
    return chosen if _OURS in _index_in(chosen) or not any(chosen.glob("[!.]*")) else chosen / name


def write_folder(site: Site, folder: Path, draw_still: DrawStill) -> list[str]:
    """Returns what its author should know about the folder itself."""
    check_folder(folder)
    files, licences = runtime_files() | _page_files() | {"site.bin": archive(site.files())}, notices()
    scene, concealed = site.opening()
    fitted = fit_scene(scene)
    files |= {f"still-{name}.webp": draw_still(fitted, theme, concealed) for name, theme in THEMES.items()}
    inner = f"files-{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    earlier = set(_FILES.findall(_index_in(folder).decode(errors="replace"))) - {inner}
    try:
        (folder / inner).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error
    for name, content in files.items():
        write_atomically(folder / inner / name, content)
    write_atomically(folder / INDEX, _index(site.title, inner, files))
    write_atomically(folder / NOTICES, licences.encode("utf-8-sig"))  # a server may not say that it is UTF-8
    for name in earlier:
        shutil.rmtree(folder / name, ignore_errors=True)
    others = sorted(path.name for path in folder.glob("[!.]*") if path.name not in (INDEX, NOTICES, inner))
    if not others:
        return []
    return [
        f"The folder holds {counted(len(others), 'other file')}, such as {others[0]}. Check them before you publish it."
    ]


def _index_in(folder: Path) -> bytes:
    with suppress(OSError):
        return (folder / INDEX).read_bytes()
    return b""


def _page_files() -> Files:
    scripts = [path for path in sorted(resource("web").glob("[!.]*.js")) if path.name not in _NOT_FOR_THE_PAGE]
    files = {path.name: path.read_bytes() for path in scripts}
    return files | {"style.css": style_sheet().encode(), "icon.svg": resource("icons", "app.svg").read_bytes()}


def _index(title: str, inner: str, files: Files) -> bytes:
    size = sum(len(content) for name, content in files.items() if name.endswith(".bin"))
    template = Template(resource("web", INDEX).read_text(encoding="utf-8"))
    return template.substitute(title=html.escape(writable(title)), files=inner, bytes=size).encode()
