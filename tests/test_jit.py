"""Each test needs a process that has not loaded numba yet."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kernel_explorer import jit

PRELUDE = """
import sys
from kernel_explorer import jit, cancellation
from kernel_explorer.datasets.generators import moons
from kernel_explorer.kernels import RBF
from kernel_explorer.models import SVC, fit

def fitted(n):
    data = moons(n, 0.2, 0)
    result = fit(data.items, data.targets, RBF(), SVC(), classes=[0, 1])
    assert result.status == "optimal"
    return result
"""


def run(script, **environment):
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment}, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_first_small_fit_does_without_numba_and_repeated_ones_load_it():
    jit.prepare()
    run("""
first = fitted(100)
first.surface(range(256), range(256))
assert "numba" not in sys.modules
for _ in range(15):
    last = fitted(100)
assert jit.ready() and abs(last.values - first.values).max() < 1e-12
""")


def test_a_large_fit_prints_the_same_on_every_run():
    jit.prepare()
    assert run("print(fitted(600).values.tolist())") == run("print(fitted(600).values.tolist())")


def test_waiting_for_the_compiler_can_be_cancelled_and_exits_cleanly(tmp_path):
    run(
        """
def cancel():
    if "numba.core.event" in sys.modules:
        raise cancellation.Cancelled
jit.prepare_in_background()
fitted(100)
try:
    with cancellation.interruptible(cancellation.Interrupter(checkpoint=cancel)):
        fitted(2000)
except cancellation.Cancelled:
    assert jit.preparing()
else:
    raise AssertionError
""",
        NUMBA_CACHE_DIR=str(tmp_path),
    )


def test_a_loop_whose_cache_has_nowhere_to_go_still_compiles():
    jit.prepare()
    run("""
@jit.loop("f8")
def double(x):  # typed at the prompt, so it has no file beside which to cache
    return 2 * x
jit.prepare()
assert double(2.0) == 4.0 and double.compiled.signatures
""")


def test_a_loop_is_never_interpreted(without_loops):
    declared_too_late = jit.Loop(abs, "(f8,)")
    with pytest.raises(RuntimeError, match="abs was called before it was compiled"):
        declared_too_late(-1.0)
    with without_loops(), pytest.raises(RuntimeError, match="before it was compiled"):
        jit._loops[0]()


def test_loading_finds_every_loop_in_the_source():
    declared = sum(path.read_text("utf-8").count("@jit.loop(") for path in Path(jit.__file__).parent.rglob("*.py"))
    assert int(run("jit.prepare(); print(len(jit._loops))")) == declared


DAMAGES = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"not a cache" * 50,
}
COUNT_HITS = """
jit._HOMES, jit._loops[:] = (), []
jit._compile_elsewhere = lambda: None  # another process would compile every loop, and not this one
from doubling import double
{start}
assert jit.ready() and double(2.0) == 4.0
print(sum(double.compiled.stats.cache_hits.values()))
"""


@pytest.mark.parametrize(
    ("suffix", "start"), [("nbi", "jit.prepare()"), ("nbc", "jit.prepare()"), ("nb?", "jit.spend(1e9)")]
)
def test_a_damaged_cache_repairs_itself(tmp_path, suffix, start):
    source = "from kernel_explorer import jit\n@jit.loop('f8')\ndef double(x): return 2 * x"
    (tmp_path / "doubling.py").write_text(source)

    def cache_hits():
        return int(run(COUNT_HITS.format(start=start), PYTHONPATH=str(tmp_path), NUMBA_CACHE_DIR=str(tmp_path)))

    assert cache_hits() == 0
    for name, damage in DAMAGES.items():
        for path in tmp_path.rglob(f"*.{suffix}"):
            path.write_bytes(damage(path.read_bytes()))
        assert (cache_hits(), cache_hits()) == (0, 1), name
