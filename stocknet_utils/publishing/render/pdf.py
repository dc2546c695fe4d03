"""Printing with Chromium: the whole book, with and without solutions, or one page."""

import importlib.util
import os
import posixpath
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import Tag

from stocknet_utils.common.errors import BuildError, InputError
from stocknet_utils.publishing.render.markup import read_article, read_page, remove, write_template
from stocknet_utils.publishing.sources import Sources

WITH_SOLUTIONS, WITHOUT_SOLUTIONS = "book.pdf", "book-without-solutions.pdf"
_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def find_chromium() -> str:
    """The browser in ``STOCKNET_CHROMIUM``, else the system's, else Playwright's own."""
    if not importlib.util.find_spec("playwright"):
        raise InputError("Chromium is driven by Playwright; get it with `pip install playwright`")
    if chosen := os.environ.get("STOCKNET_CHROMIUM"):
        if found := shutil.which(chosen):
            return found
        raise InputError(f"STOCKNET_CHROMIUM is set to {chosen}, which is not a program")
    if found := next(filter(None, map(shutil.which, _BROWSERS)), None):
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if found := shutil.which(playwright.chromium.executable_path):
            return found
    raise InputError(
        "Chromium was not found. Install it (`apt install chromium`, Google Chrome, or "
        "`playwright install chromium`), or set STOCKNET_CHROMIUM to the program's path."
    )


def write_pdfs(sources: Sources, html: Path, folder: Path, chromium: str) -> None:
    """Print the site in ``html`` to two files in ``folder``."""
    contents = _contents(html, f"{sources.front_page}.html")
    pages = [entry["page"] for entry in contents if entry["page"]]
    articles = {page: read_article(html / page) for page in pages}
    _join(articles)
    cover = {key: sources.config.get(key, "") for key in ("title", "author")}
    document = html / "_print.html"
    folder.mkdir(exist_ok=True)
    with _printer(chromium) as to_pdf:
        for name, edition in ((WITH_SOLUTIONS, "With"), (WITHOUT_SOLUTIONS, "Without")):
            for article in articles.values():
                _set_solutions(article, shown=name == WITH_SOLUTIONS)
            write_template(
                "print.html",
                document,
                contents=contents,
                articles=articles.values(),
                edition=f"{edition} solutions",
                **cover,
            )
            to_pdf(document, folder / name)
    document.unlink()


def print_page(page: Path, pdf: Path, chromium: str) -> None:
    """Print one page as it stands."""
    with _printer(chromium) as to_pdf:
        to_pdf(page, pdf)


@contextmanager
def _printer(chromium: str) -> Iterator[Callable[[Path, Path], None]]:
    from playwright.sync_api import Error, sync_playwright

    def to_pdf(page: Path, pdf: Path) -> None:
        tab.emulate_media(media="print")
        tab.goto(page.as_uri(), timeout=0)
        tab.evaluate("document.fonts.ready.then(() => {})")
        tab.pdf(path=pdf, prefer_css_page_size=True, outline=True, tagged=True)

    try:
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=chromium).new_page()
            yield to_pdf
    except Error as error:
        raise BuildError(f"{chromium} could not print the PDF: {error.message}") from None


def _contents(html: Path, front_page: str) -> list[dict[str, str]]:
    """The sidebar's pages in order, with the parts' captions as entries that have no page."""
    entries = [{"text": "Introduction", "page": front_page}]
    for item in read_page(html / front_page).select("nav.bd-links :is(p.caption, a.internal)"):
        page = _resolve(front_page, str(item["href"]))[0] if item.name == "a" else ""
        if page != front_page:
            entries.append({"text": item.get_text().strip(), "page": page})
    return entries


def _resolve(page: str, address: str) -> tuple[str, str]:
    """The file and the fragment that a relative address on a page leads to."""
    parts = urlsplit(address)
    path = posixpath.join(posixpath.dirname(page), unquote(parts.path)) if parts.path else page
    return posixpath.normpath(path), unquote(parts.fragment)


def _join(articles: dict[str, Tag]) -> None:
    """Point links into the one document: a link to a file would publish its absolute path."""
    targets = {
        (page, str(element["id"])): element
        for page, article in articles.items()
        for element in article.select("[id]")
    }
    for page, article in articles.items():
        article["id"] = page
        for image in article.select("img[src]:not([src^='data:'])"):
            image["src"] = _resolve(page, str(image["src"]))[0]
        for link in article.select("a[href]"):
            if urlsplit(str(link["href"])).scheme:
                continue
            file, fragment = _resolve(page, str(link["href"]))
            if (file, fragment) in targets:
                anchor = f"{file}--{fragment}"  # every chapter has its own "#exercises"
                targets[file, fragment].insert(0, Tag(name="span", attrs={"id": anchor}))
                link["href"] = f"#{anchor}"
            elif file in articles:
                link["href"] = f"#{file}"
            else:
                link.unwrap()


def _set_solutions(article: Tag, *, shown: bool) -> None:
    if not shown:
        remove(article, "details.solution")
    for folded in article.select("details"):
        folded["open"] = ""
