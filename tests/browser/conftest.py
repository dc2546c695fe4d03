"""Chromium, and the built book that it looks at: STOCKNET_BOOK, or else _build."""

import os
import re
from pathlib import Path

import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.render.pdf import find_chromium

SITE = (
    Path(os.environ.get("STOCKNET_BOOK", Path(__file__).parents[2] / "_build")).resolve() / "html"
)
VIEWS = {
    "light": {"color_scheme": "light", "viewport": {"width": 1280, "height": 800}},
    "dark": {"color_scheme": "dark", "viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 720}, "has_touch": True},
}


def pytest_generate_tests(metafunc):
    """A test that takes `page_name`, `deck_name` or `view` runs once for each."""
    names = sorted(path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html"))
    decks = [name for name in names if name.endswith(".slides.html")]
    pages = [n for n in names if n not in decks and n != "index.html" and not n.startswith("_")]
    for argument, values in (("page_name", pages), ("deck_name", decks), ("view", list(VIEWS))):
        if argument in metafunc.fixturenames:
            metafunc.parametrize(argument, values or ["no book"])


@pytest.fixture(scope="session")
def site():
    """The folder of the built site."""
    if not (SITE / "index.html").exists():
        pytest.skip("no built book: run `make book`, or name one in STOCKNET_BOOK")
    return SITE


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_chromium()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="package")
def browser(chromium):
    """It ends with this folder's tests, since a thread can hold only one Playwright at a time."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """`visit(path, view="light")` opens a file and returns the Playwright page.

    The page's `faults` lists console errors, failed loads and requests to any host (which are
    blocked). The test fails if one is left at its end.
    """
    tabs = []

    def open_page(path, view="light"):
        tab = browser.new_page(offline=True, **VIEWS[view])
        tab.faults = faults = []

        def block(route):
            faults.append(f"outside request: {route.request.url}")
            route.abort()

        def note_failure(request):
            # Leaving a page cancels its icon's load; a missing file fails with another code.
            if request.failure != "net::ERR_ABORTED":
                faults.append(f"failed: {request.url}")

        tab.route(re.compile("^https?:"), block)
        tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("requestfailed", note_failure)
        tabs.append(tab)
        tab.goto(Path(path).as_uri())
        tab.evaluate("document.fonts.ready.then(() => {})")
        return tab

    yield open_page
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.close()
    assert not faults


@pytest.fixture
def show(visit, tmp_path):
    """`show(explorer, view="light")` opens the explorer's own page."""
    return lambda explorer, view="light": visit(explorer.save(tmp_path / "page.html"), view)
