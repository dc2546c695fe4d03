"""Printing with Chromium: the whole book, with and without solutions, or one page."""

import asyncio
import importlib.util
import os
import posixpath
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bs4 import Tag

from stocknet_utils.common.errors import BuildError, InputError
from stocknet_utils.publishing.render.markup import read_article, read_page, remove, write_template
from stocknet_utils.publishing.sources import Sources

WITH_SOLUTIONS, WITHOUT_SOLUTIONS = "book.pdf", "book-without-solutions.pdf"
_PAGINATE = Path(__file__).with_name("templates") / "paginate.js"
_BROWSERS = (
    "chromium-headless-shell",  # it opens a page in under half the time
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


class _Chapter(NamedTuple):
    """What starts on a new sheet: a page of the site and those below it, each with its title."""

    part: str
    titles: dict[str, str]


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
    chapters = _chapters(html, f"{sources.front_page}.html")
    articles = {page: _for_paper(html / page) for each in chapters for page in each.titles}
    _join(articles)
    cover = {key: sources.config.get(key, "") for key in ("title", "author")}
    folder.mkdir(exist_ok=True)
    solved = {page: str(article) for page, article in articles.items()}
    unsolved = solved.copy()
    for page, article in articles.items():
        if article.find("details", class_="solution"):
            remove(article, "details.solution")
            unsolved[page] = str(article)
    files = {}
    for name, edition, texts in (
        (WITH_SOLUTIONS, "With", solved),
        (WITHOUT_SOLUTIONS, "Without", unsolved),
    ):
        document = html / f"_{name}.html"
        write_template(
            "print.html", document, chapters=chapters, articles=texts, edition=edition, **cover
        )
        files[document] = folder / name
    print_pages(files, chromium)
    for document in files:
        document.unlink()


def print_pages(files: dict[Path, Path], chromium: str) -> None:
    """Print each page to its PDF, all at once.

    An element with a ``data-head`` starts a sheet, and gives its sheets that running head.
    """
    from playwright.async_api import Browser, Error, async_playwright

    async def print_one(browser: Browser, page: Path) -> None:
        tab = await browser.new_page()
        await tab.emulate_media(media="print")
        await tab.goto(page.as_uri(), timeout=0)
        await tab.evaluate(_PAGINATE.read_text("utf-8"))
        await tab.pdf(path=files[page], prefer_css_page_size=True, outline=True, tagged=True)

    async def print_all() -> None:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=chromium)
            await asyncio.gather(*(print_one(browser, page) for page in files))

    try:
        asyncio.run(print_all())
    except Error as error:
        raise BuildError(f"{chromium} could not print the PDF: {error.message}") from None


def _chapters(html: Path, front_page: str) -> list[_Chapter]:
    """The sidebar's pages, in order."""
    chapters, part = [_Chapter("", {front_page: "Introduction"})], ""
    for item in read_page(html / front_page).select("nav.bd-links :is(p.caption, a.internal)"):
        text = item.get_text().strip()
        if item.name == "p":
            part = text
        elif (page := _resolve(front_page, str(item["href"]))[0]) != front_page:
            if len(item.find_parents("li")) == 1:
                chapters.append(_Chapter(part, {}))
            chapters[-1].titles[page] = text
    return chapters


def _for_paper(page: Path) -> Tag:
    """A page's content, unfolded, and without what asks for a kernel or a pointer."""
    article = read_article(page)
    remove(article, ".tag_self-check")
    for folded in article.find_all("details"):
        folded["open"] = ""
    for link in article.select(".hero a:-soup-contains('Explore it')"):
        link.insert_after(" on the site")
    for explorer in article.select("figure:has(.stocknet-explorer)"):
        explorer.select("figcaption p")[0].append(
            " This is a still of the site's interactive view."
        )
        section = explorer.find_parent("section") or article
        for invitation in section.select("p:has(> strong:-soup-contains('Try this'))"):
            invitation.extract()
    return article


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
        for element in article.find_all(id=True)
    }
    linked = {}
    for page, article in articles.items():
        article["id"] = page
        for image in article.select("img[src]:not([src^='data:'])"):
            image["src"] = _resolve(page, str(image["src"]))[0]
        for link in article.find_all("a", href=True):
            if urlsplit(str(link["href"])).scheme:
                continue
            file, fragment = _resolve(page, str(link["href"]))
            if (file, fragment) in targets:
                anchor = f"{file}--{fragment}"  # every chapter has its own "#exercises"
                linked[anchor] = targets[file, fragment]
                link["href"] = f"#{anchor}"
            elif file in articles:
                link["href"] = f"#{file}"
            elif link.parent and link.parent.name == "p" and link.parent.text == link.text:
                link.parent.extract()  # such as "Download the scorecard"
            else:
                link.unwrap()
    for anchor, target in linked.items():
        target.insert(0, Tag(name="span", attrs={"id": anchor}))
