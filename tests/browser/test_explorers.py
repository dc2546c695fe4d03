"""Each explorer, driven in Chromium, must give the library's answers."""

import numpy as np
import pandas as pd
import pytest
from explored_market import HOSTILE, history, market

from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.explorers.penalty_slider import explore_network
from stocknet_utils.explorers.rate_slider import explore_links
from stocknet_utils.explorers.stock_map import explore_embedding
from stocknet_utils.explorers.through_time import explore_through_time
from stocknet_utils.networks.lasso import lasso_path
from stocknet_utils.networks.significance import significant_links
from stocknet_utils.publishing.render.markup import read_article, read_page
from stocknet_utils.studies.rolling import rolling_networks

pytestmark = pytest.mark.slow

RETURNS, SECTORS, NAMES = market()
EMBEDDING = Embedding(RETURNS.T.iloc[:, :12])
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# Moves the slider over every stop, and reads the counts and the changes at each.
SWEEP = """root => {
    const slider = root.querySelector('[type=range]');
    return Array.from({length: +slider.max + 1}, (_, stop) => {
        slider.value = stop;
        slider.dispatchEvent(new Event('input'));
        return ['.counts', '.changes'].map(part => root.querySelector(part)?.textContent);
    });
}"""
# How many pixels are clearly blue, and how many clearly orange.
INK = """canvas => {
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const found = [0, 0];
    for (let k = 0; k < data.length; k += 4) {
        const warmth = data[k] - data[k + 2];
        if (data[k + 3] > 40 && Math.abs(warmth) > 90) found[+(warmth > 0)]++;
    }
    return found;
}"""


@pytest.fixture(scope="module")
def path():
    return lasso_path(RETURNS, [0])


@pytest.fixture(scope="module")
def rolling():
    return rolling_networks(history(), span=60, step=20)


@pytest.fixture(scope="module")
def explorers(path, rolling):
    return {
        "network": explore_network(path, SECTORS, names=NAMES, penalty=0.05),
        "time": explore_through_time(rolling),
        "map": explore_embedding(EMBEDDING, SECTORS, names=NAMES, analogy=["a", "A", "$A$"]),
    }


@pytest.fixture
def show(visit, tmp_path):
    return lambda explorer, view="light": visit(explorer.save(tmp_path / "page.html"), view)


def listed(tab, title):
    """The tickers and figures of the readout's list whose title starts so."""
    rows = tab.locator(".list").evaluate_all(
        """(lists, title) => lists.filter(list => list.textContent.startsWith(title))
            .flatMap(list => [...list.querySelectorAll('button')])
            .map(row => ['b', '.figure'].map(part => row.querySelector(part).textContent))""",
        title,
    )
    return {ticker: figure.replace("−", "-") for ticker, figure in rows}


def assert_lists_links(tab, links, ticker):
    sides = (
        (f"Point at {ticker} (", "target", "source"),
        (f"{ticker} points at", "source", "target"),
    )
    for title, own, other in sides:
        expected = links[links[own] == ticker].set_index(other)["coefficient"]
        shown = {stock: float(figure) for stock, figure in listed(tab, title).items()}
        assert shown == {stock: float(f"{value:.3g}") for stock, value in expected.items()}


def assert_lists_answers(tab, title, expected):
    assert list(listed(tab, title).items()) == [(k, f"{v:.3f}") for k, v in expected.items()]


def counts_of(label, links, *, of=""):
    noun = "link" if (of or len(links)) == 1 else "links"
    total = f"{len(links):,} of {of:,}" if of else f"{len(links):,}"
    positive = (links["sign"] > 0).sum()
    return f"{label} {total} {noun} {positive:,} positive {len(links) - positive:,} negative"


def changes(before, now):
    both = before.merge(now, on=["source", "target"])
    return len(now) - len(both), len(before) - len(both), (both["sign_x"] != both["sign_y"]).sum()


def picture(scope):
    canvas = scope.locator("canvas")
    canvas.evaluate(f"() => {NEXT_FRAMES}")
    return canvas.evaluate("canvas => canvas.toDataURL()")


def ink(tab):
    tab.evaluate(NEXT_FRAMES)
    return tab.locator("canvas").evaluate(INK)


