"""The runtime that a folder carries. Each file is pinned by its hash, fetched once, and then kept in the cache."""

import hashlib
import html
import os
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import urlopen

import truststore

from kernel_explorer.cancellation import checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.locations import cache_folder

PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # of this Pyodide
_TIMEOUT, _CLIENT_TIMEOUT = 20, 300  # seconds


class Download(NamedTuple):
    name: str
    version: str
    file: str
    sha256: str


def _wheel(name: str, version: str, sha256: str, tags: str = "py3-none-any") -> Download:
    return Download(name, version, f"{name.replace('-', '_')}-{version}-{tags}.whl", sha256)


PYODIDE = Download(
    "pyodide", "314.0.8", "pyodide-314.0.8.tgz", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
WHEELS = (
    _wheel(
        "numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc", f"cp314-cp314-{PLATFORM}"
    ),
    _wheel("latex2mathml", "3.81.1", "c337668441b71c819b6733905a8058ba9a9d767bae11a0c5fdacb3aff31361bd"),
    _wheel("markdown-it-py", "4.4.0", "54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad"),
    _wheel("mdurl", "0.1.2", "84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8"),
    _wheel("platformdirs", "4.16.0", "b1e850499b77dd0c1d949a34c72f54efa964c59e66eb94bcc9ea05ceeb33dc18"),
    _wheel("ziafont", "0.11", "b62132be3da9667a80d048ab5498f107e49761722b69965788c2c747a38e7373"),
    _wheel("ziamath", "0.13", "67a9b9714101fc90c2d6d0328e578f3ac311fb007644f2bbb9314ba2bc1c1459"),
)


def fetched(download: Download) -> bytes:
    """From the cache, or else from its registry, or else through pip or npm, which know a site's own mirror."""
    path = cache_folder() / "web" / download.file
    with suppress(OSError):
        if _is_genuine(content := path.read_bytes(), download):
            return content
    causes = []
    for fetch in (_from_registry, _through_client):
        try:
            content = fetch(download)
        except (OSError, ValueError, HTTPException, subprocess.SubprocessError) as error:
            causes.append(str(getattr(error, "reason", error)))
            continue
        if _is_genuine(content, download):
            keep_in_cache(path, content)
            return content
        causes.append("what came is not the file that was expected")
    raise InputError(
        f"Cannot fetch {download.file}, which the first export needs: {causes[0]}. "
        f"Connect to the internet, or put that file in {path.parent}."
    )


def keep_in_cache(path: Path, content: bytes) -> None:
    """A cache that cannot be written costs only time."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)


def _is_genuine(content: bytes, download: Download) -> bool:
    return hashlib.sha256(content).hexdigest() == download.sha256


def _from_registry(download: Download) -> bytes:
    if download is PYODIDE:
        registry = os.environ.get("NPM_CONFIG_REGISTRY") or "https://registry.npmjs.org"
        return _read(f"{registry.rstrip('/')}/{download.name}/-/{download.file}")
    index = os.environ.get("PIP_INDEX_URL") or "https://pypi.org/simple"
    page = f"{index.rstrip('/')}/{download.name}/"
    link = re.search(rf'href="([^"#]*{re.escape(download.file)})["#]', _read(page).decode())
    if link is None:
        raise FileNotFoundError("the package index does not list it")
    return _read(urljoin(page, html.unescape(link[1])))


def _read(address: str) -> bytes:
    """It trusts the system's certificates, which Python on a Mac does not see by itself."""
    content = bytearray()
    with urlopen(address, timeout=_TIMEOUT, context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)) as response:
        while chunk := response.read(65536):
            checkpoint()
            content += chunk
    return bytes(content)


def _through_client(download: Download) -> bytes:
    if download is PYODIDE and (npm := shutil.which("npm")):
        command = [npm, "pack", "--fetch-retries=0", f"{download.name}@{download.version}"]
    elif download is not PYODIDE and find_spec("pip"):
        command = [sys.executable, "-m", "pip", "download", "--retries=0", "--no-deps", "--only-binary=:all:"]
        command += [f"--platform={PLATFORM}", f"--python-version={PYTHON}", f"{download.name}=={download.version}"]
    else:
        raise FileNotFoundError("there is no package client")
    with TemporaryDirectory() as folder:
        run_program(command, Path(folder))
        return Path(folder, download.file).read_bytes()


def run_program(command: list[str], folder: Path) -> None:
    """Silently, and so that it can be cancelled. Raises OSError or SubprocessError."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            for _ in range(10 * _CLIENT_TIMEOUT):
                checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    if process.wait(0.1) == 0:
                        return
                    break
            raise subprocess.SubprocessError(f"{Path(command[0]).name} failed")
        finally:
            process.kill()
