import pytest

from kernel_explorer.parameters import LogRange, Range
from kernel_explorer.session.controls.slider_scale import SliderScale

SCALES = [
    SliderScale(LogRange(0.01, 1000), whole=False),
    SliderScale(LogRange(10, 10_000), whole=True),
    SliderScale(Range(-2, 2), whole=False),
    SliderScale(Range(1, 10), whole=True),
]


@pytest.mark.parametrize("scale", SCALES)
def test_values_rise_from_end_to_end_and_showing_one_never_moves_the_handle_that_gave_it(scale):
    positions = range(scale.first, scale.last + 1)
    values = [scale.value_at(position) for position in positions]
    assert values == sorted(values) and (values[0], values[-1]) == (scale.span.low, scale.span.high)
    assert [scale.position_of(value, handle) for value, handle in zip(values, positions, strict=True)] == [*positions]
    assert [scale.value_at(scale.position_of(value, scale.first)) for value in values] == values
