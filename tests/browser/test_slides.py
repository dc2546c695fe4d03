"""The decks of a built book at 1280 by 720: whole, legible, and with all that the class needs."""

import re
import shutil
from pathlib import Path

import pytest

from stocknet_utils.publishing.render.markup import read_page

pytestmark = pytest.mark.slow

TEACHING = Path(__file__).parents[2] / "book/guide/teaching.md"
# What the class's plan names in words: the chapter, the plan's words, and those of the slide.
IN_WORDS = [
    (3, "Slides on the LASSO", "least absolute shrinkage"),
    (3, "on arrows", "Draw an arrow"),
    (3, "In the explorer", "Open the explorer"),
    (7, "Balanced triangles", "A triangle is balanced"),
    (7, "the paper's count beside ours", "Balanced 3-cliques 455"),
    (11, "null models", "null model"),
]
SMALLEST_TEXT, SMALLEST_LABEL = 17, 14  # pixels; a slide's usual text has 34
MEASURES = """() => Reveal.getSlides().map((slide, number) => {
    Reveal.slide(number);
    const body = slide.querySelector('.slide-body');
    const sizes = [...body.querySelectorAll('p, li, td, pre, figcaption')]
        .map(e => parseFloat(getComputedStyle(e).fontSize));
    const picture = body.querySelector('[data-smallest]');
    const excess = [body.scrollHeight - body.clientHeight, body.scrollWidth - body.clientWidth];
    return {
        slide: number + 1,
        excess: Math.max(...excess),
        text: Math.min(99, ...sizes),
        label: picture ? picture.dataset.smallest * picture.getScreenCTM().a : 99,
    };
})"""


def faulty_slides(tab):
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.wait_for_function("Reveal.isReady()")
    tab.evaluate("Reveal.layout()")
    return [
        each
        for each in tab.evaluate(MEASURES)
        if each["excess"] > 1 or each["text"] < SMALLEST_TEXT or each["label"] < SMALLEST_LABEL
    ]


def test_every_slide_is_whole_and_legible(site, visit, deck_name):
    assert faulty_slides(visit(site / deck_name)) == []


def test_all_that_the_90_minute_class_names_is_on_a_slide(site):
    plan = TEACHING.read_text("utf-8").split("## A 90-minute class")[1].split("\n## ")[0]
    paths = {int(path.name[:2]): path for path in site.glob("notebooks/[0-9]*.slides.html")}
    if not {2, 3, 7, 11} <= set(paths) or "ASX 200" not in paths[7].read_text("utf-8"):
        pytest.skip("the class needs the book on the papers' data: make papers")
    wanted = [(chapter, words) for chapter, named, words in IN_WORDS if named in plan]
    assert len(wanted) == len(IN_WORDS)
    wanted += [
        (int(n), f"{name}.") for name, n in re.findall(r"((?:Figure|Table) (\d+)\.\d+)", plan)
    ]
    exercises = re.findall(r"^\|.*?\| \[?(\d+).*(Exercise \d)", plan, re.M)
    assert exercises and len(wanted) > len(IN_WORDS)
    wanted += [(int(chapter), f"{name} (") for chapter, name in exercises]
    decks = {chapter: read_page(paths[chapter]) for chapter in dict(wanted)}
    texts = {chapter: " ".join(deck.get_text().split()) for chapter, deck in decks.items()}
    assert [(chapter, words) for chapter, words in wanted if words not in texts[chapter]] == []
    first = next(each for each in decks[11].select("figure") if "Figure 11.1." in each.get_text())
    assert first.select("rect"), "its titles give the answer away"


def test_a_long_table_runs_on_and_small_print_is_caught(site, visit, tmp_path):
    deck = read_page(next(site.glob("notebooks/*.slides.html")))
    rows = [f"Row {number}" for number in range(40)]
    table = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    bodies = [
        f"<p>{'word ' * 900}</p>",
        '<figure><svg viewBox="0 0 1280 1280" data-smallest="20"></svg></figure>',
        f"<p>Lead</p><table><thead><tr><th>Head</th></tr></thead><tbody>{table}</tbody></table>",
    ]
    deck.select_one(".slides").clear()
    deck.select_one(".slides").append("SLIDES")
    slides = "".join(f'<section><div class="slide-body">{body}</div></section>' for body in bodies)
    shutil.copytree(site / "_static", tmp_path / "_static")
    (page := tmp_path / "notebooks" / "deck.html").parent.mkdir()
    page.write_text(str(deck).replace("SLIDES", slides), encoding="utf-8")
    tab = visit(page)
    assert [each["slide"] for each in faulty_slides(tab)] == [1, 2]
    assert tab.locator("td").all_text_contents() == rows
    assert tab.locator("th").count() == tab.locator("section").count() - 2 > 1


def test_a_deck_opens_the_explorer_itself(site):
    deck = read_page(site / "notebooks/03-lasso-model.slides.html")
    page, _, anchor = deck.find("a", string="Open the explorer")["href"].partition("#")
    assert read_page(site / "notebooks" / page).select(f"figure#{anchor} > .stocknet-explorer")
