import numpy as np
import pytest

from kernel_explorer.drawing.theme import DARK, LIGHT
from kernel_explorer.views.common.panels import NEUTRAL, signed_table


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_signed_colours_leave_the_colour_of_zero_without_a_jump_on_either_side(theme):
    table = signed_table(theme)
    steps = np.abs(np.diff(table, axis=0)).max(axis=1)
    assert steps[NEUTRAL - 1] == pytest.approx(steps[NEUTRAL - 2])
    assert steps[NEUTRAL] <= steps[NEUTRAL + 1 :].max()
