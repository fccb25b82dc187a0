"""The examples in the docstrings of the models, the fit and the functions."""

import doctest
import inspect

import pytest

import kernel_explorer as ke
from kernel_explorer.models import MODELS

SHIPPED = [cls for cls in MODELS.values() if cls.__name__ in ke.__all__]
CURVES = [ke.validation_curve, ke.learning_curve, ke.bias_and_variance, ke.Generated]


@pytest.mark.parametrize(
    "public", [*SHIPPED, ke.Fit, *CURVES, ke.Explored, ke.fit, ke.explore, ke.widget], ids=lambda each: each.__name__
)
def test_the_example_runs(public, monkeypatch, qtbot):
    monkeypatch.setattr("kernel_explorer.gui.app.run_until_closed", lambda window: window.close())
    example = doctest.DocTestParser().get_doctest(public.__doc__, {"ke": ke}, public.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


@pytest.mark.parametrize("public", [*SHIPPED, *CURVES, ke.fit, ke.explore, ke.widget], ids=lambda each: each.__name__)
def test_every_parameter_is_described(public):
    described = {name for line in public.__doc__.splitlines() for name in line.partition(":")[0].strip().split(", ")}
    assert set(inspect.signature(public).parameters) <= described
