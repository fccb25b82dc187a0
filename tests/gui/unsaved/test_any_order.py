"""Random orders of everything that moves work around. The model is only this: the set of what the user has made.

Each added point and each typed word is unique, so it can be looked for. The test goes by what the window shows and by
the bytes on disk, and knows nothing of how work is kept.
"""

import pytest

from tests.gui.unsaved.world import ACTIONS, SEEDS, World


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.sweep
def test_nothing_is_lost_and_no_file_changes_unasked(qapp, seed, tmp_path, home, monkeypatch):
    monkeypatch.setattr("kernel_explorer.session.unsaved.keeper.PAUSE", 0.0)
    monkeypatch.setattr("kernel_explorer.session.unsaved.keeper.LONGEST", 0.05)
    monkeypatch.setattr("kernel_explorer.session.teaching.reader.REST", 0.002)
    monkeypatch.setattr("kernel_explorer.engine.pipeline.IDLE", 0.01)
    world = World(seed, tmp_path / "documents", home, monkeypatch)
    try:
        for _ in range(ACTIONS):
            world.step()
        world.kill(None)
    except AssertionError as error:
        error.add_note(", ".join(world.log))
        raise
    finally:
        world.timer.stop()
        for app in world.windows:
            app.close()
