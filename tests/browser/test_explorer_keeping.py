"""What an explorer shows can be kept: in the address, as a picture and as a table."""

import csv
import io
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest
from explored_market import HOSTILE
from PIL import Image

from browser.explored import (
    AT_THE_TOP,
    EMBEDDING,
    KINDS,
    NAMES,
    SECTORS,
    explorer,
    map_of,
    note_writing,
    partners,
    picture,
    result,
    saved,
)

pytestmark = pytest.mark.slow

CONTROLS = """view => [...view.querySelectorAll('input:not([readonly]), select')]
    .map(control => control.type == 'radio' ? control.checked : control.value)"""
GAP = '<p style="height: 1500px"></p>'


def change_everything(view, kind):
    view.get_by_role("combobox").first.fill("S09")
    if kind == "map":
        view.get_by_label("is to b").fill("</script>")
        view.get_by_label("3-D").check()
        for key in ("+", "ArrowLeft"):
            view.locator("canvas").press(key)
        return
    view.get_by_role("slider").fill("3")
    view.get_by_label("Positive").check()
    view.get_by_label("Links that touch").select_option(label=HOSTILE)
    if kind == "time":
        view.get_by_label("Bars").select_option(label="Density")


def shown(view):
    """The controls and the words. A status is left out, as it is only spoken."""
    words = view.locator(".summary, .readout").all_text_contents()
    return view.evaluate(CONTROLS), words


def pixels(view):
    with urlopen(picture(view)) as data:
        return np.asarray(Image.open(data), float)


def copy_link(view):
    view.page.evaluate(
        "() => { navigator.clipboard.writeText = async text => window.copied = text }"
    )
    view.get_by_role("button", name="Copy link").click()
    view.get_by_text("The link to this view is copied.").wait_for()
    return view.page.evaluate("copied")


def chapter(tmp_path, *kinds):
    page = tmp_path / "chapter.html"
    parts = GAP.join(["", *(explorer(kind).to_html() for kind in kinds), ""])
    start = '<!DOCTYPE html><meta charset=utf-8><link rel=icon href="data:,">'
    page.write_text(f'{start}<a href="#end">End</a>{parts}<p id="end">', encoding="utf-8")
    return page


@pytest.mark.parametrize("kind", KINDS)
def test_a_view_survives_reload_back_and_another_browser(show, kind):
    tab = show(explorer(kind))
    view, plain, steps = tab.locator(".explorer"), tab.url, tab.evaluate("history.length")
    default = shown(view)
    assert plain.endswith("page.html")
    change_everything(view, kind)
    expected, drawn, link = shown(view), pixels(view), copy_link(view)
    assert expected != default
    tab.wait_for_function("link => location.href == link", arg=link)
    assert tab.evaluate("history.length") == steps  # so one Back leaves the page
    tab.reload()
    assert shown(view) == expected
    tab.goto("about:blank")
    tab.go_back()
    assert shown(view) == expected
    elsewhere = show(explorer(kind))
    elsewhere.goto(link)
    assert shown(elsewhere.locator(".explorer")) == expected
    assert np.abs(pixels(elsewhere) - drawn).mean() < 0.05


@pytest.mark.parametrize("served", [False, True])
def test_two_of_a_kind_in_a_chapter_keep_their_own_views_and_a_link_scrolls_to_its_own(
    visit, tmp_path, served
):
    page = chapter(tmp_path, "network", "network", "map")
    tab, start = visit(page), page.as_uri()
    if served:
        start = "http://book.test/chapter.html"
        tab.context.set_offline(False)
        tab.route(f"{start}*", lambda route: route.fulfill(path=page))
    tab.goto(f"{start}?other=kept")
    views = tab.locator(".explorer").all()
    views[0].get_by_label("Negative").check()
    tab.wait_for_url("**/*network.sign=Negative*")
    change_everything(views[1], "network")
    expected = [shown(view) for view in views]
    if served:  # plain http has no clipboard
        views[1].get_by_role("button", name="Copy link").click()
        link = views[1].get_by_label("Link to this view").input_value()
    else:
        link = copy_link(views[1])
    assert parse_qs(urlsplit(link).query)["other"] == ["kept"]
    tab.goto("about:blank")
    tab.goto(link)
    assert [shown(view) for view in views] == expected
    tab.wait_for_function(AT_THE_TOP, arg=views[1].element_handle())

    tab.get_by_text("End", exact=True).click()
    tab.reload()
    assert [shown(view) for view in views] == expected
    views[0].get_by_label("Positive").check()
    tab.wait_for_url("**/*network.sign=Positive*")
    tab.go_back()
    views[0].locator(":checked + span", has_text="Negative").wait_for()


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_address_gives_the_default_view_and_stays_text(show, kind):
    tab = show(explorer(kind))
    view, plain = tab.locator(".explorer"), tab.url
    default = shown(view), picture(view)
    names = ["penalty", "fdr", "date", "stock", "sign", "sector", "bars", "a", "ask", "camera"]
    for text in ("<img src=x onerror=a()>", "constructor", "1_0_0_1e300_0_0", "0_0_0_0_0_0"):
        tab.goto(f"{plain}?{urlencode({f'{kind}.{name}': text for name in names})}&%E0%&=#%")
        assert (shown(view), picture(view)) == default
        assert f"stock “{text}”" in view.locator(".notice").text_content()
        assert view.locator(".notice *").count() == 0


