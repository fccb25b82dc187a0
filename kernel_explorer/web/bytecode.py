"""Compiling the modules that a visit begins with. resources/web/compile.js runs this in the browser's own Python."""

import importlib
import py_compile
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

_FIRST_WANTED = (
    "kernel_explorer.web.visit",
    "kernel_explorer.web.parts.lesson",
    "kernel_explorer.web.parts.guides",
    "kernel_explorer.web.parts.tables",
    "kernel_explorer.web.parts.handing_in",
    "kernel_explorer.session.teaching.slide",
    "numpy.random",
    "numpy.fft",
    "numpy.ma",
    "markdown_it",
    "ziamath",
)


def compiled_modules() -> bytes:
    """A zip of .pyc files, each named after the source whose place it takes."""
    for name in _FIRST_WANTED:
        importlib.import_module(name)
    files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    made, scratch = BytesIO(), Path("/tmp/module.pyc")
    with ZipFile(made, "w") as archive:
        for source in sorted(file for file in files if file.endswith(".py") and Path(file).exists()):
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(source, str(scratch), doraise=True, invalidation_mode=unchecked)
            archive.writestr(source.removeprefix("/") + "c", scratch.read_bytes())
    return made.getvalue()
