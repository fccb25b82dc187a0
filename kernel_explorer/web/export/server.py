"""Serving a folder to this computer alone, to try it."""

import os
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_THIS_COMPUTER = "127.0.0.1"
_USUAL_PORT = 8731  # a browser keeps progress by the address, so that stays the same where it can


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        """Windows's registry may give scripts a type that browsers refuse."""
        return "text/javascript" if str(path).endswith(".js") else super().guess_type(path)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()


class LocalServer(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would take a port that is in use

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
