"""The least front end that a session can have: an asyncio loop, and a painter that only notes what it is asked."""

import asyncio
import time
from contextlib import nullcontext

import numpy as np

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.session.controls.declarations import Group
from kernel_explorer.session.event_loop import AsyncioLoop
from kernel_explorer.session.host import Host
from kernel_explorer.session.session import Session
from kernel_explorer.views.controls import Control, ControlRow


class NotingPainter:
    exact = False

    def __init__(self):
        self.calls, self.texts = [], []

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append(name)

    def clipped(self, rect, opacity):
        return nullcontext()

    def turned(self, x, y, degrees):
        return nullcontext()

    def cached(self, name, rect, key, paint):
        paint(self)

    def text_width(self, text, font):
        return 0.55 * font.pixels * len(text)

    def shortened(self, text, font, room):
        return text

    def text(self, left, middle, text, font, colour):
        self.texts.append(text)


def shown_controls(declaration):
    """Those on show, by name."""
    if isinstance(declaration, Group | ControlRow) and declaration.shown:
        return {name: each for part in declaration.parts for name, each in shown_controls(part).items()}
    return {declaration.name: declaration} if isinstance(declaration, Control) and declaration.shown else {}


class FrontEnd:
    def __init__(self, scene=None, threads=False):
        self.loop = asyncio.new_event_loop()
        self.session = Session(scene or opening_scene(), Host(AsyncioLoop(self.loop), threads))
        self.document, self.canvas = self.session.document, self.session.canvas
        self.errors, self.messages = [], []
        self.document.failed.connect(self.errors.append)
        self.document.announced.connect(lambda text, complaint: self.messages.append(text))
        self.loop.set_exception_handler(lambda loop, context: self.errors.append(context))
        self.canvas.resize(900, 640)
        self.session.side.picture.resize(420, 560)
        self.session.start()
        self.settle()

    @property
    def scene(self):
        return self.document.scene

    def wait(self, condition):
        deadline = time.perf_counter() + 60
        while True:
            self.loop.run_until_complete(asyncio.sleep(0.001))
            assert not self.errors, self.errors
            if condition():
                return
            assert time.perf_counter() < deadline, "the session never got there"

    def settle(self):
        """Until the workers are idle. Then the canvas is painted, so that it knows where its points are."""
        lessons = self.session.lessons
        for _ in range(3):
            self.wait(lambda: self.document.settled and not (lessons.playing and lessons.player.reader.busy))
        self.paint()
        return self

    def paint(self, picture=None):
        painter = NotingPainter()
        (picture or self.canvas).paint(lambda: nullcontext(Ink(painter, self.document.theme)))
        return painter

    def pixel(self, x, y):
        return self.canvas.view.plot(self.scene).pixels(np.array([x, y], float))

    def click(self, x, y, button="left"):
        self.canvas.press(self.pixel(x, y), button)
        self.canvas.release(self.pixel(x, y), button)

    def drag(self, places):
        self.canvas.press(self.pixel(*places[0]))
        for place in places[1:]:
            self.canvas.move(self.pixel(*place))
        self.canvas.release(self.pixel(*places[-1]))

    def control(self, name, panel=None):
        return shown_controls((panel or self.session.sidebar).controls())[name]

    def close(self):
        self.session.close()
        self.loop.close()
