"""A chapter's slides, cut from its built page so that formulas, links and numbers are the same.

A cell's tags say what of it goes on slides. Its ``Slide:`` comments, which the page leaves out,
give those slides their headings and lead sentences.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4 import Tag
from markdown_it import MarkdownIt
from nbformat import NotebookNode

from stocknet_utils.publishing.cells import mark, outputs_of_kind, tagged
from stocknet_utils.publishing.render.markup import read_article, remove, write_template

_WHOLE = ("slide", "same-slide", "exercise")
_COMMENTS = {
    "code": re.compile(r"^# Slide:(.*(?:\n#   .*)*)\n?", re.M),
    "markdown": re.compile(r"<!-- Slide:(.*?)-->\n?", re.S),
}
_MARKDOWN = MarkdownIt("commonmark")


@dataclass
class _Slide:
    blocks: list[Tag] = field(default_factory=list)
    picture: dict[str, Any] | None = None
    number: str = ""  # such as "Figure 3.1."
    caption: str = ""
    explorer: str = ""  # its anchor on the page
    heading: str = ""
    lead: str = ""
    section: str = ""  # its anchor on the page


def deck_name(stem: str) -> str:
    """A deck lies beside its page, where the page's relative links hold."""
    return f"{stem}.slides.html"


def has_slides(notebook: NotebookNode) -> bool:
    """Whether an executed notebook has anything to put after a title slide."""
    shown = (any(outputs_of_kind(notebook, kind)) for kind in ("figure", "explorer"))
    return any(shown) or any(tagged(cell, "slide", "slide-table") for cell in notebook.cells)


def mark_for_deck(cell: NotebookNode, place: int) -> str:
    """Take a cell's slide comments out, and return the CSS classes of the box that its text needs.

    The deck finds the cell on the page by a class that holds its ``place`` in the notebook.
    """
    if cell.cell_type in _COMMENTS:
        cell.source = _COMMENTS[cell.cell_type].sub("", cell.source).strip("\n")
    if cell.cell_type == "code":
        cell.metadata["tags"] = [*cell.metadata.get("tags", []), f"cell-{place}"]
    elif tagged(cell, *_WHOLE):
        return f"cell-{place}" + " exercise" * tagged(cell, "exercise")
    return ""


def write_deck(notebook: NotebookNode, page: Path, book_title: str) -> None:
    """Write a title slide, then the figures, the exercises and the cells that are tagged."""
    article = read_article(page)
    remove(article, "details.solution, .output-needs")
    for link in article.select('a[href^="#"]'):
        link["href"] = f"{page.name}{link['href']}"
    title = article.select("h1")[0]
    boxes = {name: box for box in article.select("[class*=cell-]") for name in box["class"]}
    slides: list[_Slide] = []
    for place, cell in enumerate(notebook.cells):
        box = boxes.get(f"cell-{place}") or boxes.get(f"tag_cell-{place}")
        if box is None or tagged(cell, "no-slide"):
            continue
        own: list[_Slide] = []
        for slide in _slides_of(cell, box, page):
            if tagged(cell, "same-slide") and not slide.number and (own or slides):
                (own or slides)[-1].blocks += slide.blocks
            else:
                own.append(slide)
        _name(own, cell, box.find_previous(["h1", "h2", "h3"]) or title)
        if own and tagged(cell, "exercise"):
            _repeat_figure(own[0], cell.source, slides)
        slides += [slide for slide in own if slide.blocks or slide.picture or slide.lead]
    write_template(
        "deck.html",
        page.with_name(deck_name(page.stem)),
        book_title=book_title,
        title=title.get_text(),
        heading=_inner(title),
        question=_inner(article.select_one("h1 ~ p")),
        source=_inner(article.select_one(".output-source p")),
        page=page.name,
        slides=slides,
    )


def _slides_of(cell: NotebookNode, box: Tag, page: Path) -> Iterator[_Slide]:
    """A figure has slides to itself. Other things share one, as long as it has only one table."""
    if cell.cell_type == "markdown":
        yield _Slide(box.select(":scope > *"))
        return
    figures = (mark(output) for output in cell.outputs if mark(output)["kind"] == "figure")
    blocks: list[Tag] = []
    for block in box.select(".cell_input, .cell_output > *"):
        is_figure = block.css.match("figure.chapter-figure, :has(figure.chapter-figure)")
        is_table = bool(block.select("table"))
        if blocks and (is_figure or (is_table and any(each.select("table") for each in blocks))):
            yield _Slide(blocks)
            blocks = []
        if explorer := block.select_one("figure[id^=explorer-]"):
            yield _Slide(block.select("img"), None, *_caption(block), str(explorer["id"]))
        elif is_figure:
            yield from _figure_slides(block, next(figures), page, tagged(cell, "slide-untitled"))
        elif tagged(cell, *_WHOLE) or (is_table and tagged(cell, "slide-table")):
            blocks.append(block)
    if blocks:
        yield _Slide(blocks)


def _figure_slides(figure: Tag, details: Any, page: Path, untitled: bool) -> Iterator[_Slide]:
    """A slide for each part of a figure, after the same with its titles covered if ``untitled``."""
    views, image = details["slides"], figure.select("img")[0]
    number, caption = _caption(figure)
    if not views:
        yield _Slide([image], None, number, caption)
        return
    address = str(image["src"])
    if "png" in views:
        address = address.removesuffix(".png") + ".slide.png"
        (page.parent / address).write_bytes(base64.b64decode(views["png"]))
    for covered in [True] * untitled + [False]:
        for strips in views["parts"]:
            picture = {"address": address, "alt": image["alt"], "strips": strips}
            picture |= {"size": views["size"], "smallest": views["smallest"]}
            picture["covers"] = views["titles"] if covered else []
            yield _Slide([], picture, number, "" if covered else caption)


def _repeat_figure(exercise: _Slide, text: str, earlier: list[_Slide]) -> None:
    """Show with an exercise the figure that it names, if that fits one slide."""
    named = {f"{label}." for label in re.findall(r"Figure \d+\.\d+", text)}
    figures = [slide for slide in earlier if slide.number in named and slide.caption]
    if len(figures) == 1:
        exercise.picture, exercise.number = figures[0].picture, figures[0].number


def _caption(figure: Tag) -> tuple[str, str]:
    number = figure.select(".caption-number")[0]
    words = number.parent
    return number.extract().get_text(), _inner(words)


def _name(slides: list[_Slide], cell: NotebookNode, section: Tag) -> None:
    """Give a cell's slides its comments in turn. Past the last, they keep the heading."""
    comments = _COMMENTS[cell.cell_type].findall(cell.source)
    heading = _inner(section)
    if tagged(cell, "exercise") and slides and slides[0].blocks:
        first = slides[0].blocks[0].contents[0]
        if isinstance(first, Tag) and first.name == "strong":
            heading = _inner(first.extract()).rstrip(".")
    for slide in slides:
        if comments:
            words, _, lead = comments.pop(0).replace("\n#   ", "\n").partition("\n")
            heading = _MARKDOWN.renderInline(words.strip()) or heading
            slide.lead = _MARKDOWN.renderInline(" ".join(lead.split()))
        slide.heading = heading
        slide.section = str(section.parent.get("id", "")) if section.parent else ""


def _inner(element: Tag | None) -> str:
    return element.decode_contents() if element else ""
