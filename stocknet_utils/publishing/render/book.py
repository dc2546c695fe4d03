"""Gathering finished runs into the files of a book."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from stocknet_utils.chapters import scorecard
from stocknet_utils.chapters.outputs import write_csv
from stocknet_utils.publishing.cells import read_notebook
from stocknet_utils.publishing.render.document import write_report
from stocknet_utils.publishing.render.fragments import write_fragments
from stocknet_utils.publishing.render.site import stage_pages, write_decks
from stocknet_utils.publishing.render.stage import Stage
from stocknet_utils.publishing.repository import write_package_address
from stocknet_utils.publishing.runs import Run
from stocknet_utils.publishing.sources import Sources


def assemble(
    sources: Sources,
    runs: Sequence[Run],
    record: Mapping[str, Any],
    config: Mapping[str, Any],
    stage: Stage,
    built: Path,
    *,
    pdf: bool,
) -> None:
    """Put notebooks, results and site in ``built``, laid out like ``--out``."""
    (built / "notebooks").mkdir(parents=True)
    for run in runs:
        copy = Path(shutil.copy(run.notebook_path, built / "notebooks"))
        write_package_address(copy, sources, config)
        shutil.copytree(run.folder / "results", built / "results", dirs_exist_ok=True)
    scores = scorecard.collect(built / "results")
    write_csv(scores, built / "results" / "scorecard.csv")
    (built / "results" / "build.json").write_text(json.dumps(record, indent=2), encoding="utf-8")

    executed = {run.task.notebook.stem: read_notebook(run.notebook_path) for run in runs}
    stage_pages(sources, executed, built, stage.folder, pdf=pdf)
    write_fragments(sources, executed, record, scores, stage.folder)
    for name in ("scorecard.csv", "build.json"):
        shutil.copy(built / "results" / name, built / "html" / "downloads")
    for run in (run for run in runs if run.task.notebook not in sources.notebooks):
        write_report(sources, run, built / "html" / "report" / "report.html")
    shutil.copytree(stage.render(), built / "html", dirs_exist_ok=True)
    write_decks(executed, built / "html", config.get("title", ""))
