"""A book of three small notebooks, with the real configuration, theme and front-page fragments."""

import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
FRAGMENTS = ("source", "hero", "findings", "scorecard")
TOC = """
format: jb-book
root: book/intro
parts:
  - {caption: One, numbered: 1, chapters: [file: notebooks/01-lasso-model]}
  - {caption: Two, numbered: 1, chapters: [file: notebooks/02-plain, file: notebooks/03-other]}
  - {caption: Guide, chapters: [file: book/guide/building, file: book/glossary]}
"""
GLOSSARY = """# Glossary

```{glossary}
Company
  Named in a table.

Lead
  An everyday word.

Pair
  Two stocks. [Chapter 1](../notebooks/01-lasso-model.ipynb)

Penalty
  Named in computed prose.

Small model
  Named in a title and on a card. [Chapter 2](../notebooks/02-plain.ipynb#the-end)

Sum
  An addition.

Price
  In the title of a user's data.
```
"""


def text(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


DATA = "data = None\nprices = None\nstocks = None\nstart = None\njumps = None\nresults = None\n"
CHAPTER = [
    text("# A small model\n\n**The question.** Is $a<b$? See [the end](02-plain.ipynb#the-end)."),
    code(f"{DATA}penalty = 0.1\nquery = None", "parameters"),
    code(
        "import matplotlib.pyplot as plt\n\n"
        "from stocknet_utils.chapters import Chapter, plain\n\n"
        "chapter = Chapter('lasso-model', globals())",
        "hide-input",
    ),
    text("## The idea\n\nAdd them up:\n\n$$\n\\sum_{i<j} \\rho_{ij}\n$$", "slide"),
    code(
        "name = chapter.panel.stocks['name'].iloc[0]\n"
        "figure, axes = plt.subplots(figsize=(7, 3))\n"
        "axes.plot([0, 1, 4])\n"
        "axes.set_title('The answer')\n"
        "chapter.figure(figure, 'network', caption=f'About {name}.', alt=f'\"A line\": {name}')",
        "hide-input",
        "slide-untitled",
    ),
    code(
        "chapter.say(f'The penalty is {penalty} for {plain(name)}.')\n"
        "chapter.headline(f'{plain(name)} leads.')",
        "remove-input",
        "slide",
    ),
    code(
        "# Slide: Who is in it\n#   Only the *first*\n#   three.\n"
        "chapter.table(chapter.panel.stocks, 'stocks', caption='Names.', rows=3)\nprint(prices)",
        "slide-table",
    ),
    text("Each has a name.", "same-slide"),
    code("chapter.save(chapter.panel.prices.rank(), 'daily')"),
    code("chapter.on_papers_data = True", "remove-input"),
    code("chapter.score({'links': 1130})\nchapter.needs('It needs labels.')", "remove-input"),
    text("## A pair\n\n`pair`, $pair$ and [a pair](02-plain.ipynb) lead to repairs."),
    text("Sums run over pairs, and pairs are many.\n\nA **pair** is two stocks."),
    text("## Exercises"),
    text("**Exercise 1 (by hand).** Store a third in `answer_1`. See Figure 1.1.", "exercise"),
    text("Divide the numerator.", "solution"),
    code("parts = 3\nanswer_1 = 1 / parts\nanswer_1", "solution"),
    code("chapter.check(answer_1, 2 / 6)", "self-check"),
]
PLAIN = [
    text("# Plain\n\nNo data here."),
    code("seed = 0\nnote = 'none'", "parameters"),
    code(
        "import os, sys, uuid\n"
        "print('run', uuid.uuid4(), 'threads', os.environ['OMP_NUM_THREADS'], 'note', repr(note))\n"
        "print('prefix', hash(tuple(sys.prefix.encode())))"
    ),
    text("## The end"),
]
OTHER = [text("# Other\n\nBack to [the model](01-lasso-model.ipynb)."), code("1 + 1")]


def write_notebook(path, cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)


def write_small_book(root):
    for part in ("_ext", "_static"):
        shutil.copytree(ROOT / "book" / part, root / "book" / part)
    shutil.copy(ROOT / "_config.yml", root)
    (root / "book/references.bib").touch()
    includes = (f"```{{include}} _generated/{name}.md\n```" for name in FRAGMENTS)
    (root / "book/intro.md").write_text("\n\n".join(["# Front", *includes]))
    (root / "book/glossary.md").write_text(GLOSSARY)
    (root / "book/guide").mkdir()
    includes = (f"```{{include}} ../_generated/{name}.md\n```" for name in ("record", "parameters"))
    (root / "book/guide/building.md").write_text("\n\n".join(["# Building", *includes]))
    (root / "notebooks").mkdir()
    notebooks = {"01-lasso-model": CHAPTER, "02-plain": PLAIN, "03-other": OTHER}
    for stem, cells in notebooks.items():
        write_notebook(root / f"notebooks/{stem}.ipynb", cells)
    (root / "_toc.yml").write_text(TOC)

    steps = np.random.default_rng(0).normal(0, 0.01, (80, 12))
    days = pd.bdate_range("2021-01-04", periods=80, name="date")
    tickers = [f"T{number}" for number in range(12)]
    pd.DataFrame(50 * np.exp(steps.cumsum(axis=0)), days, tickers).to_csv(root / "my prices.csv")
    names = ["<b>A&B</b> *x* $1$ =SUM(1)", *(f"Company {ticker}" for ticker in tickers[1:])]
    pd.DataFrame({"ticker": tickers, "name": names}).to_csv(root / "stocks.csv", index=False)
    return root


@pytest.fixture
def small_book(tmp_path):
    return write_small_book(tmp_path / "sources")


@pytest.fixture(scope="module")
def module_book(tmp_path_factory):
    return write_small_book(tmp_path_factory.mktemp("book") / "sources")


@pytest.fixture(scope="session")
def rewrite():
    """Replaces a notebook by a title and one cell of code."""
    return lambda path, source: write_notebook(path, [text("# Rewritten"), code(source)])
