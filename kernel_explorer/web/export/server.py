"""Serving a folder to this computer alone, to try it."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

_THIS_COMPUTER = "127.0.0.1"
_USUAL_PORT = 8731  # a browser keeps progress by the address, so that stays the same where it can


class _Handler(SimpleHTTPRequestHandler):
    extensions_map: ClassVar = {".js": "text/javascript"}  # Windows's registry may say otherwise

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()


class LocalServer(ThreadingHTTPServer):
    allow_reuse_port = False

    @property
    def address(self) -> str:
        return f"http://{_THIS_COMPUTER}:{self.server_port}/"


def local_server(folder: Path, port: int | None = None) -> LocalServer:
    """By default on the usual port, or on any free one if that is taken. Raises OSError."""
    handler = partial(_Handler, directory=folder)
    if port is None:
        with suppress(OSError):
            return LocalServer((_THIS_COMPUTER, _USUAL_PORT), handler)
    return LocalServer((_THIS_COMPUTER, port or 0), handler)
