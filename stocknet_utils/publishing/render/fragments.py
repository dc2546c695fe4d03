"""The computed Markdown that prose pages include from ``book/_generated``."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

from stocknet_utils.chapters.outputs import plain
from stocknet_utils.chapters.parameters import SHARED_PARAMETERS, Parameters
from stocknet_utils.chapters.prose import joined
from stocknet_utils.chapters.scorecard import for_reading
from stocknet_utils.common.wording import counted
from stocknet_utils.publishing.cells import mark, outputs_of_kind, title
from stocknet_utils.publishing.render.pages import div, explorer_id, figure_markdown
from stocknet_utils.publishing.sources import Notebook, Sources

_HERO_FIGURE = "network"
_HERO_CHAPTER = "lasso-model"
_HIGHLIGHTS = ("spurious-links", "lasso-embeddings", "portfolios")
_EXAMPLE = '<a href="../../report/report.html">See the report on this book\'s data.</a>'
_RULE = "/book/scorecard.md#how-a-verdict-is-reached"
_VERDICTS = {
    "agrees": ("agrees", "agree", " with the published value (as a rule, within 5%)"),
    "close": ("is close", "are close", " (within 15%)"),
    "differs": ("differs", "differ", ""),
}


def write_fragments(
    sources: Sources,
    executed: Mapping[str, NotebookNode],
    record: Mapping[str, Any],
    scores: pd.DataFrame,
    stage: Path,
) -> None:
    """Write every fragment, empty where this build has nothing for it."""
    chapters = [(n, executed[n.stem]) for n in sources.notebooks if n.stem in executed]
    fragments = {
        "source": _source(record["data"]),
        "hero": _hero(chapters, stage),
        "highlights": _findings([c for c in chapters if c[0].name in _HIGHLIGHTS]),
        "findings": _findings([c for c in chapters if c[0].name not in _HIGHLIGHTS]),
        "tally": _tally(scores, rule=_RULE),
        "scorecard": _scorecard(scores, chapters),
        "record": _record(record),
        "example": _EXAMPLE if "report" in executed else "",
        "parameters": _parameters(sources.notebooks),
    }
    folder = stage / "book" / "_generated"
    folder.mkdir(exist_ok=True)
    for name, text in fragments.items():
        (folder / f"{name}.md").write_text(f"{text}\n", encoding="utf-8")


def _source(data: Sequence[Mapping[str, Any]]) -> str:
    titles = " and ".join(dict.fromkeys(plain(entry["title"]) for entry in data))
    text = f"**Data in this book:** {titles}."
    if any(entry["source"] == "simulated" for entry in data):
        text += " No real company is in it: `stocknet build --data papers` uses real prices."
    return div(text, "output-source")


def _hero(chapters: Sequence[tuple[Notebook, NotebookNode]], stage: Path) -> str:
    for chapter, notebook in chapters:
        for figure in outputs_of_kind(notebook, "figure"):
            if (chapter.name, mark(figure)["name"]) == (_HERO_CHAPTER, _HERO_FIGURE):
                caption = (
                    "A market as a network. Each dot is a stock. Blue links join stocks that move "
                    "together, and orange ones stocks that seem to move apart."
                )
                for explorer in list(outputs_of_kind(notebook, "explorer"))[:1]:
                    place = f"../notebooks/{chapter.stem}.html#{explorer_id(explorer)}"
                    caption += f' <a href="{place}">Explore it</a>.'
                return figure_markdown(figure, chapter.stem, stage, caption=caption, style="hero")
    return ""


def _findings(chapters: Sequence[tuple[Notebook, NotebookNode]]) -> str:
    items = [
        f"- [{_numbered(chapter, notebook)}](/notebooks/{chapter.path.name}) "
        + " ".join(mark(headline)["text"].split())
        for chapter, notebook in chapters
        for headline in outputs_of_kind(notebook, "headline")
    ]
    return div("\n".join(items), "findings") if items else ""


def _numbered(chapter: Notebook, notebook: NotebookNode) -> str:
    return (f"Chapter {chapter.number}: " if chapter.number else "") + title(notebook)


def _tally(scores: pd.DataFrame, *, rule: str = "") -> str:
    """How many figures got each verdict, each linked to ``rule`` where that is an address."""
    if scores.empty:
        return (
            "No chapter of this build ran on the papers' own data and settings, so it compares no "
            "figure with theirs. `stocknet build --data papers` does."
        )
    parts = []
    for verdict, (one, several, meaning) in _VERDICTS.items():
        if count := int((scores["verdict"] == verdict).sum()):
            badge = _badge(verdict, f"{count} {one if count == 1 else several}")
            parts.append(f"{f'[{badge}]({rule})' if rule else badge}{meaning}")
    figures = counted(len(scores), "published figure")
    return f"We recomputed {figures}: {joined(parts)}."


def _scorecard(scores: pd.DataFrame, chapters: Sequence[tuple[Notebook, NotebookNode]]) -> str:
    """A table for each section that scored, under a link to that section."""
    parts = [_tally(scores)]
    for chapter, notebook in chapters:
        for heading, claims in _scored_sections(notebook):
            shown = for_reading(scores[scores["id"].isin(claims)]).reset_index().map(plain)
            shown["Verdict"] = shown["Verdict"].map(_badge)
            place = f"/notebooks/{chapter.path.name}#{default_slugify(heading)}"
            parts.append(f"**[{_numbered(chapter, notebook)}]({place})**")
            table = _table(list(shown.columns), shown.to_numpy(), right=("Paper", "Ours"))
            parts.append(div(table, "scorecard"))
    if not scores.empty:
        parts.append('<a href="../downloads/scorecard.csv">Download the scorecard (CSV)</a>')
    return "\n\n".join(parts)


def _scored_sections(notebook: NotebookNode) -> Iterator[tuple[str, list[str]]]:
    """The heading above each table of published figures, and the ids of its rows."""
    heading = ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#{1,3} +(.*)", cell.source, re.MULTILINE)][-1]
        for output in cell.get("outputs", []):
            if mark(output)["kind"] == "score":
                yield heading, mark(output)["claims"].split()


def _badge(verdict: str, word: str = "") -> str:
    return f'<span class="verdict verdict-{verdict}">{word or verdict}</span>'


def _record(record: Mapping[str, Any]) -> str:
    given = ", ".join(
        f"`{name}` = {plain(json.dumps(value, ensure_ascii=False))}"
        for name, value in record["parameters"].items()
    )
    parts = [f"Parameters set for this build: {given or 'none'}."]
    data = [
        [
            plain(entry["title"]),
            f"{entry['stocks']:,}",
            f"{entry['rows']:,}",
            f"{entry['first']} to {entry['last']}" if entry["first"] else "none",
            f"`{entry['sha256'][:12]}`",
        ]
        for entry in record["data"]
    ]
    parts.append(
        _table(["Data", "Stocks", "Rows", "Dates", "Hash"], data, right=("Stocks", "Rows"))
    )
    if files := [[plain(file["name"]), f"`{file['sha256'][:12]}`"] for file in record["files"]]:
        parts.append(_table(["File", "Hash"], files))
    versions = ", ".join(f"{name} {plain(number)}" for name, number in record["versions"].items())
    parts.append(f"Versions: {versions}. Hash of the package's source: `{record['source_hash']}`.")
    parts.append('<a href="../../downloads/build.json">Download the record (JSON)</a>')
    return "\n\n".join(parts)


def _parameters(notebooks: Sequence[Notebook]) -> str:
    rows, notebooks = [], [notebook for notebook in notebooks if notebook.defaults]
    schemas = Parameters.model_json_schema()["properties"]
    for name, field in Parameters.model_fields.items():
        takers = [notebook for notebook in notebooks if name in notebook.defaults]
        links = (f"[{n.stem.split('-')[0].lstrip('0')}](/notebooks/{n.path.name})" for n in takers)
        where = (
            "all"
            if len(takers) == len(notebooks) or name in SHARED_PARAMETERS
            else ", ".join(links)
        )
        meaning = " ".join((field.description or "").split())
        if choices := _choices(schemas[name]):
            meaning += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
        default = "" if field.default is None else f"`{field.default}`"
        rows.append([f"`{name}`", default, meaning, where])
    return div(_table(["Parameter", "Default", "Meaning", "Chapters"], rows), "wide-table")


def _choices(schema: Mapping[str, Any]) -> list[str]:
    return [choice for option in schema.get("anyOf", [schema]) for choice in option.get("enum", [])]


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[str] = ()) -> str:
    rule = ["---:" if head in right else ":---" for head in heads]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, rule, *rows])
