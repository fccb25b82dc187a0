import pytest

from tests.monkey import Monkey


@pytest.mark.sweep
def test_a_short_monkey_run_reaches_everything_and_settles_on_the_cold_fit(launch, tmp_path):
    monkey = Monkey(launch(), seed=0, folder=tmp_path)
    for _ in range(10):
        if monkey.unreached:
            monkey.run(100)
    assert not monkey.unreached
    assert monkey.seen["status optimal"] > 20
