"""Reading the built pages, from which the slides and the PDF are made."""

import re
from pathlib import Path
from typing import Any

import jinja2
from bs4 import BeautifulSoup, Tag

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True
)
_FOLDED_CODE = re.compile(r'<details class="[^"]*\bhide above-input">.*?</details>', re.DOTALL)


def read_page(path: Path) -> BeautifulSoup:
    """A built page."""
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def read_article(path: Path) -> Tag:
    """A built page's content, without what only makes sense on the site."""
    text = path.read_text(encoding="utf-8")
    # What is cut here, most of it folded code, would be slow to parse.
    text = _FOLDED_CODE.sub("", text[text.index("<article") : text.rindex("</article>")])
    article = BeautifulSoup(text, "html.parser").select("article.bd-article")[0]
    remove(article, "script, .headerlink, .chapter-links, details.hide, .toctree-wrapper")
    for link in article.select("a.image-reference, a.glossary-term"):
        link.unwrap()
    return article


def remove(tree: Tag, selector: str) -> None:
    """Take out the elements that match a CSS selector."""
    for element in tree.select(selector):
        element.extract()


def write_template(template: str, path: Path, **values: Any) -> None:
    """Fill in one of the package's templates."""
    path.write_text(_TEMPLATES.get_template(template).render(values), encoding="utf-8")
