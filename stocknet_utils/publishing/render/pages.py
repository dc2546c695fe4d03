"""Turning an executed notebook into the page that Jupyter Book renders."""

import base64
import copy
import itertools
import json
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from stocknet_utils.chapters.outputs import plain
from stocknet_utils.publishing.cells import mark, tagged, title
from stocknet_utils.publishing.render.slides import mark_for_deck

_FENCE = "`" * 8  # longer than any fence that a cell holds


def chapter_page(
    notebook: NotebookNode, stem: str, links: dict[str, str], stage: Path
) -> NotebookNode:
    """The page of a chapter, with ``links`` under its title. Its figures go into ``stage``."""
    page = copy.deepcopy(notebook)
    for place, cell in enumerate(page.cells):
        box = mark_for_deck(cell, place)
        if cell.cell_type == "code":
            outputs = filter(_is_shown, cell.outputs)
            cell.outputs = [_for_page(output, stem, stage) for output in outputs]
        elif box:
            cell.source = _boxed(cell.source, box)
    page.cells = _fold_solutions(_fold_parameters(page.cells))
    bar = " ".join(f'<a href="{address}">{label}</a>' for label, address in links.items())
    nav = f'\n\n<nav class="chapter-links" aria-label="This chapter">{bar}</nav>\n'
    for cell in page.cells:
        if cell.cell_type == "markdown" and (heading := re.search(r"^# .*", cell.source, re.M)):
            cell.source = cell.source[: heading.end()] + nav + cell.source[heading.end() :]
            break
    return page


def placeholder_page(source: NotebookNode, name: str) -> NotebookNode:
    """Stands in for a chapter that ``--only`` left out, so that links to it still work."""
    prose = "\n".join(cell.source for cell in source.cells if cell.cell_type == "markdown")
    notice = f"This build left the chapter out. Add `--only {name}` to run it too."
    headings = re.findall(r"^###? .*", prose, re.M)
    text = "\n\n".join([f"# {title(source)}", div(notice, "output-needs"), *headings])
    return new_notebook(cells=[new_markdown_cell(text)], metadata=source.metadata)


def figure_markdown(
    output: NotebookNode, stem: str, stage: Path, *, caption: str, style: str = ""
) -> str:
    """A figure with alt text, and a caption in Markdown. Writes its picture."""
    details = mark(output)
    picture = f"figures/{stem}-{_safe(details['name'])}.png"
    (stage / picture).parent.mkdir(parents=True, exist_ok=True)
    (stage / picture).write_bytes(base64.b64decode(output.data["image/png"]))
    return (
        f"{_FENCE}{{figure}} /{picture}\n"
        f":alt: {json.dumps(' '.join(details['alt'].split()), ensure_ascii=False)}\n"
        f":width: {output.metadata['image/png']['width']}px\n"
        f":figclass: chapter-figure {style}\n\n"
        f"{caption}\n{_FENCE}"
    )


def explorer_id(output: NotebookNode) -> str:
    """The id of an explorer's figure on its page."""
    return f"explorer-{_safe(mark(output)['name'])}"


def div(markdown: str, style: str) -> str:
    """Markdown inside an element of the CSS class ``style``."""
    return f"{_FENCE}{{div}} {style}\n\n{markdown}\n{_FENCE}"


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def _is_shown(output: NotebookNode) -> bool:
    """Captions move into their figures; empty HTML is a headline or a spent progress bar."""
    return mark(output)["kind"] != "caption" and output.get("data") != {"text/html": ""}


def _for_page(output: NotebookNode, stem: str, stage: Path) -> NotebookNode:
    details = mark(output)
    if details["kind"] == "figure":
        number = f'<span class="caption-number">{details["label"]}.</span>'
        text = figure_markdown(output, stem, stage, caption=f"{number} {plain(details['caption'])}")
    elif details["kind"] in ("source", "needs"):
        text = div(output.data["text/markdown"], f"output-{details['kind']}")
    elif details["kind"] == "explorer":
        with_id = f'<figure id="{explorer_id(output)}"'
        output.data["text/html"] = output.data["text/html"].replace("<figure", with_id, 1)
        return output
    else:
        return output
    return new_output("display_data", {"text/markdown": text})


def _boxed(markdown: str, style: str) -> str:
    """Box a cell's text, but not the headings that open it: in a box they start no section."""
    headings = re.match(r"(\s*#+ .*)*", markdown)
    end = headings.end() if headings else 0
    return f"{markdown[:end]}\n\n{div(markdown[end:].strip(), style)}"


def _fold_parameters(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Show the defaults and this build's values as one folded cell."""
    injected = [cell for cell in cells if tagged(cell, "injected-parameters")]
    overrides = "\n".join(cell.source.partition("\n")[2] for cell in injected).strip()
    for cell in cells:
        if tagged(cell, "parameters"):
            cell.source += f"\n\n# Set for this build\n{overrides}" if overrides else ""
            cell.metadata.tags.append("hide-input")
            cell.metadata["mystnb"] = {
                "code_prompt_show": "Show parameters",
                "code_prompt_hide": "Hide parameters",
            }
    return [cell for cell in cells if cell not in injected]


def _fold_solutions(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Fold each run of solution cells, together with the self-check that confirms it."""
    folded = []
    for _, group in itertools.groupby(cells, lambda cell: tagged(cell, "solution", "self-check")):
        run = list(group)
        if any(tagged(cell, "solution") for cell in run):
            opening = new_markdown_cell('<details class="solution"><summary>Solution</summary>')
            run = [opening, *run, new_markdown_cell("</details>")]
        folded += run
    return folded
