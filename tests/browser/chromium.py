"""Exported folders in the system's Chromium, on a server that is as plain as a host may be."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from playwright.sync_api import expect, sync_playwright

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.drawing.theme import LIGHT
from kernel_explorer.views.registry import view_class

PATIENCE = 90_000  # milliseconds
expect.set_options(timeout=PATIENCE)


def export(folder, *arguments, home, **environment):
    command = [sys.executable, "-m", "kernel_explorer", "web", *map(str, arguments), "-o", str(folder)]
    environment = os.environ | {"KERNEL_EXPLORER_HOME": str(home)} | environment
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


class PlainHandler(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        """It knows only the oldest types."""
        return super().guess_type(path) if path.endswith((".html", ".js", ".css", ".svg")) else "text/plain"

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))


class Visitor:
    """One browser profile. `faults` collects errors on the console, and requests to any other site."""

    def __init__(self, browser, origin, **options):
        self.origin, self.faults = origin, []
        self.context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        self.context.set_default_timeout(PATIENCE)
        self.context.on("weberror", lambda error: self.faults.append(error.error))
        self.context.on("console", lambda message: self.faults.append(message.text))
        self.context.on("request", self._requested)
        self.page = self.context.new_page()
        self.frame = None  # within the page, if the app is in one

    def _requested(self, request):
        if not request.url.startswith((self.origin, "data:", "blob:")):
            self.faults.append(request.url)

    def open(self, path):
        self.page.goto(path if path.startswith("http") else f"{self.origin}/{path}")
        return self.live()

    def live(self):
        expect(self["loading"]).to_be_hidden()
        return self

    def __getitem__(self, name):
        return (self.frame or self.page).locator(f"#{name}")

    def python(self, code):
        """In the page's own Python."""
        return self.page.workers[-1].evaluate("code => pyodide.runPython(code)", code)

    def pixel(self, scene, x, y):
        """Where the canvas shows this place of the scene."""
        box = self["canvas"].bounding_box()
        view = view_class(scene.main_view, scene.view)()
        view.area(Rect(box["x"], box["y"], box["width"], box["height"]), LIGHT)
        return view.plot(scene).pixels(np.array([x, y], float)).tolist()

    def touch(self, *paths):
        """Real touch events: each finger follows a path of equally many places."""
        session = self.context.new_cdp_session(self.page)
        for i, places in enumerate(zip(*paths, strict=True)):
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": points}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def download(self, act, folder):
        with self.page.expect_download() as coming:
            act()
        path = folder / coming.value.suggested_filename
        coming.value.save_as(path)
        return path

    def choose(self, menu, command):
        self[f"menu-bar-{menu}"].click()
        self[f"action-{command}"].click()
