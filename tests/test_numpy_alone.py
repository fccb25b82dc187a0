"""Where NumPy is the only library, every model fits with every kernel, and every view computes its figure.

The checks run in a process of their own, to which the other libraries are unknown.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.kernels import KERNELS, MAPS
from kernel_explorer.models import MODELS
from kernel_explorer.views.registry import PAGES, VIEWS
from tests import numpy_alone

SCRIPT = """
import json, sys
sys.modules.update(dict.fromkeys(["scipy", "numba", "threadpoolctl", "PySide6", "sklearn"]))
from tests import numpy_alone
print(json.dumps(numpy_alone.{}()))
"""


def with_numpy_alone(function):
    command = [sys.executable, "-c", SCRIPT.format(function.__name__)]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_every_model_fits_with_every_kernel_as_it_does_with_the_compiled_loops():
    found, scenes = with_numpy_alone(numpy_alone.fits), numpy_alone.scenes_to_fit()
    assert {name.split()[0] for name in found} == set(MODELS)
    assert {name.split()[1] for name in found} >= {*KERNELS, *MAPS}
    for name, (status, values) in found.items():
        expected = fit_scene(scenes[name]).fit
        assert status == expected.status, name
        if status == "optimal" and expected.valid_kernel:  # otherwise there may be several local optima
            assert values == pytest.approx(expected.values.ravel().tolist(), rel=1e-6, abs=1e-6), name


@pytest.mark.sweep
def test_every_view_computes_wherever_it_does_with_the_compiled_loops():
    found = with_numpy_alone(numpy_alone.views_with_figures)
    assert found == numpy_alone.views_with_figures()
    assert {name for names in found.values() for name in names} == {*VIEWS, *map("/".join, PAGES)}
