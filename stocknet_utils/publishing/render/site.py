"""Assembling the site: the stage, Sphinx, the slides and the downloads."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import yaml

from stocknet_utils.common.errors import BuildError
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
    sources.copy(stage, ["_toc.yml", "book", "notebooks"])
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


def render_site(config: Mapping[str, Any], stage: Path, html: Path, cores: int) -> None:
    """Run Sphinx on the stage, with warnings as errors, and cut the slides from its pages."""
    (stage / "_config.yml").write_text(yaml.safe_dump(dict(config)), encoding="utf-8")
    sphinx = subprocess.run(
        [sys.executable, "-m", f"{__package__}._jupyter_book", str(cores)],
        cwd=stage,
        env=os.environ | {"NO_COLOR": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if sphinx.returncode:
        # Jupyter Book ends a failed build with a traceback of its own, which adds nothing.
        faults = sphinx.stderr.rpartition("Traceback (most recent")[0].strip() or sphinx.stderr
        report = faults.replace(f"{stage}{os.sep}", "")
        raise BuildError(f"Sphinx found faults (warnings count as errors):\n\n{report}")
    shutil.copytree(stage / "_build" / "html", html, dirs_exist_ok=True)
    for path in html.glob("downloads/*.ipynb"):
        if has_slides(notebook := read_notebook(path)):
            write_deck(notebook, html / "notebooks" / f"{path.stem}.html", config.get("title", ""))
