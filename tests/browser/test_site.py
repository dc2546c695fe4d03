"""Every page and deck of a built book, opened from disk in light, in dark and at phone width."""

import functools
import re
import socket
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from stocknet_utils.publishing.render.markup import read_page

from .conftest import VIEWS

pytestmark = pytest.mark.slow

STATIC = Path(__file__).parents[2] / "book" / "_static"
TUNING = "notebooks/09-embedding-tuning.html"
# KaTeX marks a formula that it cannot parse, and draws an unknown command in red.
FAILED_FORMULAS = """[...document.querySelectorAll('.math.tex')]
    .filter(e => !e.querySelector('.katex')
        || e.querySelector('.katex-error, [mathcolor="#cc0000"]'))
    .map(e => e.textContent)"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
STRETCHED = """[...document.querySelectorAll('article a.image-reference > img')]
    .filter(e => Math.abs(e.height - e.width * e.naturalHeight / e.naturalWidth) > 2)
    .map(e => e.alt)"""
CUT_CAPTIONS = """[...document.querySelectorAll('article caption')]
    .filter(e => e.getBoundingClientRect().right
        > e.closest('table').parentElement.getBoundingClientRect().right + 1)
    .map(e => e.textContent)"""
UNMARKED_SCROLLERS = """[...document.querySelectorAll('article :is(div, pre, .math)')]
    .filter(e => e.scrollWidth > e.clientWidth + 2 && getComputedStyle(e).overflowX == 'auto')
    .filter(e => !e.parentElement.matches('.scrolls.more-right'))"""
ON_SCREEN = "e => { const {top} = e.getBoundingClientRect(); return top > 40 && top < 250; }"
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


def in_each_view(tab):
    """Change a phone's page to each view in turn, which is far quicker than loading it anew."""
    for view in ("phone", "light", "dark"):
        tab.set_viewport_size(VIEWS[view]["viewport"])
        tab.emulate_media(color_scheme=VIEWS[view].get("color_scheme"))
        tab.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
        tab.wait_for_function(f"({BRIGHTNESS} < 100) == {str(view == 'dark').lower()}")
        assert tab.evaluate(FAILED_FORMULAS) == [], view
        assert tab.evaluate(SIDEWAYS) <= 0, view
        yield view


def test_page(site, visit, page_name):
    tab = visit(site / page_name, "phone")
    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert tab.locator("article img:not([alt]), article figure img[alt='']").count() == 0
    for view in in_each_view(tab):
        assert tab.evaluate(STRETCHED) == [], view
        assert tab.evaluate(CUT_CAPTIONS) == [], view
        tab.wait_for_function(f"!{UNMARKED_SCROLLERS}.length")


def test_deck(site, visit, deck_name):
    tab = visit(site / deck_name, "phone")
    tab.wait_for_function("Reveal.isReady()")
    assert len(list(in_each_view(tab))) == len(VIEWS)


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


def wait_until_at(tab, selector):
    """Scrolling is smooth, and pictures load on the way."""
    tab.wait_for_function(ON_SCREEN, arg=tab.locator(selector).element_handle(), timeout=10_000)


def test_the_contents_close_on_a_choice(site, visit):
    tab = visit(site / TUNING, "phone")
    tab.locator("button.secondary-toggle:visible").first.tap()
    tab.locator("dialog[open] a[href='#exercises']").tap()
    assert tab.locator("dialog[open]").count() == 0
    wait_until_at(tab, "#exercises")