def test_counts_and_changes_at_every_penalty(show, explorers, path):
    data = explorers["network"].data
    shown = show(explorers["network"]).locator(".explorer").evaluate(SWEEP)
    links = [path.network(stop).links for stop in data["penalties"]]
    assert [counts for counts, _ in shown] == list(map(counts_of, data["labels"], links))
    steps = list(map(changes, links[1:], links))
    assert np.min(np.sum(steps, axis=0)) > 0  # links do leave and change sign on this path
    for (_, text), step in zip(shown, steps, strict=False):
        assert text.endswith(": {} new, {} gone, {} changed sign.".format(*step))


def test_find_a_stock_by_ticker_or_name(show, explorers, path):
    tab, links = show(explorers["network"]), path.network(0.05).links
    for typed, ticker in {
        "s07": "S07",
        "a": "a",
        "A": "A",
        "no. 12 l": "S12",
        "<b>": "</script>",
    }.items():
        tab.get_by_label("Find a stock").fill(typed)
        assert tab.locator(".heading b").text_content() == ticker
        assert_lists_links(tab, links, ticker)
    assert tab.locator(".heading > span").text_content() == f"{HOSTILE} · {HOSTILE}"
    tab.get_by_label("Find a stock").fill("<i>zzz")
    assert "No stock matches “<i>zzz”" in tab.get_by_role("status").text_content()


def test_filters(show, explorers, path):
    tab, links = show(explorers["network"]), path.network(0.05).links
    tab.get_by_label("Negative").check()
    negative = links[links["sign"] < 0]
    assert tab.locator(".counts").text_content() == counts_of("λ = 0.05", negative, of=len(links))
    tab.get_by_label("Links that touch").select_option(label="Banks")
    banks = SECTORS.index[SECTORS == "Banks"]
    kept = negative[negative[["source", "target"]].isin(list(banks)).any(axis=1)]
    assert 0 < len(kept) < len(negative)
    assert tab.locator(".counts").text_content() == counts_of("λ = 0.05", kept, of=len(links))
    tab.get_by_label("Find a stock").fill("S06")
    assert_lists_links(tab, kept, "S06")


def test_twelve_unlabelled_stocks_from_no_link_to_links_of_each_sign(show):
    tab = show(explore_network(lasso_path(RETURNS.iloc[:, :12], [0.02]), penalty=5))
    assert "No link is left" in tab.locator(".readout").text_content()
    assert tab.locator("select").count() == 0
    assert ink(tab) == [0, 0]
    tab.get_by_role("slider").press("Home")
    assert min(ink(tab)) > 100
    tab.get_by_label("Positive").check()
    blue, orange = ink(tab)
    assert blue > 100
    assert orange == 0


def test_a_path_without_any_link(show):
    tab = show(explore_network(lasso_path(RETURNS, [50])))
    assert tab.locator(".counts").text_content() == "λ = 50 0 links 0 positive 0 negative"


def test_the_ring_by_keyboard(show, explorers, path):
    tab, data = show(explorers["network"]), explorers["network"].data
    for _ in range(5):  # finder, sign, sector, play, slider
        tab.keyboard.press("Tab")
    tab.keyboard.press("ArrowRight")
    stop = data["start"] + 1
    links = path.network(data["penalties"][stop]).links
    assert tab.get_by_role("slider").get_attribute("aria-valuetext") == data["labels"][stop]
    assert counts_of(data["labels"][stop], links) in tab.get_by_role("status").text_content()
    tab.keyboard.press("Tab")
    tab.keyboard.press("ArrowRight")
    first = tab.get_by_label("Find a stock").input_value()
    assert_lists_links(tab, links, first)
    partner = next(iter(listed(tab, "Point at")))
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    assert tab.locator(".heading b").text_content() == partner
    assert tab.locator(".readout").evaluate("panel => panel.matches(':focus')")


def test_a_tap_chooses_the_stock_on_that_side(show, explorers):
    tab = show(explorers["network"], "phone")
    tab.get_by_label("Find a stock").fill("S09")
    marked = picture(tab)
    tab.get_by_text("Show all").tap()
    assert picture(tab) != marked
    angle = tab.evaluate("""() => {
        const {angles, stocks} = JSON.parse(document.querySelector('script').textContent);
        const bytes = Uint8Array.from(atob(angles.bytes), letter => letter.charCodeAt(0));
        return new Float32Array(bytes.buffer)[stocks.tickers.indexOf('S09')];
    }""")
    size = tab.locator("canvas").bounding_box()["width"]
    x, y = size * (0.5 + 0.36 * np.array([np.sin(angle), -np.cos(angle)]))
    tab.locator("canvas").tap(position={"x": x, "y": y})
    assert picture(tab) == marked


