"""Every page and deck of a built book, opened from disk in light, in dark and at phone width."""

import functools
import socket
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from stocknet_utils.publishing.render.markup import read_page

pytestmark = pytest.mark.slow

STATIC = Path(__file__).parents[2] / "book" / "_static"
# KaTeX marks a formula that it cannot parse, and draws an unknown command in red.
FAILED_FORMULAS = """[...document.querySelectorAll('.math.tex')]
    .filter(e => !e.querySelector('.katex')
        || e.querySelector('.katex-error, [mathcolor="#cc0000"]'))
    .map(e => e.textContent)"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
STRETCHED = """[...document.querySelectorAll('.cell_output > a > img')]
    .filter(e => Math.abs(e.height - e.width * e.naturalHeight / e.naturalWidth) > 2)
    .map(e => e.alt)"""
BRIGHTNESS = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"


@functools.cache
def ids_in(path):
    return {element["id"] for element in read_page(path).select("[id]")}


def broken_links(path):
    broken = []
    for element in read_page(path).select("a[href], link[href], [src]"):
        address = element.get("href", element.get("src"))
        target = urlsplit(urljoin(path.as_uri(), address))
        if target.scheme == "file":
            file, fragment = Path(url2pathname(target.path)), unquote(target.fragment)
            if not file.is_file() or (fragment and fragment not in ids_in(file)):
                broken.append(address)
    return broken


def test_page(site, visit, page_name, view):
    tab = visit(site / page_name, view)
    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert tab.evaluate(FAILED_FORMULAS) == []
    assert tab.evaluate(SIDEWAYS) <= 0
    assert (tab.evaluate(BRIGHTNESS) < 100) == (view == "dark")
    assert tab.evaluate(STRETCHED) == []
    assert tab.locator("article img:not([alt]), article figure img[alt='']").count() == 0


def test_deck(site, visit, deck_name, view):
    tab = visit(site / deck_name, view)
    tab.wait_for_function("Reveal.isReady()")
    assert tab.evaluate(FAILED_FORMULAS) == []
    assert tab.evaluate(SIDEWAYS) <= 0
    assert (tab.evaluate(BRIGHTNESS) < 100) == (view == "dark")


def test_links_of_page(site, page_name):
    assert broken_links(site / page_name) == []


def test_links_of_deck(site, deck_name):
    assert broken_links(site / deck_name) == []


def test_the_menu_opens_on_a_phone(site, visit):
    tab = visit(site / "book/intro.html", "phone")
    chapter = tab.locator("nav.bd-links a[href*='notebooks/']").first
    assert not chapter.is_visible()
    tab.locator("button.primary-toggle:visible").first.click()
    chapter.click()
    tab.wait_for_url("**/notebooks/*")
    tab.wait_for_load_state()


def test_search_works_from_disk(site, visit):
    tab = visit(site / "search.html")
    tab.goto(f"{tab.url}?q=penalty")
    tab.locator("ul.search a[href*='.html']").first.wait_for()


@pytest.fixture
def own_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/logo.png"


def test_the_checks_catch_a_faulty_page(visit, tmp_path, own_address):
    page = tmp_path / "faulty.html"
    page.write_text(
        '<!DOCTYPE html><a href="gone.html">a</a><a href="#gone">b</a><hr style="width: 900px">'
        r'<span class="math tex">x</span><span class="math tex">\nonsense</span>'
        r'<span class="math tex">\frac{</span>'
        f'<img src="{own_address}">'
        f'<script src="{(STATIC / "katex/katex.min.js").as_uri()}"></script>'
        f'<script src="{(STATIC / "math.js").as_uri()}"></script><script>undefinedName</script>'
    )
    tab = visit(page, "phone")
    assert broken_links(page) == ["gone.html", "#gone"]
    assert len(tab.evaluate(FAILED_FORMULAS)) == 2
    assert tab.evaluate(SIDEWAYS) > 0
    assert f"outside request: {own_address}" in tab.faults
    assert any("undefinedName" in fault for fault in tab.faults)
    tab.faults.clear()
