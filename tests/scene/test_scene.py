import pytest

from kernel_explorer.scene import choices

MOONS = choices.opening_scene()


def test_a_scene_cannot_be_changed_through_its_arrays():
    with pytest.raises(ValueError, match="read-only"):
        MOONS.data.items[0, 0] = 1