def test_every_window_with_its_entries_and_exits(show, explorers, rolling):
    tab, before, moves = show(explorers["time"]), None, set()
    tab.get_by_label("Bars").select_option(label="MST length")
    for stop, snapshot in enumerate(rolling.snapshots):
        tab.get_by_role("slider").fill(str(stop))
        expected = counts_of(f"{snapshot.end:%Y-%m-%d}", snapshot.network.links)
        assert tab.locator(".counts").text_content() == expected
        assert tab.locator(".value").text_content() == f"{snapshot.measures['tree_length']:.2f}"
        now = set(snapshot.network.tickers)
        before = before or now
        assert set(listed(tab, "Entered")) == now - before
        assert set(listed(tab, "Left")) == before - now
        moves |= now ^ before
        before = now
    assert moves == {"S05", "S06"}
    tab.get_by_label("Find a stock").fill("S06")
    assert "S06 is not in this window" in tab.get_by_role("status").text_content()
    tab.get_by_role("slider").press("Home")
    assert_lists_links(tab, rolling.snapshots[0].network.links, "S06")


def test_play_runs_to_the_last_window_and_stops(show, explorers, rolling):
    tab = show(explorers["time"])
    tab.get_by_role("slider").fill(str(len(rolling.snapshots) - 2))
    tab.get_by_role("button", name="Play").click()
    tab.locator(".stop", has_text=f"{rolling.dates[-1]:%Y-%m-%d}").wait_for()
    assert tab.locator(".play").text_content() == "Play"


def test_neighbours_of_every_stock(show, explorers):
    tab = show(explorers["map"])
    for ticker in EMBEDDING.vectors.index:
        tab.get_by_label("Neighbours of").fill(ticker)
        assert_lists_answers(tab, "Nearest to", EMBEDDING.similar(ticker))


def test_analogies(show, explorers):
    tab = show(explorers["map"])
    tab.get_by_role("button", name="is to what?").click()
    assert_lists_answers(tab, "Best answers", EMBEDDING.analogy("a", "A", "$A$"))
    boxes = tab.locator(".analogy input").all()
    drawn = np.random.default_rng(0).choice(RETURNS.columns, (5, 3)).tolist()
    for asked in [*drawn, ["S05", "S05", "S09"]]:
        for box, ticker in zip(boxes, asked, strict=True):
            box.fill(ticker)
        expected = EMBEDDING.analogy(*asked)
        assert_lists_answers(tab, "Best answers", expected)
        assert tab.get_by_role("status").text_content().endswith(f"is to {expected.index[0]}.")
    boxes[1].fill("")
    assert "needs three stocks" in tab.get_by_role("status").text_content()


def test_a_tap_on_the_map_chooses_the_stock_that_the_library_puts_there(show, explorers):
    tab = show(explorers["map"], "phone")
    points = EMBEDDING.project(2).points
    points -= (points.max() + points.min()) / 2
    size = tab.locator("canvas").bounding_box()["width"]
    pixels = size * (0.5 + 0.46 * points * [1, -1] / points.abs().max().max())
    picture(tab)
    for ticker in (pixels["PC1"].idxmax(), pixels["PC2"].idxmin()):
        x, y = pixels.loc[ticker]
        tab.locator("canvas").tap(position={"x": x, "y": y})
        assert tab.locator(".heading b").text_content() == ticker


def test_the_map_turns_and_zooms_by_key_mouse_and_finger(show, explorers):
    tab = show(explorers["map"], "phone")
    canvas, seen = tab.locator("canvas"), [picture(tab)]
    tab.get_by_label("3-D").check()
    seen.append(picture(tab))
    canvas.press("ArrowLeft")
    seen.append(picture(tab))
    canvas.drag_to(canvas, target_position={"x": 30, "y": 200})
    seen.append(picture(tab))
    box, touch = canvas.bounding_box(), tab.context.new_cdp_session(tab)
    for gesture in ([[100], [130], [160]], [[150, 190], [120, 220], [90, 250]]):  # swipe, pinch
        for kind, fingers in zip(("Start", "Move", "Move", "End"), [*gesture, []], strict=True):
            points = [{"x": x, "y": box["y"] + 100, "id": k} for k, x in enumerate(fingers)]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        seen.append(picture(tab))
    assert len(set(seen)) == len(seen)
    assert tab.locator(".heading b").text_content() == "</script>"  # a drag is no choice
    canvas.press("Escape")
    assert picture(tab) == seen[1]


