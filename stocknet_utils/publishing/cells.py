"""Reading the tags and marks that notebooks carry."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from stocknet_utils.common.errors import InputError


def tagged(cell: NotebookNode, *tags: str) -> bool:
    """Whether the cell has any of the tags."""
    return not set(tags).isdisjoint(cell.metadata.get("tags", []))


def mark(output: NotebookNode) -> dict[str, str]:
    """What ``Chapter`` recorded about an output: its ``kind``, and details of that kind."""
    return output.get("metadata", {}).get("stocknet", {"kind": ""})


def outputs_of_kind(notebook: NotebookNode, kind: str) -> Iterator[NotebookNode]:
    """The outputs of one kind, in order."""
    for cell in notebook.cells:
        yield from (output for output in cell.get("outputs", []) if mark(output)["kind"] == kind)


def private_files(notebook: NotebookNode) -> set[str]:
    """The names of the saved results that could give the prices away."""
    return {mark(output)["name"] for output in outputs_of_kind(notebook, "private")}


def title(notebook: NotebookNode) -> str:
    """The first heading, as Markdown."""
    lines = (
        line
        for cell in notebook.cells
        if cell.cell_type == "markdown"
        for line in cell.source.splitlines()
    )
    return next((line[2:].strip() for line in lines if line.startswith("# ")), "Untitled")


def read_notebook(path: Path, content: bytes | None = None) -> nbformat.NotebookNode:
    """Read a notebook, or the ``content`` that it had, or say why that fails."""
    try:
        return nbformat.reads((content or path.read_bytes()).decode(), as_version=4)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a notebook: {error}") from None
