import pytest

from tests.browser.chromium import Visitor, chromium, export, served
from tests.lessons.sample import HOMEWORK


@pytest.fixture(scope="session")
def web_space(tmp_path_factory):
    """A folder with the explorer and a lesson, both some way below its top, and its address."""
    folder, home = tmp_path_factory.mktemp("space"), tmp_path_factory.mktemp("home")
    export(folder / "~ada" / "explorer", home=home)
    export(folder / "~ada" / "week 1", HOMEWORK, home=home)
    with served(folder) as origin:
        yield folder, origin


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, web_space):
    """visit(**options) -> a Visitor. An error on the console, or a request to another site, fails the test."""
    visitors = []

    def visit(**options):
        visitors.append(Visitor(browser, web_space[1], **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
