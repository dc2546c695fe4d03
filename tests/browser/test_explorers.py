"""Each explorer, driven in Chromium, must give the library's answers."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from explored_market import HOSTILE, history, market
from matplotlib.path import Path as Outline

from browser.explored import (
    AT_THE_TOP,
    EMBEDDING,
    KINDS,
    NEXT_FRAMES,
    RETURNS,
    SECTORS,
    explorer,
    listed,
    map_of,
    note_writing,
    partners,
    picture,
    result,
)
from stocknet_utils.data.panel import load_history
from stocknet_utils.explorers.penalty_slider import explore_network
from stocknet_utils.explorers.rate_slider import explore_links
from stocknet_utils.explorers.stock_map import explore_embedding
from stocknet_utils.explorers.through_time import explore_through_time
from stocknet_utils.networks.lasso import lasso_path
from stocknet_utils.networks.significance import significant_links
from stocknet_utils.plots import style
from stocknet_utils.publishing.render.markup import read_article, read_page
from stocknet_utils.studies.rolling import rolling_networks

pytestmark = pytest.mark.slow

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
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


@pytest.fixture
def path():
    return result("network")


@pytest.fixture
def rolling():
    return result("time")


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


def ink(tab):
    tab.evaluate(NEXT_FRAMES)
    return tab.locator("canvas").evaluate(INK)


def test_counts_and_changes_at_every_penalty(show, path):
    data = explorer("network").data
    shown = show(explorer("network")).locator(".explorer").evaluate(SWEEP)
    links = [path.network(stop).links for stop in data["penalties"]]
    assert [counts for counts, _ in shown] == list(map(counts_of, data["labels"], links))
    steps = list(map(changes, links[1:], links))
    assert np.min(np.sum(steps, axis=0)) > 0  # links do leave and change sign on this path
    for (_, text), step in zip(shown, steps, strict=False):
        assert text.endswith(": {} new, {} gone, {} changed sign.".format(*step))


def test_find_a_stock_by_ticker_or_name(show, path):
    tab, links = show(explorer("network")), path.network(0.05).links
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


def test_filters(show, path):
    tab, links = show(explorer("network")), path.network(0.05).links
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


def test_the_ring_by_keyboard(show, path):
    tab, data = show(explorer("network")), explorer("network").data
    for _ in range(7):  # finder, sign, sector, back, play, forward, slider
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
    partner = tab.locator(".list b").first.text_content()
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    assert tab.locator(".heading b").text_content() == partner
    assert tab.locator(".readout").evaluate("panel => panel.matches(':focus')")


def test_a_tap_chooses_the_stock_on_that_side(show):
    tab = show(explorer("network"), "phone")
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


def test_every_window_with_its_entries_and_exits(show, rolling):
    tab, before, moves = show(explorer("time")), None, set()
    tab.get_by_label("Bars").select_option(label="MST length")
    for stop, snapshot in enumerate(rolling.snapshots):
        tab.get_by_role("slider").fill(str(stop))
        dates = f"{snapshot.start:%Y-%m-%d} to {snapshot.end:%Y-%m-%d}"
        size = f"60 trading days, {len(snapshot.network.tickers)} stocks"
        expected = counts_of(f"{dates} {size}", snapshot.network.links)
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


def test_weekly_rows_are_not_called_days():
    weekly = load_history(prices=history().prices, frequency="weekly", jumps="keep")
    rolling = rolling_networks(weekly, span=25, step=25)
    assert explore_through_time(rolling).data["span"] == "25 weeks"


def test_a_companys_new_and_lost_partners_in_every_window(show, rolling):
    tab, seen = show(explorer("time")), set()
    last_with_s06 = [s.network for s in rolling.snapshots if "S06" in s.network.tickers][-1]
    ticker = min(partners(last_with_s06.links, "S06") - {"S05"})
    tab.get_by_label("Find a stock").fill(ticker)
    assert "Against" not in tab.locator(".partners").text_content()
    assert "links in the market" in tab.locator(".counts").text_content()
    note_writing(tab)
    for before, now in itertools.pairwise(rolling.snapshots):
        old, own = (partners(snapshot.network.links, ticker) for snapshot in (before, now))
        tab.get_by_label("Step forward").click()
        assert (
            tab.locator(".partners")
            .text_content()
            .endswith(
                f"window to {before.end:%Y-%m-%d}: {len(own - old)} new, {len(old - own)} lost."
            )
        )
        assert set(tab.locator(".list button:has(.badge) b").all_text_contents()) == own - old
        lost = {stock: "lost" if stock in now.network.tickers else "left" for stock in old - own}
        assert listed(tab, "Lost partners") == lost
        written = tab.evaluate(f"{NEXT_FRAMES}.then(() => written.splice(0))")
        assert {each["text"] for each in written if each["colour"] == "#0a7350"} == own - old
        seen |= {*lost.values(), *(["new"] if own - old else [])}
    assert seen == {"new", "lost", "left"}


def test_year_marks_stand_between_the_windows_of_their_new_year_and_never_touch(show):
    prices = history().prices.iloc[:, 3:9].set_axis(pd.date_range("2000", periods=300, freq="ME"))
    rolling = rolling_networks(load_history(prices=prices, jumps="keep"), span=36, step=24)
    tab = show(explore_through_time(rolling), "phone")
    tab.evaluate(NEXT_FRAMES)
    lefts = "all => all.map(each => each.getBoundingClientRect().left)"
    bars, marks = (tab.locator(f".{kind} > span").evaluate_all(lefts) for kind in ("bars", "marks"))
    years = pd.date_range(rolling.dates[0], rolling.dates[-1], freq="YS")
    assert tab.locator(".marks > span").all_text_contents() == list(years.strftime("%Y"))
    expected = np.interp(years.to_julian_date(), rolling.dates.to_julian_date(), bars)
    assert marks == pytest.approx(expected, abs=1)
    boxes = [label.bounding_box() for label in tab.locator(".marks span span:visible").all()]
    assert len(boxes) > 3
    assert all(a["x"] + a["width"] + 4 < b["x"] for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("kind", ["network", "tested", "time"])
def test_the_step_buttons_go_one_stop_and_not_past_an_end(show, kind):
    tab = show(explorer(kind), "phone")
    slider, stops = tab.get_by_role("slider"), []
    slider.fill("1")
    for way in ("back", "back", "forward", "forward"):
        tab.get_by_label(f"Step {way}").tap(force=True)
        stops.append(slider.get_attribute("aria-valuetext"))
    assert stops == [explorer(kind).data["labels"][stop] for stop in (0, 0, 1, 2)]


def test_a_slow_click_in_the_list_works_during_play_which_runs_on_to_the_end(show, rolling):
    tab = show(explorer("time"))
    tab.clock.install(time=0)
    tab.clock.pause_at(100)
    tab.get_by_role("button", name="Play").click()
    for _ in range(3):
        tab.clock.run_for(2000)
        row = tab.locator(".list button").last
        ticker = row.locator("b").text_content()
        row.hover()
        tab.mouse.down()
        tab.clock.run_for(2000)
        tab.mouse.up()
        assert tab.locator(".heading b").text_content() == ticker
    assert tab.locator(".play").text_content() == "Pause"
    tab.clock.run_for(20_000)
    assert tab.locator(".stop").text_content().endswith(f"{rolling.dates[-1]:%Y-%m-%d}")
    assert tab.locator(".play").text_content() == "Play"


def test_neighbours_of_every_stock(show):
    tab = show(explorer("map"))
    for ticker in EMBEDDING.vectors.index:
        tab.get_by_label("Neighbours of").fill(ticker)
        assert_lists_answers(tab, "Nearest to", EMBEDDING.similar(ticker))


def test_analogies(show):
    tab = show(explorer("map"))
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


def test_an_analogy_is_offered_unasked_and_enter_brings_the_neighbours_back(show):
    tab = show(explore_embedding(EMBEDDING, query="S07"))
    asked = [box.input_value() for box in tab.locator(".analogy input").all()]
    assert asked[0] == "S07" and len(set(asked)) == 3
    tab.get_by_label("as c").press("Enter")
    assert_lists_answers(tab, "Best answers", EMBEDDING.analogy(*asked))
    tab.get_by_label("Neighbours of").press("Enter")
    assert_lists_answers(tab, "Nearest to", EMBEDDING.similar("S07"))
    assert show(map_of(dict.fromkeys("ABC"))).locator(".analogy").count() == 0


def test_a_tap_on_the_map_chooses_the_stock_that_the_library_puts_there(show):
    tab = show(explorer("map"), "phone")
    points = EMBEDDING.project(2).points
    points -= (points.max() + points.min()) / 2
    size = tab.locator("canvas").bounding_box()["width"]
    pixels = size * (0.5 + 0.46 * points * [1, -1] / points.abs().max().max())
    picture(tab)
    for ticker in (pixels["PC1"].idxmax(), pixels["PC2"].idxmin()):
        x, y = pixels.loc[ticker]
        tab.locator("canvas").tap(position={"x": x, "y": y})
        assert tab.locator(".heading b").text_content() == ticker


def test_the_map_turns_and_zooms_by_key_mouse_and_finger(show):
    tab = show(explorer("map"), "phone")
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


@pytest.mark.parametrize("name", KINDS)
def test_each_view_fits_follows_the_theme_and_prints_its_still(show, name, view):
    tab = show(explorer(name), view)
    assert tab.evaluate(SIDEWAYS) <= 0
    assert tab.locator(".explorer.dark").count() == (view == "dark")
    tab.emulate_media(color_scheme="light" if view == "dark" else "dark")
    tab.locator(".explorer:not(.dark)" if view == "dark" else ".explorer.dark").wait_for()
    assert not tab.locator("img").is_visible()
    tab.emulate_media(media="print")
    assert tab.locator("img").is_visible()
    assert not tab.locator("canvas").is_visible()


@pytest.mark.parametrize("kind", KINDS)
def test_full_screen_on_a_sideways_phone_shows_the_whole_picture_and_the_way_out(show, kind):
    tab = show(explorer(kind), "phone")
    tab.set_viewport_size({"width": 844, "height": 390})
    tab.get_by_role("button", name="Full screen").tap()
    leave = tab.get_by_role("button", name="Leave full screen")
    for control in (tab.locator(".finder").first, leave):
        control.scroll_into_view_if_needed()
        box = tab.locator("canvas").bounding_box()
        assert 0 <= box["y"] < 20 and 370 < box["y"] + box["height"] <= 390
        assert 0 <= box["x"] < box["x"] + box["width"] <= control.bounding_box()["x"]
    leave.tap()
    tab.get_by_role("button", name="Full screen", exact=True).wait_for()
    assert tab.evaluate("document.fullscreenElement") is None


def test_no_two_labels_of_a_ring_with_19_sectors_collide(show):
    sizes = [40, 30, 22, 16, 12, 10, 8, 7, 6, 5, 4, 3, 3, 2, 2, 1, 1, 1, 1]
    returns = market(sum(sizes))[0]
    labels = np.repeat(
        [f"{letter}industry and Services" for letter in "ABCDEFGHIJKLMNOPQRS"], sizes
    )
    ring = explore_network(lasso_path(returns, [0.2]), pd.Series(labels, returns.columns))
    assert len(set(ring.data["stocks"]["colours"])) == 19
    tab = show(ring)
    assert tab.locator(".legend li").count() == 19
    note_writing(tab)
    for width, stock in itertools.product((1280, 390), ("S50", "")):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.evaluate(f"{NEXT_FRAMES}.then(() => written.splice(0))")
        tab.get_by_label("Find a stock").fill(stock)
        written = tab.evaluate(f"{NEXT_FRAMES}.then(() => written.splice(0))")
        corners = np.array([each["corners"] for each in written if each["text"].strip()])
        middles = corners.mean(axis=1, keepdims=True)
        # The letters of one word, bent round the ring, just touch.
        outlines = [Outline([*box, box[0]]) for box in middles + 0.85 * (corners - middles)]
        assert len(outlines) > 30
        assert not any(a.intersects_path(b) for a, b in itertools.combinations(outlines, 2))


def test_sectors_past_the_palette_share_one_entry_of_the_legend(show):
    sectors = pd.Series({f"S{k}": f"Sector {k}" for k in range(len(style.SECTORS) + 3)})
    entries = show(map_of(sectors, sectors)).locator(".legend li").all_text_contents()
    assert len(entries) == len(style.SECTORS) + 1 and entries[-1] == "Others"


def test_several_on_a_page_keep_apart(visit, tmp_path):
    page = tmp_path / "all.html"
    fragments = [explorer(kind)._repr_html_() for kind in ["network", "time", "map"] * 2]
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
    large, links = explore_network(path), path.network(0.25).links
    assert len(large.to_html()) < 5_000_000
    tab = show(large)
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
    view = tab.locator(".explorer")
    tickers = json.loads(html.select_one(".stocknet-explorer script").text)["stocks"]["tickers"]
    n_stocks = len(tickers)
    assert (
        len(str(html.select_one(".stocknet-explorer")).encode())
        < 3e6 * max(1, n_stocks / 500) ** 0.5
    )
    before, ticker = picture(view), tickers[n_stocks // 2]
    view.locator("input[type=text]").first.fill(ticker)
    assert view.locator(".heading b").text_content() == ticker
    assert picture(view) != before
    tab.wait_for_url("**/*.stock=*")
    link = tab.url
    tab.goto("about:blank")
    tab.goto(link)
    assert view.locator(".heading b").text_content() == ticker
    tab.wait_for_function(AT_THE_TOP, arg=view.element_handle())
    # The PDF and the slides are cut from the page without its scripts.
    still = html.select_one(".stocknet-explorer img")["src"]
    for static in (read_article(page), read_page(page.with_suffix(".slides.html"))):
        assert still in [image["src"] for image in static.select("img")]


def test_the_explorer_of_tested_links_counts_each_pair_once_at_each_rate(show):
    links, ticker = result("tested").links, result("tested").links["target"][0]
    tab = show(explore_links(result("tested"), SECTORS, query=ticker))
    own = links[(links["source"] == ticker) | (links["target"] == ticker)]
    others = own["source"].where(own["source"] != ticker, own["target"])
    shown = {name: float(size) for name, size in listed(tab, "Partial").items()}
    assert shown == pytest.approx(dict(zip(others, own["partial_correlation"], strict=True)), 0.01)
    for stop, label in enumerate(explorer("tested").data["labels"]):
        tab.locator("[type=range]").fill(str(stop))
        passing = len(significant_links(RETURNS, float(label[:-1]) / 100).links)
        assert tab.locator(".total").text_content().split()[0] == str(passing)