@pytest.mark.parametrize("name", ["network", "time", "map"])
def test_each_view_fits_follows_the_theme_and_prints_its_still(show, explorers, name, view):
    tab = show(explorers[name], view)
    assert tab.evaluate(SIDEWAYS) <= 0
    assert tab.locator(".explorer.dark").count() == (view == "dark")
    tab.emulate_media(color_scheme="light" if view == "dark" else "dark")
    tab.locator(".explorer:not(.dark)" if view == "dark" else ".explorer.dark").wait_for()
    assert not tab.locator("img").is_visible()
    tab.emulate_media(media="print")
    assert tab.locator("img").is_visible()
    assert not tab.locator("canvas").is_visible()


def test_full_screen_and_back(show, explorers):
    tab = show(explorers["network"])
    for state in ("document.fullscreenElement", "!document.fullscreenElement"):
        tab.get_by_text("Full screen").click()
        tab.wait_for_function(state)
    assert tab.locator("canvas").is_visible()


def test_several_on_a_page_keep_apart(visit, explorers, tmp_path):
    page = tmp_path / "all.html"
    fragments = [explorer._repr_html_() for explorer in [*explorers.values()] * 2]
    page.write_text(f"<!DOCTYPE html><meta charset=utf-8>{''.join(fragments)}", encoding="utf-8")
    views = visit(page).locator(".explorer").all()
    before = [picture(view) for view in views]
    assert before[:3] == before[3:]
    views[0].get_by_label("Negative").check()
    views[5].get_by_label("3-D").check()
    changed = [picture(view) != old for view, old in zip(views, before, strict=True)]
    assert changed == [True, False, False, False, False, True]
    assert views[3].get_by_label("All", exact=True).is_checked()


def test_2000_stocks_draw_part_of_the_links_and_count_them_all(show):
    returns = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2000))).add_prefix("S")
    path = lasso_path(returns, [0.25])
    explorer, links = explore_network(path), path.network(0.25).links
    assert len(explorer.to_html()) < 5_000_000
    tab = show(explorer)
    tab.get_by_role("slider").press("Home")
    assert tab.locator(".counts").text_content() == counts_of("λ = 0.25", links)
    assert "The ring shows the 12,000 largest" in tab.locator(".readout").text_content()
    tab.get_by_label("Find a stock").fill("S1999")
    assert_lists_links(tab, links, "S1999")


@pytest.mark.parametrize("stem", ["03-lasso-model", "10-similarity", "15-through-time"])
def test_the_books_explorers_work_and_are_small(site, visit, stem):
    page = site / f"notebooks/{stem}.html"
    html = read_page(page)
    if not html.select(".stocknet-explorer") and html.select(".output-needs"):
        notices = " ".join(notice.text for notice in html.select(".output-needs"))
        if "left the chapter out" in notices or "The explorer needs" in notices:
            pytest.skip("this build has no such explorer, and its page says why")
    tab = visit(page)
    explorer = tab.locator(".explorer")
    n_stocks = explorer.locator("datalist option").count()
    assert (
        len(str(html.select_one(".stocknet-explorer")).encode())
        < 3e6 * max(1, n_stocks / 500) ** 0.5
    )
    before = picture(explorer)
    ticker = explorer.locator("datalist option").nth(n_stocks // 2).get_attribute("value")
    explorer.locator("input[type=text]").first.fill(ticker)
    assert explorer.locator(".heading b").text_content() == ticker
    assert picture(explorer) != before
    # The PDF and the slides are cut from the page without its scripts.
    for static in (read_article(page), read_page(page.with_suffix(".slides.html"))):
        assert static.select_one(".stocknet-explorer img")["src"].startswith("data:image/webp")


def test_the_explorer_of_tested_links_counts_each_pair_once_at_each_rate(show):
    tested = significant_links(RETURNS, 0.5)
    links, ticker = tested.links, tested.links["target"][0]
    explorer = explore_links(tested, SECTORS, query=ticker)
    tab = show(explorer)
    own = links[(links["source"] == ticker) | (links["target"] == ticker)]
    partners = own["source"].where(own["source"] != ticker, own["target"])
    shown = {name: float(size) for name, size in listed(tab, "Partial").items()}
    assert shown == pytest.approx(
        dict(zip(partners, own["partial_correlation"], strict=True)), 0.01
    )
    for stop, label in enumerate(explorer.data["labels"]):
        tab.locator("[type=range]").fill(str(stop))
        passing = len(significant_links(RETURNS, float(label[:-1]) / 100).links)
        assert tab.locator(".total").text_content().split()[0] == str(passing)
