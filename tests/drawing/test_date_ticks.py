import numpy as np
import pytest

from kernel_explorer.drawing.date_ticks import date_ticks


def test_each_tick_is_where_its_label_says_at_every_zoom():
    rng = np.random.default_rng(0)
    for low, span in zip(rng.uniform(-2e5, 2e5, 600).tolist(), (10 ** rng.uniform(-6, 5.5, 600)).tolist(), strict=True):
        found = date_ticks(low, low + span, 900)
        assert 4 <= len(found) <= 16
        for value, label in found:
            meant = (np.datetime64(label, "ms") - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
            assert value == pytest.approx(meant, abs=1e-10) and low - 1e-10 <= value <= low + span + 1e-10


def test_beyond_the_calendar_there_are_only_years():
    for edge in (-1e100, -719162.0, 2932897.0, 1e9, 1e100):
        for span in (1e-6, 1.0, 400.0, 1e5, 1e30, 1e110):
            for value, label in date_ticks(edge - span, edge + span, 900):
                if not -719162 <= value < 2932897:
                    assert float(label.replace("−", "-")) == pytest.approx(1970 + value / 365.2425, abs=0.01, rel=1e-9)
