"""Grading a class of 150: python -m tests.benchmarks.bench_class

A new process grades the zip of a homework with three personal steps against a roster, and writes a file for Canvas.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.lessons.large_class import students, write_class

TARGET = 60  # seconds


def main(quick):
    with tempfile.TemporaryDirectory() as name:
        folder, met = Path(name), True
        os.environ["KERNEL_EXPLORER_HOME"] = name
        lesson, packed, roster = write_class(folder, "canvas", students())
        command = [sys.executable, "-m", "kernel_explorer", "grade", lesson, packed, "--roster", roster]
        for title, options in (("marks", []), ("marks and feedback pages", ["--feedback", folder / "pages"])):
            start = time.perf_counter()
            subprocess.run([*command, "--gradebook", "canvas", *options], check=True, capture_output=True)
            seconds = time.perf_counter() - start
            print(f"{title:26} {seconds:5.1f} s (target {TARGET})", flush=True)
            met = met and seconds < TARGET
        return met


if __name__ == "__main__":
    sys.exit(0 if main(False) else 1)
