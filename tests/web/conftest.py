import pytest

from tests.web.front_end import Tab


@pytest.fixture
def open_tab(tmp_path, monkeypatch):
    """open_tab(**start) -> a settled Tab, with a state folder of its own, as in a browser."""
    monkeypatch.setattr("kernel_explorer.engine.pipeline.IDLE", 0.001)
    monkeypatch.setattr("kernel_explorer.engine.pipeline.SIDE_SHARE", 100)
    monkeypatch.setattr("kernel_explorer.session.teaching.reader.REST", 0.001)
    tabs = []

    def open_tab(**start):
        monkeypatch.setenv("KERNEL_EXPLORER_HOME", str(tmp_path / f"tab-{len(tabs)}"))
        tabs.append(Tab(tmp_path, **start))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.visit.page.close()
