"""Each citation names a work in the list of references, and each work there is cited."""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from pybtex.database import parse_file

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
REPORT = ROOT / "notebooks/report.ipynb"
CITATION = re.compile(
    r"\[([^][()]+?),? \(?(\d{4})\)?\]\(((?:https://(?:doi|arxiv)|../book/ref)[^)]*)\)"
)


def as_cited(entry):
    names = [
        " ".join(person.prelast_names + person.last_names).strip("{}")
        for person in entry.persons["author"]
    ]
    fields, address = entry.fields, "../book/references.md"
    if "doi" in fields:
        address = f"https://doi.org/{fields['doi']}"
    elif "eprint" in fields:
        address = f"https://arxiv.org/abs/{fields['eprint']}"
    return " and ".join(names) if len(names) < 3 else f"{names[0]} et al.", fields["year"], address


WORKS = {as_cited(entry) for entry in parse_file(ROOT / "book/references.bib").entries.values()}


def citations(text):
    return {
        (" ".join(who.split()), year, unquote(url)) for who, year, url in CITATION.findall(text)
    }


def cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_cites_listed_works_and_ends_with_further_reading(path):
    texts = cells(path)
    assert citations("\n".join(texts)) - WORKS == set()
    assert texts[-1].startswith("## Further reading")
    assert citations(texts[-1])


def test_every_listed_work_is_cited():
    text = "\n".join(source for path in [*CHAPTERS, REPORT] for source in cells(path))
    assert WORKS - citations(text) == set()


def test_the_report_cites_listed_works():
    cited = citations("\n".join(cells(REPORT)))
    assert len(cited) > 10 and cited <= WORKS
