"""The web export in Chromium: python -m tests.benchmarks.bench_web [--quick]. It needs what .ci/browser installs.

Times are taken inside the page. A drag moves the slider at each animation frame, and a picture counts once it is on the
canvas and has a new γ. A step's move lasts until each picture first shows its finished fit, and its text is read again.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from kernel_explorer.files.scene_file import scene_from_json
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.web.links import scene_fragment
from tests.browser.chromium import Visitor, chromium, export, served

MOST_BYTES, MOST_TO_LIVE, MOST_FOR_A_MOVE = 15e6, 4.0, 1.0
LEAST_PICTURES = {100: 30, 300: 15}

NOTE_WHEN_LIVE = """new MutationObserver(() => {
  if (document.getElementById("status")?.textContent.includes("optimal")) window.liveAt ??= performance.now();
}).observe(document, {subtree: true, childList: true, characterData: true})"""

DRAG = """async (seconds) => {
  const [slider, canvas] = ["slider-gamma", "canvas"].map((id) => document.getElementById(id));
  let pictures = 0;
  canvas.addEventListener("painted", () => pictures++);
  slider.dispatchEvent(new PointerEvent("pointerdown"));
  const start = performance.now();
  for (let frame = 0; performance.now() - start < 1000 * seconds; frame++) {
    slider.value = 240 + Math.abs((2 * frame) % 240 - 120);
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  slider.dispatchEvent(new PointerEvent("pointerup"));
  return pictures / seconds;
}"""

# It runs in the worker, between turns. The wait before a figure is refined is not part of a move.
WATCH = """
import gc, time
from itertools import groupby
from kernel_explorer.web.page import WebPage
page = next(each for each in gc.get_objects() if isinstance(each, WebPage))
document, reader = page.session.document, page.session.lessons.player.reader
moves, gammas, began, turn = [], [], None, page.turn
document.frame_arrived.connect(lambda place: gammas.append(document.frames[place].fitted.scene.kernel))

def note_reading(page, state, reading, receive=reader._receive):
    global read
    read = state.scene.problem
    receive(page, state, reading)

reader._receive, read = note_reading, None

def is_drawn(place):
    slot, frame = document.pipeline._slots[place], document.frames.get(place)
    request = frame and frame.request
    return not slot.viewport or (request and slot.key == (request.source, request.source.depends_on(request)))

def timed_turn(events, more):
    global began
    if any(kind == "input" for _, kind, _ in events):
        began = time.perf_counter()
    update = turn(events, more)
    current = document.current and not document.current.fit.interrupted
    if began and current and all(map(is_drawn, ("main", "side"))) and read == document.scene.problem:
        moves.append(time.perf_counter() - began)
        began = None
    return update

page.turn = timed_turn
"""


def seconds_to_live(browser, origin, path):
    visitor = Visitor(browser, origin)
    visitor.page.add_init_script(NOTE_WHEN_LIVE)
    visitor.page.wait_for_timeout(1000)
    visitor.open(path)
    seconds = visitor.page.wait_for_function("window.liveAt").json_value() / 1000
    visitor.context.close()
    return seconds


def pictures_a_second(visitor, n):
    scene = scene_from_json(
        {"source": {"name": "moons", "n": n}, "kernel": "rbf(gamma=1)", "model": {"name": "svc", "C": 10}}
    )
    visitor.page.evaluate("fragment => location.hash = fragment", scene_fragment(scene))
    visitor["status"].filter(has_text=f"of {n:,} wrong").wait_for()
    visitor.python("gammas.clear()")
    return min(visitor.page.evaluate(DRAG, 4), visitor.python("len(list(groupby(gammas)))") / 4)


def slowest_moves(visitor, name):
    """For each step, with its question answered: the slowest move of a slider by a tenth of its length, either way."""
    page = visitor.page
    page.evaluate("name => location.hash = `lesson=${name}`", name)
    for index, step in enumerate(read_lesson(shipped_path(name)).steps):
        visitor["lesson-title"].filter(has_text=step.title).wait_for()
        if step.question:
            visitor.python("page.session.lessons.player.commit(None)")
            visitor["lesson-title"].click()
            page.keyboard.press("Escape")  # for a turn
            visitor["answer-again"].wait_for()
        page.wait_for_timeout(500)
        visitor.python("moves.clear()")
        for slider in page.locator("input[type=range]:enabled").all():
            low, high, start = (int(slider.evaluate(f"slider => slider.{each}")) for each in ("min", "max", "value"))
            stride = max(1, (high - low) // 10)
            for position in {max(low, start - stride), min(high, start + stride)} - {start}:
                count = visitor.python("len(moves)")
                slider.fill(str(position))
                deadline = time.perf_counter() + 10
                while visitor.python("len(moves)") == count:
                    assert time.perf_counter() < deadline, f"{name} {index + 1}: {slider.get_attribute('id')}"
                    page.wait_for_timeout(20)
            slider.fill(str(start))
            page.wait_for_timeout(100)
        yield visitor.python("max(moves, default=0.0)"), f"{name} {index + 1}"
        visitor["lesson-next"].click()


def main(quick=False):
    """Prints the figures, and returns whether every target is met."""
    with tempfile.TemporaryDirectory() as name, served(name) as origin, chromium() as browser:
        folder = Path(name)
        export(folder / "site", home=folder)
        export(folder / "plain", home=folder, PATH=os.devnull, KERNEL_EXPLORER_CACHE=str(folder / "cache"))
        size = sum(path.stat().st_size for path in (folder / "site").rglob("*"))
        live, plain = (median(seconds_to_live(browser, origin, path) for _ in range(5)) for path in ("site/", "plain/"))
        print(f"{size / 1e6:.1f} MB; live in {live:.1f} s, or {plain:.1f} s if exported without Node", flush=True)
        met, visitor = size <= MOST_BYTES and live <= MOST_TO_LIVE, Visitor(browser, origin).open("site/")
        visitor.python(WATCH)
        for n in (100, 300, 1_000):
            print(f"{n:,} points: {(rate := pictures_a_second(visitor, n)):.0f} pictures a second", flush=True)
            met &= rate >= LEAST_PICTURES.get(n, 0)
        if not quick:
            moves = sorted((move for name in shipped_names() for move in slowest_moves(visitor, name)), reverse=True)
            print("slowest moves:", ", ".join(f"{step}, {seconds:.2f} s" for seconds, step in moves[:5]))
            met &= moves[0][0] <= MOST_FOR_A_MOVE
        assert not visitor.faults, visitor.faults
    return met


if __name__ == "__main__":
    sys.exit(0 if main("--quick" in sys.argv) else 1)