def test_a_tap_enlarges_a_figure_about_the_finger_and_another_shrinks_it(site, visit):
    tab = visit(site / TUNING, "phone")
    address, picture = tab.url, tab.locator("figure.chapter-figure img").nth(1)
    picture.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
    small = picture.bounding_box()
    x, y = small["x"] + 0.7 * small["width"], small["y"] + 0.6 * small["height"]
    tab.touchscreen.tap(x, y)
    tab.locator(".enlarged.more-left.more-right").wait_for()
    large = picture.bounding_box()
    assert large["width"] > 2.5 * small["width"] and tab.evaluate(SIDEWAYS) <= 0
    under_finger = large["x"] + 0.7 * large["width"], large["y"] + 0.6 * large["height"]
    assert under_finger == pytest.approx((x, y), abs=4)
    tab.touchscreen.tap(x, y)
    tab.locator(".enlarged").wait_for(state="detached")
    assert picture.bounding_box() == pytest.approx(small, abs=4) and tab.url == address


def test_a_wide_table_says_so_and_scrolls_beneath_its_caption(site, visit):
    tab = visit(site / TUNING, "phone")
    frame = tab.locator(".scrolls.wide:has(caption)").first
    assert "Scroll" in frame.evaluate("e => getComputedStyle(e, '::after').content")
    caption = frame.locator("caption").bounding_box()
    frame.locator("> *").evaluate("e => e.scrollLeft = e.scrollWidth")
    tab.locator(".scrolls.more-left:not(.more-right):has(caption)").wait_for()
    assert frame.locator("caption").bounding_box() == pytest.approx(caption, abs=1)


def test_the_front_page_leads_to_the_explorer(site, visit):
    tab = visit(site / "book/intro.html", "phone")
    tab.get_by_text("Explore it").tap()
    wait_until_at(tab, "figure:target:has(.stocknet-explorer)")


def test_a_term_leads_to_the_glossary_and_on_to_its_explanation(site, visit):
    tab = visit(site / TUNING, "phone")
    tab.locator("a.glossary-term", has_text="V-measure").tap()
    tab.locator("dt:target + dd a").tap()
    wait_until_at(tab, "p:target:has(strong:text-is('V-measure'))")


def test_no_link_of_the_glossary_lands_at_the_top_of_a_chapter(site):
    links = read_page(site / "book/glossary.html").select("dd a[href*='notebooks/']")
    addresses = [urlsplit(link["href"]) for link in links]
    assert len(addresses) > 50 and all(address.fragment for address in addresses)
    for path in {address.path for address in addresses}:
        opening = (site / "book" / path).read_text("utf-8").partition("<h1>")[0]
        assert 'id="term-' not in opening, f"{path} never names a term; give its link a #section"


def search(visit, site, query):
    """The open page of results, and the addresses of the pages that have the whole query."""
    tab = visit(site / "search.html")
    tab.goto(f"{tab.url}?q={quote(query)}")
    links = tab.locator("ul.found").first.locator(".page a").all()
    return tab, [link.get_attribute("href").partition("#")[0] for link in links]


@pytest.mark.parametrize(
    ("query", "spelling", "chapter"),
    [
        ("V-measure", "v.measure", "09"),
        ("k means", "k.?means", "09"),
        ("cross-validation", "cross.validation", "12"),
        ("random walks", "random.walk", "08"),
        ("false discovery rate", "false discovery rate", "18"),
    ],
)
def test_search_finds_a_term_where_it_stands_and_its_chapter_first(
    site, visit, query, spelling, chapter
):
    tab, pages = search(visit, site, query)
    assert any(page.startswith(f"notebooks/{chapter}") for page in pages[:2])
    for page in pages:
        assert re.search(spelling, " ".join((site / page).read_text("utf-8").split()), re.I), page
    assert re.search(spelling, tab.locator(".excerpt mark").first.inner_text(), re.I)


def test_search_takes_any_text(site, visit):
    tab, pages = search(visit, site, "<b>(unheard-of*")
    assert not pages and "No page has “<b>(unheard-of*”" in tab.inner_text("#search-results")
    assert search(visit, site, "lasso_network")[1][0].startswith("book/api/")
    tab, pages = search(visit, site, "how to choose the penalty")
    assert tab.locator(".page a").first.get_attribute("href").startswith("notebooks/12")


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
