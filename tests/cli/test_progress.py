"""The commands on a real pseudo-terminal, which is their standard error and gives them Ctrl+C."""

import json
import os
import re
import select
import struct
import subprocess
import sys

import numpy as np
import pytest

from kernel_explorer.cli.main import main
from kernel_explorer.lessons.catalogue import shipped_path

termios = pytest.importorskip("termios")
fcntl = pytest.importorskip("fcntl")

SCRIPT = """
import fcntl, signal, sys, termios, time
from kernel_explorer.cli import fit, main, progress
fcntl.ioctl(2, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
progress.DELAY, progress._TICK, fit.SLICE = {delay}, 0.002, 0
begin = progress.ProgressLine.begin

def drawn(line, stage):  # however busy the machine is, no stage or share goes unseen
    while not ((bar := line._bar) is not None and (bar.desc, bar.n) == (stage.title, stage.done)):
        time.sleep(0.002)

def begin_and_wait(line, *arguments, **options):
    stage = begin(line, *arguments, **options)
    stage.reach = lambda done: (setattr(stage, "done", round(done * 64) / 64), drawn(line, stage))
    drawn(line, stage)
    return stage

if not progress.DELAY:
    progress.ProgressLine.begin = begin_and_wait
sys.exit(main.main())
"""


def on_terminal(*arguments, delay=0, interrupt_at=None, share_stdout=False, size=(24, 100)):
    """The exit status, standard output, and all that the terminal was sent."""
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
    command = [sys.executable, "-c", SCRIPT.format(delay=delay), *map(str, arguments)]
    stdout, sent = theirs if share_stdout else subprocess.PIPE, b""
    with subprocess.Popen(command, stdin=theirs, stdout=stdout, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        try:
            while select.select([ours], [], [], 120)[0] and (more := read(ours)):
                sent += more
                if interrupt_at and interrupt_at.encode() in sent:
                    os.write(ours, b"\x03")
                    interrupt_at = None
            out = process.communicate(timeout=10)[0] or b""
        finally:
            process.kill()
            os.close(ours)
    return process.returncode, out.decode(), sent.decode()


def read(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:  # the other end is closed
        return b""


def screen(sent):
    """The lines that are left, after each carriage return has let later text overwrite earlier."""
    lines = []
    for line in sent.replace("\x1b[0m", "").split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return "\n".join(lines).strip()


def test_a_quick_command_shows_nothing():
    status, out, sent = on_terminal("fit", "moons", delay=100)
    assert (status, sent) == (0, "") and "optimal" in out


@pytest.mark.parametrize("size", [(24, 100), (0, 0)])
def test_a_fit_tells_how_far_it_is_and_ends_as_it_does_in_a_pipe(capsys, size):
    arguments = "fit", "moons", "--n", "2000", "--noise", "0.4", "--gamma", "100", "--C", "100", "--json"
    status, out, sent = on_terminal(*arguments, size=size)
    assert re.search(r"Fitting 2,000 points: \d\d:\d\d, so far [\d,]+ support vector", sent)
    assert (status, screen(sent)) == (0, "")
    assert main(arguments) == 0
    assert capsys.readouterr() == (out, "")


def test_reading_fitting_and_drawing_are_shown_in_turn(tmp_path):
    points = np.random.default_rng(0).normal(size=(20_000, 2))
    rows = [f"{u},{v},{'ab'[u > 0]}" for u, v in points.tolist()]
    (tmp_path / "large.csv").write_text("\n".join(["u,v,class", *rows]))
    status, out, sent = on_terminal("render", tmp_path / "large.csv", "-o", tmp_path / "out.png")
    assert re.search(r"Reading large.csv: +[1-9]\d%.*Fitting 20,000 points.*Drawing out.png", sent)
    assert (status, screen(sent)) == (0, "") and "optimal" in out


def test_tuning_counts_its_cells():
    status, out, sent = on_terminal("tune", "moons", "--cells", "4")
    assert re.search(r"Cross-validating: .* [1-9]\d?/16 cells", sent)
    assert (status, screen(sent)) == (0, "") and "Best 5-fold" in out


def test_the_lessons_lines_do_not_break_into_the_bar(tmp_path):
    document, path = (
        json.loads(shipped_path("margins").read_text(encoding="utf-8")),
        tmp_path / shipped_path("margins").name,
    )
    del document["steps"][3:], document["steps"][0]
    path.write_text(json.dumps(document))
    status, _, sent = on_terminal("lessons", path, "--check", "--export", tmp_path, share_stdout=True)
    assert re.search(r"Checking margins: .* steps", sent) and re.search(r"Drawing margins: .* steps", sent)
    assert status == 0
    assert re.fullmatch(r"margins: [^\n|]* all sound\n[^\n|]* figures and handout.html", screen(sent))


def test_a_refusal_has_its_line_to_itself(tmp_path):
    (tmp_path / "large.csv").write_text("u,class\n" + "1.5,a\n2.5,b\n" * 20_000)
    status, _, sent = on_terminal("fit", tmp_path / "large.csv", "--target", "absent")
    assert status == 2 and "Reading" in sent
    assert re.fullmatch(r"kernel-explorer: [^\n]*absent[^\n|]*", screen(sent))


@pytest.mark.parametrize(("command", "stage"), [("fit", "Fitting 2,000 points: 00:01"), ("tune", "cells [00:01")])
def test_ctrl_c_ends_the_command_and_clears_the_line(tmp_path, command, stage):
    letters = np.random.default_rng(0).choice(list("abcdefg "), (2_000, 300))
    rows = [f"{''.join(text)},{'ab'[i % 2]}" for i, text in enumerate(letters)]
    (tmp_path / "long.csv").write_text("\n".join(["text,class", *rows]))
    status, out, sent = on_terminal(command, tmp_path / "long.csv", "--kernel", "subsequence", interrupt_at=stage)
    assert (status, out, screen(sent)) == (130, "", "")
