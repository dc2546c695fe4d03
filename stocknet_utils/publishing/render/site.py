"""The chapters on the site: their pages, downloads and slides."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import nbformat

from stocknet_utils.publishing.cells import read_notebook
from stocknet_utils.publishing.render.archive import write_archive
from stocknet_utils.publishing.render.pages import chapter_page, placeholder_page
from stocknet_utils.publishing.render.pdf import WITH_SOLUTIONS, WITHOUT_SOLUTIONS
from stocknet_utils.publishing.render.slides import deck_name, has_slides, write_deck
from stocknet_utils.publishing.sources import Sources


def stage_pages(
    sources: Sources,
    executed: Mapping[str, nbformat.NotebookNode],
    built: Path,
    stage: Path,
    *,
    pdf: bool,
) -> None:
    """Lay out the pages in ``stage``, and each chapter's downloads in ``built/html``.

    ``executed`` holds the notebooks by stem; ``built`` has their files and results already.
    """
    downloads = built / "html" / "downloads"
    downloads.mkdir(parents=True)
    for notebook in sources.notebooks:
        stem, file_name = notebook.stem, notebook.path.name
        if stem in executed:
            shutil.copyfile(built / "notebooks" / file_name, downloads / file_name)
            links = {"Slides": deck_name(stem)} if has_slides(executed[stem]) else {}
            links["Notebook"] = f"../downloads/{file_name}"
            if (results := built / "results" / notebook.name).is_dir():
                write_archive(executed[stem], results, downloads / f"{stem}-results.zip")
                links["Results (zip)"] = f"../downloads/{stem}-results.zip"
            if pdf:
                links["Book (PDF)"] = f"../downloads/{WITHOUT_SOLUTIONS}"
                links["Book with solutions (PDF)"] = f"../downloads/{WITH_SOLUTIONS}"
            page = chapter_page(executed[stem], stem, links, stage)
        else:
            page = placeholder_page(read_notebook(notebook.path), notebook.name)
        nbformat.write(page, stage / "notebooks" / file_name)


def write_decks(executed: Mapping[str, nbformat.NotebookNode], html: Path, title: str) -> None:
    """Cut the slides from the rendered pages of these notebooks."""
    for stem, notebook in executed.items():
        if has_slides(notebook) and (page := html / "notebooks" / f"{stem}.html").exists():
            write_deck(notebook, page, title)
