"""A chapter's results as a zip, with an index from the numbers on its page to the files."""

import zipfile
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from stocknet_utils.chapters.outputs import csv_bytes
from stocknet_utils.publishing.cells import mark, private_files
from stocknet_utils.publishing.sources import files_under

_WITHHELD = "not in the download, since it could give the prices away"


def write_archive(notebook: NotebookNode, results: Path, path: Path) -> None:
    """Zip every file in ``results`` that is not private, and beside that folder its index."""
    private = private_files(notebook)
    files = {
        file.relative_to(results.parent).as_posix(): file
        for file in files_under(results)
        if file.name not in private
    }
    marks = (mark(output) for cell in notebook.cells for output in cell.get("outputs", []))
    rows = [
        (
            each["label"],
            _WITHHELD if each["file"] in private else f"{results.name}/{each['file']}",
            " ".join(each["caption"].split()),
        )
        for each in marks
        if "file" in each
    ]
    numbered = {file for _, file, _ in rows}
    rows += [("", name, "") for name in files if name not in numbered]
    index = pd.DataFrame(rows, columns=["number", "file", "caption"])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{results.name}-index.csv", csv_bytes(index))
        for name, file in files.items():
            archive.write(file, name)
