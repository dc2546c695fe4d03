"""The two PDFs beside the built site, and a page made to be hard to print."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from matplotlib.image import imsave
from pypdf import PdfReader

from stocknet_utils.publishing.render import pdf


def open_edition(site, name):
    if not (path := site.parent / "pdf" / name).exists():
        pytest.skip("the book was built without --pdf")
    return PdfReader(path)


def first_pages(reader):
    """The site's pages by their bookmarks, each with the index of its first sheet."""
    tops = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert tops[0].title == "Contents"
    return [(mark.title, reader.get_destination_page_number(mark)) for mark in tops[1:]]


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("name", [pdf.WITH_SOLUTIONS, pdf.WITHOUT_SOLUTIONS])
def test_contents_bookmarks_and_running_heads_agree_with_the_pages(site, name):
    edition = open_edition(site, name)
    starts = first_pages(edition)
    contents = words(" ".join(page.extract_text() for page in edition.pages[1 : starts[0][1]]))
    assert f"Introduction {starts[0][1] + 1} " in contents
    for title, index in starts[1:]:
        assert f" {title} {index + 1} " in f"{contents} "
    chapters = [(title, index) for title, index in starts if title[0].isdigit()]
    assert chapters
    for title, index in chapters:
        assert words(edition.pages[index].extract_text()).count(title) == 2


def test_the_edition_without_solutions_gives_no_answer_and_asks_for_no_pointer(site):
    edition = open_edition(site, pdf.WITHOUT_SOLUTIONS)
    end = next(index for title, index in first_pages(edition) if title == "Scorecard")
    text = words(" ".join(page.extract_text() for page in edition.pages[: end + 1]))
    assert "Without solutions" in text and "Exercise 3" in text and "Explorer 3.1" in text
    assert not re.findall(r"\bSolution\b|answer_\d =|chapter\.check|✓", text)
    assert not re.findall(r"(?i)\b(?:drag|slider|click|hover|try this\.|download the)", text)


def rows(name, count, columns=1):
    cells = (
        "".join(f"<td>{name}{row}x{column}.</td>" for column in range(columns))
        for row in range(count)
    )
    return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"


def test_figures_and_tables_are_fitted_to_the_sheet(chromium, tmp_path):
    imsave(tmp_path / "figure.png", [[0, 1]])
    figure = '<figure><img src="figure.png" style="height: 500px"></figure>'
    long_title = " ".join(["A title that wraps"] * 6)
    parts = {  # the height of what comes first, in pixels of the 964 on a sheet, and what follows
        "near": (520, figure),
        "far": (720, figure),
        "short": (780, rows("s", 12)),
        "long": (880, rows("l", 30)),
        "wide": (0, f"<h1>{long_title}</h1>{rows('w', 1, 20)}"),
        "&quot;; \\": (0, "<p>Text</p>"),
    }
    body = "".join(
        f'<div data-head="{head}"><div style="height: {height}px"></div>{part}</div>'
        for head, (height, part) in parts.items()
    )
    style = Path(pdf.__file__).with_name("templates").joinpath("paper.css").read_text()
    page = tmp_path / "page.html"
    page.write_text(f"<!DOCTYPE html><style>body {{ margin: 0 }} {style}</style>{body}")
    with ThreadPoolExecutor() as pool:  # this thread may hold the other tests' Playwright
        pool.submit(pdf.print_pages, {page: tmp_path / "page.pdf"}, chromium).result()

    reader = PdfReader(tmp_path / "page.pdf")
    texts = [sheet.extract_text() for sheet in reader.pages]
    assert [len(sheet.images) for sheet in reader.pages[:3]] == [1, 0, 1]
    assert [text.count("x0.") for text in texts[3:7]] == [0, 12, 0, 30]
    assert "w0x19." in texts[7] and "wide" in texts[7] and '"; \\' in texts[8]
    assert [mark.title for mark in reader.outline] == [long_title]
    assert round(reader.pages[0].mediabox.width / 72 * 25.4) == 210