def test_an_explorer_that_a_notebook_adds_leaves_the_address_alone(visit, tmp_path):
    tab = visit(chapter(tmp_path))
    tab.goto(f"{tab.url}?network.sign=Negative#cell")
    address = tab.url
    tab.clock.install()
    add = "html => document.body.append(document.createRange().createContextualFragment(html))"
    tab.evaluate(add, explorer("network").to_html())
    assert tab.get_by_label("All", exact=True).is_checked()
    change_everything(tab.locator(".explorer"), "network")
    tab.clock.run_for(1000)
    assert tab.evaluate("location.href") == address
    buttons = tab.locator(".actions button").all_text_contents()
    assert buttons == ["Save picture", "Download table", "Full screen"]


@pytest.mark.parametrize(("kind", "theme"), [*zip(KINDS, ["light", "dark"] * 2, strict=True)])
def test_a_saved_picture_has_its_setting_its_legend_and_a_ground(show, kind, theme):
    tab, data = show(explorer(kind), theme), explorer(kind).data
    change_everything(tab.locator(".explorer"), kind)
    on_screen = picture(tab)
    note_writing(tab)
    name, file = saved(tab, "Save picture")
    assert name.startswith(kind) and name.endswith(".png") and set(name).isdisjoint("</$ ")
    image = np.asarray(Image.open(file).convert("RGBA"))
    assert image[..., 3].min() == 255 and (image[0, 0, 0] > 128) == (theme == "light")
    middle = image[len(image) // 4 : -len(image) // 4, :, :3]
    assert (np.ptp(middle, axis=2) > 60).sum() > 1000  # coloured pixels
    written = [each for each in tab.evaluate("written") if each["saved"]]
    words = " ".join(each["text"] for each in written)
    setting = ["a is to </script> as $A$ is to"]
    if kind != "map":
        only = f"Only positive links that touch {HOSTILE}"
        setting = [data["labels"][3], only, "S09 (Firm no. 9 Ltd)", "Negative link"]
    for phrase in [explorer(kind).title, *setting, *data["stocks"]["sectors"]]:
        assert phrase in words
    corners = np.array([each["corners"] for each in written])
    assert (corners > 0).all() and (corners < image.shape[1::-1]).all()
    assert picture(tab) == on_screen


def table(tab):
    return pd.read_csv(saved(tab, "Download table")[1])


@pytest.mark.parametrize("kind", ["network", "tested", "time"])
def test_the_table_holds_the_links_that_are_counted(show, kind):
    found, size = result(kind), "coefficient"
    if kind == "network":
        links, setting = found.network(0.05).links, {"penalty": 0.05}
    elif kind == "tested":
        links, setting, size = found.links, {"fdr": 0.5}, "partial_correlation"
    else:
        first = found.snapshots[0]
        links = first.network.links
        setting = {"first_date": str(first.start.date()), "last_date": str(first.end.date())}
    tab = show(explorer(kind))
    tab.get_by_role("radio", name="Negative").check()
    rows, ends = table(tab), ["source", "target"]
    expected = links[links[size] < 0].set_index(ends)[size].to_dict()
    assert rows.set_index(ends)[size].to_dict() == pytest.approx(expected, rel=0.0051)
    assert rows[list(setting)].drop_duplicates().to_dict("records") == [setting]
    assert list(rows["source_name"]) == list(NAMES[rows["source"]])
    assert list(rows["target_sector"]) == list(SECTORS[rows["target"]].fillna("Unlabelled"))


def test_a_companys_table_marks_its_new_and_lost_partners(show):
    tab = show(explorer("time"))
    tab.get_by_label("Find a stock").fill("S09")
    tab.get_by_role("slider").fill("5")
    old, own = (partners(s.network.links, "S09") for s in result("time").snapshots[4:6])
    rows = table(tab)
    marked = {mark: partners(some, "S09") for mark, some in rows.groupby("partner")}
    assert marked == {"kept": own & old, "new": own - old, "lost": old - own}
    assert rows["coefficient"].isna().equals(rows["partner"] == "lost")


def test_the_maps_table_ranks_every_other_stock(show):
    tab = show(explorer("map"))
    tab.get_by_role("button", name="is to what?").click()
    rows, expected = table(tab).set_index("ticker"), EMBEDDING.analogy("a", "A", "$A$", 99)
    assert list(rows.index) == list(expected.index)
    np.testing.assert_allclose(rows["similarity"], expected, atol=1e-6)
    points = EMBEDDING.project(3).points.loc[rows.index]
    np.testing.assert_allclose(rows[["PC1", "PC2", "PC3"]], points, rtol=1e-5)


def test_no_text_in_a_table_can_become_a_formula(show):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", 'a,"=1', "a;=1", "a\n=1", 'é;"=1']
    names = pd.Series(risky, [f"={k}" for k in range(len(risky))])
    tab = show(map_of(names, names))
    tab.get_by_label("Neighbours of").fill("")
    data = saved(tab, "Download table")[1].read()
    assert data.startswith("\ufeff".encode())
    text = data.decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text)))[1:]
    assert [row[2].replace("'", "") for row in rows] == risky
    assert min(float(row[5]) for row in rows) < 0  # a negative number stays a number
    by_semicolon = csv.reader(io.StringIO(text), delimiter=";")
    cells = [cell for row in [*(row[:4] for row in rows), *by_semicolon] for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
