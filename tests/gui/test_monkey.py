from tests.monkey import Monkey


def test_a_short_monkey_run_settles_on_the_cold_fit(launch, tmp_path):
    monkey = Monkey(launch(), seed=0, folder=tmp_path)
    monkey.run(300)
    assert monkey.seen["status optimal"] > 5
    assert len(monkey.seen) > 100
