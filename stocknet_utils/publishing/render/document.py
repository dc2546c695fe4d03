"""An executed report as one page that needs no other file, and the files that go beside it."""

import json
import shlex
import shutil
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from nbformat import NotebookNode

from stocknet_utils.chapters.contents import package_root
from stocknet_utils.chapters.parameters import SHARED_PARAMETERS
from stocknet_utils.publishing.cells import (
    mark,
    outputs_of_kind,
    private_files,
    read_notebook,
    tagged,
)
from stocknet_utils.publishing.record import build_record
from stocknet_utils.publishing.render import latex
from stocknet_utils.publishing.render.markup import write_template
from stocknet_utils.publishing.render.works import cited_works
from stocknet_utils.publishing.runs import Run
from stocknet_utils.publishing.sources import Sources, files_under

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_FOLDERS = {".csv": "tables", ".pdf": "figures"}
_OPTIONS = (*SHARED_PARAMETERS, "factors", "event")
_STYLE, _BIBLIOGRAPHY = "book/_static/content.css", "book/references.bib"


def write_report(sources: Sources, run: Run, page: Path) -> None:
    """Write the page, and beside it every result that does not give the prices away."""
    notebook, record = read_notebook(run.notebook_path), build_record([run], run.task.injected)
    cells = sorted(notebook.cells, key=lambda cell: not tagged(cell, "opening"))
    body = BeautifulSoup("\n".join(part for cell in cells for part in _parts(cell)), "html.parser")
    works = cited_works(body, [root / _BIBLIOGRAPHY for root in (sources.root, package_root())])
    folder = page.parent
    folder.mkdir(exist_ok=True)
    heading = body.select_one("h1")
    write_template(
        "report.html",
        page,
        title=heading.get_text() if heading else "Report",
        style=(package_root() / _STYLE).read_text("utf-8"),
        body=body.decode(),
        command=command(record["parameters"]),
        record=record,
        works=works,
    )
    (folder / "references.bib").write_text("".join(f"{w.bibtex}\n\n" for w in works), "utf-8")
    (folder / "record.json").write_text(json.dumps(record, indent=2), "utf-8")
    _copy_results(notebook, run.folder / "results", folder)


def command(values: Mapping[str, Any]) -> str:
    """The command line that sets these parameters.

    Examples
    --------
    >>> command({"prices": "my prices.csv", "columns": {"date": "Day"}, "seed": 1})
    "stocknet report --prices 'my prices.csv' --column date Day -p seed 1"
    """
    words = ["stocknet", "report"]
    for name, value in values.items():
        option = f"--{name.replace('_', '-')}"
        if value is None:
            continue
        if name == "columns":
            words += [word for pair in value.items() for word in ("--column", *pair)]
        elif name == "members_only":
            words += [option] * value
        else:
            text = value if isinstance(value, str) else json.dumps(value)
            words += [option, text] if name in _OPTIONS else ["-p", name, text]
    return shlex.join(words)


def _parts(cell: NotebookNode) -> Iterator[str]:
    """A cell's prose or outputs as HTML. The page shows no code."""
    if tagged(cell, "remove-cell", "remove-output"):
        return
    if cell.cell_type == "markdown":
        yield _MARKDOWN.render(cell.source)
    for output in cell.get("outputs", []):
        details, data = mark(output), output.get("data", {"text/plain": output.get("text", "")})
        if details["kind"] == "caption":
            continue
        if "image/png" in data:
            yield _figure(data["image/png"], details)
        elif "text/html" in data:
            yield data["text/html"]
        elif "text/markdown" in data:
            text = _MARKDOWN.render(data["text/markdown"])
            boxed = details["kind"] in ("source", "needs")
            yield f'<div class="output-{details["kind"]}">{text}</div>' if boxed else text
        elif data.get("text/plain"):
            yield f"<pre>{escape(data['text/plain'])}</pre>"


def _figure(png: str, details: Mapping[str, str]) -> str:
    alt = escape(" ".join(details.get("alt", "").split()))
    caption = ""
    if details["kind"] == "figure":
        number = f'<b class="caption-number">{details["label"]}.</b>'
        caption = f"<figcaption><p>{number} {escape(details['caption'])}</p></figcaption>"
    image = f'<img alt="{alt}" src="data:image/png;base64,{png.strip()}">'
    return f'<figure class="chapter-figure">{image}{caption}</figure>'


def _copy_results(notebook: NotebookNode, results: Path, folder: Path) -> None:
    private = private_files(notebook)
    shown = {mark(each)["name"]: each.data for each in outputs_of_kind(notebook, "table")}
    for file in files_under(results):
        if file.name in private or file.suffix == ".html":  # an explorer is in the page
            continue
        target = folder / _FOLDERS.get(file.suffix, "") / file.name
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, target)
        if file.suffix == ".csv":
            data = shown.get(file.stem)
            table = latex.from_html(data["text/html"], file.stem) if data else latex.from_csv(file)
            target.with_suffix(".tex").write_text(table, "utf-8")
