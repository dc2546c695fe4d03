"""A chapter's slides, cut from its built page so that formulas, links and numbers are the same."""

import copy
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode

from stocknet_utils.publishing.cells import outputs_of_kind, tagged
from stocknet_utils.publishing.render.markup import read_article, remove, write_template

_FIGURE = "figure.chapter-figure"


def deck_name(stem: str) -> str:
    """A deck lies beside its page, where the page's relative links hold."""
    return f"{stem}.slides.html"


def has_slides(notebook: NotebookNode) -> bool:
    """Whether an executed notebook has anything to put after a title slide."""
    shown = (any(outputs_of_kind(notebook, kind)) for kind in ("figure", "explorer"))
    return any(shown) or any(tagged(cell, "slide") for cell in notebook.cells)


def write_deck(page: Path, book_title: str) -> None:
    """Write a title slide, then a slide for each figure and each cell tagged ``slide``."""
    article = read_article(page)
    remove(article, "details.solution, .exercise")
    for link in article.select('a[href^="#"]'):
        link["href"] = f"{page.name}{link['href']}"
    heading = article.select("h1")[0]
    slides = []
    for element in article.select(f".on-slide, .cell.tag_slide, {_FIGURE}"):
        body = copy.copy(element)
        remove(body, _FIGURE)  # each has a slide of its own
        if body.get_text(strip=True) or body.select("img"):
            section = element.find_previous(["h1", "h2"]) or heading
            slides.append({"heading": _inner(section), "body": str(body)})
    write_template(
        "deck.html",
        page.with_name(deck_name(page.stem)),
        book_title=book_title,
        title=heading.get_text(),
        heading=_inner(heading),
        question=_inner(article.select_one("h1 ~ p")),
        source=_inner(article.select_one(".output-source p")),
        page=page.name,
        slides=slides,
    )


def _inner(element: Tag | None) -> str:
    return element.decode_contents() if element else ""
