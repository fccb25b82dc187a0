"""A stand-in for the page's JavaScript, which keeps what Python sends and answers as a browser would."""

import json
import time
from base64 import b64encode

from kernel_explorer.web.visit import SETTINGS, Visit

SIZES = {"": [1280, 720, 1], "canvas": [900, 620, 1], "inspector": [420, 560, 1]}


class Tab:
    def __init__(self, site, address="", files=None, stopped=False, lesson=""):
        (site / SETTINGS).write_text(json.dumps({"version": "1", "lesson": lesson}))
        start = {"address": address, "dark": False, "touch": False, "files": files or {}, "stopped": stopped}
        self.visit = Visit(str(site), json.dumps(start))
        self.session = self.visit.page.session
        self.document, self.errors = self.session.document, []
        self.document.failed.connect(self.errors.append)
        self.regions, self.drawings, self.downloads, self.stored, self.address = {}, {}, {}, dict(files or {}), address
        self._sized = set()
        self.turn()
        self.settle()

    def turn(self, *events):
        text, buffers, _ = self.visit.turn(json.dumps(events))
        update = json.loads(text, parse_constant=self.errors.append)
        assert not self.errors, self.errors
        self.regions |= update["regions"]
        self.drawings |= update["drawings"]
        self.stored = {name: each for name, each in (self.stored | update["stored"]).items() if each is not None}
        for name, *values in update["requests"]:
            if name == "download":
                self.downloads[values[0]] = buffers[values[1]]
            elif name == "address":
                self.address = values[0]
        shown = {"", *self.elements} & set(SIZES)
        fresh, self._sized = shown - self._sized, shown
        if fresh:
            self.turn(*([name, "size", SIZES[name]] for name in sorted(fresh)))

    def send(self, target, kind, value=None):
        assert not target or kind in self.elements[target][1]["data-on"].split()
        self.turn([target, kind, value])
        return self.settle()

    def click(self, *targets):
        for target in targets:
            assert not self.elements[target][1].get("disabled")
            self.send(target, "click")
        return self

    def key(self, chord, target=""):
        key = {"name": chord.split("+")[-1], "chord": chord, "target": target, "repeated": False}
        return self.send("", "key", key | {"control": "Ctrl+" in chord, "shift": "Shift+" in chord})

    def upload(self, name, content):
        return self.send("", "file", [name, b64encode(content).decode()])

    def wait(self, condition):
        deadline = time.perf_counter() + 60
        self.turn()
        while not condition():
            assert time.perf_counter() < deadline, "the page never got there"
            time.sleep(min(0.01, self.visit.page.rest() or 0))
            self.turn()
        return self

    def settle(self):
        lessons = self.session.lessons
        return self.wait(lambda: self.document.settled and not (lessons.playing and lessons.player.reader.busy))

    @property
    def elements(self):
        """Those on the page that have an id, by that. No two may share one."""
        named = [(tree[1]["id"], tree) for tree in self._within(self.regions["page"]) if "id" in tree[1]]
        assert len(dict(named)) == len(named), sorted(name for name, _ in named)
        return dict(named)

    def text(self, name):
        trees = self._within(self.elements[name])
        return "".join(child for tree in trees for child in tree[2:] if isinstance(child, str))

    def value(self, name):
        return self.elements[name][1].get("value")

    def painted(self, name):
        """The calls of a drawing, with those of its layers. Every drawing that it names must have been sent."""
        calls = []
        for call in self.drawings[name]["calls"]:
            calls += self.painted(call[1]) if call[0] == "layer" else [call]
        return calls

    def _within(self, tree):
        yield tree
        region = tree[1].get("data-region")
        for child in [self.regions[region]] if region else tree[2:]:
            if not isinstance(child, str):
                yield from self._within(child)
