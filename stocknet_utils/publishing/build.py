"""Building the book: run what has changed, render it aside, then replace the last good book.

The steps are imported when they are needed, which keeps a build with no changes quick.
"""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import joblib
from rich.console import Console

from stocknet_utils.publishing.destination import Destination
from stocknet_utils.publishing.plan import checked_values, digest, hash_files, plan
from stocknet_utils.publishing.record import build_record
from stocknet_utils.publishing.render.pdf import find_chromium, write_pdfs
from stocknet_utils.publishing.render.stage import Stage
from stocknet_utils.publishing.repository import site_config, unlinked
from stocknet_utils.publishing.runs import Run
from stocknet_utils.publishing.snapshot import on_snapshots
from stocknet_utils.publishing.sources import Sources
from stocknet_utils.publishing.upgrade import refuse_outdated


def build_book(
    sources: Sources,
    values: Mapping[str, Any],
    *,
    out: Path,
    only: Sequence[str] = (),
    jobs: int | None = None,
    pdf: bool = False,
    repository: str | None = None,
) -> Path:
    """Build the book into ``out``, and return the path of its front page.

    Parameters
    ----------
    sources : Sources
        From :func:`~stocknet_utils.publishing.sources.find_sources`.
    values : mapping
        Parameters by name. Each notebook keeps its own defaults for the rest.
    out : Path
        Receives ``html/``, ``notebooks/`` and ``results/``.
    only : sequence of str
        The notebooks to run. The others appear if a run with these values is kept.
    jobs : int, optional
        Cores to use; by default, all.
    pdf : bool
        Also print the book to ``pdf/``.
    repository : str, optional
        The address that launch buttons open, and from which a downloaded notebook installs.
    """
    console = Console(markup=False, highlight=False, soft_wrap=True)
    refuse_outdated(sources)
    cores = jobs or joblib.cpu_count()
    config = site_config(sources, repository)
    if unlinked(sources, config):
        url = config["repository"]["url"]
        console.print(f"For Colab buttons, run `stocknet link {url}` and commit the notebooks.")
    chromium = find_chromium() if pdf else None
    to_run = sources.with_report()
    wanted = to_run.select(only)
    values = checked_values(to_run, values)
    destination = Destination(out)
    destination.refuse_inside(sources)
    copies = [f"notebooks/{notebook.path.name}" for notebook in wanted]
    destination.refuse_clashes(["html/index.html", "results/scorecard.csv", *copies])
    front_page = destination.root / "html" / "index.html"

    with destination.locked(console):
        runs = [Run(task, destination.private / "runs") for task in plan(to_run, values)]
        missing = [run for run in runs if not run.done]
        stale = [run for run in missing if run.task.notebook in wanted]
        runs = [run for run in runs if run in stale or run not in missing]
        pages = hash_files(sources.files("_toc.yml", "book", "notebooks"), sources.root)

        def key(record: Mapping[str, Any]) -> str:
            return digest([run.task.key for run in runs], record, pages, config, pdf)

        if not stale and destination.holds(key(build_record(runs, values))):
            console.print("Nothing has changed.")
            return front_page
        with (
            destination.workshop() as workshop,
            Stage(sources, config, workshop / "stage", cores) as stage,
        ):
            if stale:
                among = f"{len(to_run.notebooks)} notebooks from {sources.root}"
                _run(_slowest_first(stale, sources), among, cores, console)
            from stocknet_utils.publishing.render.book import assemble

            console.print("Rendering pages and slides")
            built, record = workshop / "built", build_record(runs, values)
            assemble(sources, runs, record, config, stage, built, pdf=pdf)
            if chromium:
                console.print("Printing the PDF")
                write_pdfs(sources, built / "html", built / "pdf", chromium)
                shutil.copytree(built / "pdf", built / "html/downloads", dirs_exist_ok=True)
            for path in destination.receive(built, key(record)):
                console.print(f"What may have been edited since the last build is kept as {path}")
    return front_page


def _run(runs: Sequence[Run], among: str, cores: int, console: Console) -> None:
    from stocknet_utils.publishing.kernels import Kernels

    # It warns of each parameter that reaches a chapter undeclared, as the title does.
    logging.getLogger("papermill").setLevel(logging.ERROR)
    # The kernels get ready while the data are checked.
    with Kernels(len(runs), cores) as kernels, on_snapshots(runs) as todo:
        from stocknet_utils.publishing.execute import run_notebooks
        from stocknet_utils.publishing.preflight import check_data

        data = check_data([run.task for run in todo])
        console.print(f"Running {len(todo)} of {among}")
        run_notebooks(todo, data, kernels, console)


def _slowest_first(runs: Sequence[Run], sources: Sources) -> list[Run]:
    first = (sources.config["stocknet"] or {}).get("run_first", [])
    rank = {name: place for place, name in enumerate(first)}
    return sorted(runs, key=lambda run: rank.get(run.task.notebook.name, len(rank)))
