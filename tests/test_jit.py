"""Most tests need a process that has not loaded numba yet. A cache that lacks one loop stands for an empty one."""

import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from kernel_explorer import jit
from kernel_explorer.cli.progress import ProgressLine
from kernel_explorer.jit import cache, compiler, declarations, processes, waiting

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
SMALL_LOOP = "analysis.marching._walk_compiled"
PROGRESS = "Kernel Explorer is compiling its fast solver: 90% 100%\n"


def python(*arguments):
    done = subprocess.run(
        [sys.executable, "-W", "error::ResourceWarning", *arguments], capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(), done.stderr.decode().replace("\r", "")


def run(script, says=""):
    output, errors = python("-c", PRELUDE + script)
    assert errors == says
    return output


@pytest.fixture
def lacking(tmp_path, monkeypatch):
    """The path of the one file that is missing from the cache of the processes that a test starts."""
    folder = shutil.copytree(cache.folder(), tmp_path / cache.folder().name)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (path,) = folder.glob(f"{SMALL_LOOP}-*")
    path.unlink()
    return path


@pytest.fixture
def busy_compiler(lacking):
    with FileLock(lacking.with_name("lock")):
        yield
        shutil.copy(cache.folder() / lacking.name, lacking)  # so that those who wait have nothing to do


def test_a_first_small_fit_does_without_numba_and_repeated_ones_load_what_they_need():
    run("""
first = fitted(100)
first.surface(range(256), range(256))
assert "numba" not in sys.modules
while not jit.ready():
    fitted(100)
assert abs(fitted(100).values - first.values).max() < 1e-12
assert 0 < sum(each.compiled is not None for each in jit.declarations.loops) < len(jit.declarations.loops) / 2
assert "filelock" not in sys.modules
jit.prepare_in_background()
jit._background.join()
assert all(each.compiled for each in jit.declarations.loops)
""")


def test_a_short_script_waits_for_nothing_and_leaves_a_full_cache(lacking):
    run("fitted(100); assert 'numba' not in sys.modules")
    deadline = time.perf_counter() + 250
    while not lacking.exists() and time.perf_counter() < deadline:
        time.sleep(0.05)
    assert lacking.exists()


def test_the_plain_route_serves_until_the_cache_is_full(lacking, busy_compiler):
    run(f"""
import shutil
jit.spend(10 * jit.PATIENCE)
assert fitted(2000).solver_routes == ("plain-blocks",) and "numba" not in sys.modules
jit.processes._children["offer"].wait()
assert len(jit.cache.missing()) == 1, "a second compiler has run"
shutil.copy({str(cache.folder() / lacking.name)!r}, {str(lacking)!r})
jit.spend(jit.PATIENCE)
assert fitted(2000).solver_routes == ("band",)
""")


def test_work_that_would_take_longer_than_compiling_waits_and_shows_progress(lacking):
    run("jit.expect(2 * jit.COMPILING); assert jit.ready() and 'numba' not in sys.modules", says=PROGRESS)
    assert lacking.exists()


@pytest.mark.parametrize("points", [6_000, 30_000])
def test_json_is_the_same_whatever_the_cache_holds(lacking, monkeypatch, points):
    command = "-m", "kernel_explorer", "fit", "moons", "--n", str(points), "--json"
    with_empty = python(*command)
    monkeypatch.undo()
    assert with_empty == python(*command)


def test_waiting_can_be_cancelled_and_exits_cleanly(busy_compiler):
    run("""
import time
def cancel():
    raise cancellation.Cancelled
jit.prepare_in_background()
while jit.progress() is None:
    time.sleep(0.01)
fitted(100)
try:
    with cancellation.interruptible(cancellation.Interrupter(checkpoint=cancel)):
        jit.expect(2 * jit.COMPILING)
except cancellation.Cancelled:
    assert jit.preparing() and 0.9 < jit.progress() < 1
else:
    raise AssertionError
""")


@pytest.mark.parametrize(
    ("obstacle", "saved"),
    [
        ("sys.executable = ''", True),
        ("jit.processes.start = lambda job: None; jit.cache.write = lambda *_: False", False),
    ],
    ids=["no other process", "unwritable"],
)
def test_the_program_compiles_for_itself_if_it_must(lacking, obstacle, saved):
    run(f"{obstacle}; jit.spend(2 * jit.COMPILING); assert fitted(2000).solver_routes == ('band',)", says=PROGRESS)
    assert lacking.exists() == saved


def test_an_unwritable_place_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(cache, "_roots", lambda: [tmp_path / "file", tmp_path])
    assert cache._find_folder.__wrapped__().parent == tmp_path
    monkeypatch.setattr(cache, "_roots", lambda: [tmp_path / "file"])
    monkeypatch.setattr(cache, "folder", cache._find_folder.__wrapped__)
    assert cache.folder() is None and processes.start("offer") is None and cache.missing() == declarations.own_loops()
    assert not cache.write(declarations.loops[0], b"")


def test_a_damaged_cache_repairs_itself(lacking):
    content = (cache.folder() / lacking.name).read_bytes()
    lacking.write_bytes(content[: len(content) // 2])
    run("jit.prepare()", says=PROGRESS)
    assert len(lacking.read_bytes()) > 0.9 * len(content)


def test_a_loop_for_another_processor_or_numba_is_not_loaded(tmp_path, monkeypatch):
    loop = declarations.loops[0]
    version, instructions, parts = pickle.loads(cache.read(loop))
    monkeypatch.setattr(cache, "given_folder", tmp_path)
    for content in (version, instructions | {"+yet-to-be-invented"}, parts), ("0.1", instructions, parts):
        assert cache.write(loop, pickle.dumps(content)) and not compiler.load(loop)


def test_the_command_line_shows_the_wait_in_place_of_its_stage(capsys):
    with ProgressLine() as line:
        stage = line.begin("Fitting")
        with waiting.waiting():
            waiting.report()
            assert (line._current().title, line._current().done) == ("Compiling the fast solver", 1)
        assert line._current() is stage
    assert capsys.readouterr().err == ""


SOURCE = """
from typing import NamedTuple
FACTOR = 2.0
class Pair(NamedTuple):
    first: int
    second: int
def scaled(x):
    return FACTOR * x
def entry(x):
    return scaled(x) + Pair(1, 2).first
"""


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("FACTOR = 2.0", "FACTOR = 3.0", False),
        ("FACTOR * x", "FACTOR + x", False),
        ("first: int\n    second: int", "second: int\n    first: int", False),
        ("def entry", "# A comment.\ndef unused(): pass\ndef entry", True),
    ],
)
def test_a_fingerprint_follows_all_that_is_compiled_into_a_loop(old, new, same):
    def fingerprint(source):
        exec(source, names := {"__name__": "example"})
        return declarations.fingerprint(jit.Loop(names["entry"], "(f8,)"))

    assert (fingerprint(SOURCE) == fingerprint(SOURCE.replace(old, new))) == same


def test_a_loop_is_never_interpreted(without_loops):
    with without_loops(), pytest.raises(RuntimeError, match="before it was compiled"):
        declarations.loops[0]()


def test_every_loop_in_the_source_is_found_and_cached():
    declared = sum(path.read_text("utf-8").count("@jit.loop(") for path in Path(jit.__file__).parents[1].rglob("*.py"))
    assert run("print(len(jit.declarations.own_loops()), jit.cache.missing())").strip() == f"{declared} []"
