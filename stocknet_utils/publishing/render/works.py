"""The works that a page cites, as a list for the reader and as BibTeX."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from bs4 import Tag
from pybtex.backends.plaintext import Backend
from pybtex.database import Entry
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from stocknet_utils.common.errors import InputError


@dataclass(frozen=True, order=True)
class Work:
    """One entry: in words, its address if it has one, and as it is written in the file."""

    words: str
    address: str
    bibtex: str


def cited_works(page: Tag, files: Iterable[Path]) -> list[Work]:
    """The entries that the page links to. A link to the book's list is pointed at the page's."""
    known: dict[str, tuple[Entry, str]] = {}
    for path in files:
        text = path.read_text("utf-8")
        try:
            entries = Parser().parse_string(text).entries
        except PybtexError as error:
            raise InputError(f"{path}: {error}") from None
        for block, key in re.findall(r"(^@\w+\s*\{\s*([^,\s]+).*?)(?=^@|\Z)", text, re.M | re.S):
            if entry := entries.get(key):
                known.setdefault(_address(entry) or key.lower(), (entry, block.strip()))
    cited = set()
    for link in page.select("a[href]"):
        name = unquote(str(link["href"]))
        if name.endswith("book/references.md"):
            link["href"] = "#references"
            words = unicodedata.normalize("NFKD", link.get_text()).encode("ascii", "ignore")
            name = "".join(re.findall(r"^\w+|\d{4}", words.decode())).lower()
        cited.add(name)
    found = (known[name] for name in cited & known.keys())
    return sorted(Work(_words(entry), _address(entry), block) for entry, block in found)


def _address(entry: Entry) -> str:
    if "doi" in entry.fields:
        return f"https://doi.org/{entry.fields['doi']}"
    return f"https://arxiv.org/abs/{entry.fields['eprint']}" if "eprint" in entry.fields else ""


def _words(entry: Entry) -> str:
    fields = entry.fields
    authors = ", ".join(
        " ".join(person.prelast_names + person.last_names)
        + ","
        + "".join(f" {_text(name)[:1]}." for name in person.first_names + person.middle_names)
        for person in entry.persons.get("author", [])
    )
    venue = fields.get("journal") or fields.get("booktitle") or fields.get("publisher")
    where = ", ".join(filter(None, [venue, fields.get("volume"), fields.get("pages")]))
    parts = [f"{authors} ({fields.get('year', 'no date')})", fields.get("title"), where]
    return " ".join(re.sub(r"(?<![.?])$", ".", _text(part)) for part in parts if part)


def _text(latex: str) -> str:
    return Text.from_latex(latex).render(Backend())  # to find it by name takes longer than all else
