"""The files that are the same in every folder: Pyodide, and archives of all the Python that it runs."""

import gzip
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.locations import cache_folder, resource
from kernel_explorer.web.export.downloads import PYODIDE, PYTHON, WHEELS, fetched, keep_in_cache, run_program

Files = dict[str, bytes]  # by path

_LIBRARY = "library"  # resources/web/python.js puts it on Python's path
_PACKAGES = f"lib/python{PYTHON}/site-packages"
RESOURCES = f"{_PACKAGES}/kernel_explorer/resources"
_DESKTOP_ONLY = ("api/", "gui/", "cli/", "sklearn/", "web/export/")
_UNUSED = re.compile(
    r"/tests/|_tests\.|\.(pyi|pxd|h|c|a|pc|ini|typed)$|\.dist-info/(?!METADATA$)|DejaVuSans"
    r"|^numpy/(f2py|testing|_pyinstaller|linalg/lapack_lite)"
    r"|^encodings/(?!__init__|aliases|ascii|utf|latin|cp437|.*escape)"
    r"|^(unittest|_pyrepl|multiprocessing|xmlrpc|wsgiref|dbm|sqlite3|xml/dom|email/mime|pdb|pydoc|doctest|optparse"
    r"|mailbox|imaplib|smtplib|ftplib|tarfile|pickletools|_pyio|_pydatetime|http/(server|cookiejar))\b"
)


def runtime_files() -> Files:
    """They are built once for each version of our own code, and kept in the cache."""
    own, node = _own_files(), shutil.which("node")
    made_by = [
        Path(__file__).read_bytes(),
        *(resource("web", name).read_bytes() for name in ("compile.js", "python.js")),
    ]
    key = hashlib.sha256(repr([own, made_by, PYODIDE, WHEELS, bool(node)]).encode()).hexdigest()[:16]
    path = cache_folder() / "web" / f"runtime-{key}.tar"
    with suppress(OSError, EOFError, tarfile.TarError):
        return _untarred(gzip.decompress(path.read_bytes()))
    files, is_compiled = _built(own, node)
    if node and not is_compiled:  # the next export tries again
        return files
    for older in path.parent.glob("runtime-*.tar"):
        with suppress(OSError):
            older.unlink()
    keep_in_cache(path, gzip.compress(_tarred(files), 0))  # for its checksum
    return files


def archive(files: Files) -> bytes:
    """A compressed tar file, which resources/web/python.js reads. Equal files give equal bytes."""
    return gzip.compress(_tarred(files), mtime=0)


def _built(own: Files, node: str | None) -> tuple[Files, bool]:
    """With whether the Python could be compiled."""
    pyodide = {name.removeprefix("package/"): content for name, content in _untarred(fetched(PYODIDE)).items()}
    python = _unzipped(pyodide["python_stdlib.zip"], _LIBRARY) | own
    for wheel in WHEELS:
        python |= _unzipped(fetched(wheel), _PACKAGES)
    python[f"{_PACKAGES}/numpy/_core/_add_newdocs.py"] = b""  # only docstrings, which take a tenth of a second
    with ZipFile(nothing := BytesIO(), "w"):
        pass
    lock = {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}}
    emptied = {"python_stdlib.zip": nothing.getvalue(), "pyodide-lock.json": json.dumps(lock).encode()}
    compiled = _compiled(node, pyodide | emptied, python) if node else {}
    python = {name: content for name, content in python.items() if f"{name}c" not in compiled} | compiled
    checkpoint()
    files = emptied | {
        "pyodide.js": re.sub(rb"//# sourceMappingURL=.*", b"", pyodide["pyodide.mjs"]),  # any server knows .js
        "pyodide.asm.js": pyodide["pyodide.asm.mjs"],
        "interpreter.bin": gzip.compress(pyodide["pyodide.asm.wasm"], 6, mtime=0),
        "library.bin": archive({name: each for name, each in python.items() if name.startswith(f"{_LIBRARY}/")}),
        "packages.bin": archive({name: each for name, each in python.items() if name.startswith(_PACKAGES)}),
    }
    return files, bool(compiled)


def _compiled(node: str, pyodide: Files, python: Files) -> Files:
    """Only the browser's own Python can compile for it, and only Node can run that here.

    With a Node that is too old there is nothing, and the page compiles as it starts.
    """
    scripts = {name: resource("web", name).read_bytes() for name in ("compile.js", "python.js")}
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = pyodide | scripts | {"package.json": b'{"type": "module"}', "python.tar": _tarred(python)}
        for file, content in files.items():
            (folder / file).write_bytes(content)
        try:
            run_program([node, "compile.js", name, "python.tar", "compiled.zip"], folder)
            return _unzipped((folder / "compiled.zip").read_bytes(), "")
        except (OSError, subprocess.SubprocessError):
            return {}


def _own_files() -> Files:
    package = Path(__file__).parents[2]
    sources = {path.relative_to(package).as_posix(): path for path in sorted(package.rglob("[!.]*.py"))}
    files = {
        f"{_PACKAGES}/kernel_explorer/{name}": path.read_bytes()
        for name, path in sources.items()
        if not name.startswith(_DESKTOP_ONLY)
    }
    files[f"{_PACKAGES}/kernel_explorer/__init__.py"] = b""  # it imports the Python API, which a page does not use
    for folder in ("datasets", "help"):
        files |= {
            f"{RESOURCES}/{folder}/{path.name}": path.read_bytes() for path in sorted(resource(folder).glob("[!.]*"))
        }
    return files


def _unzipped(content: bytes, folder: str) -> Files:
    with ZipFile(BytesIO(content)) as zipped:
        names = [name for name in zipped.namelist() if not name.endswith("/") and not _UNUSED.search(name)]
        return {f"{folder}/{name}".removeprefix("/"): zipped.read(name) for name in names}


def _tarred(files: Files) -> bytes:
    with tarfile.open(fileobj=(made := BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, BytesIO(content))
    return made.getvalue()


def _untarred(content: bytes) -> Files:
    with tarfile.open(fileobj=BytesIO(content)) as tar:
        return {entry.name: file.read() for entry in tar if (file := tar.extractfile(entry))}
