"""Making the report: one notebook, run as a chapter is, and rendered without Sphinx."""

import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
from rich.console import Console

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.destination import Destination
from stocknet_utils.publishing.plan import checked_values, digest, hash_files, plan
from stocknet_utils.publishing.render.pdf import find_chromium, print_pages
from stocknet_utils.publishing.runs import Run
from stocknet_utils.publishing.snapshot import on_snapshots
from stocknet_utils.publishing.sources import Sources

_PAGE, _PRINTED = "report.html", "report.pdf"


def build_report(
    sources: Sources,
    values: Mapping[str, Any],
    *,
    out: Path,
    jobs: int | None = None,
    pdf: bool = False,
) -> Path:
    """Write the report into ``out``, and return the path of its page.

    The arguments are those of :func:`~stocknet_utils.publishing.build.build_book`.
    """
    console = Console(markup=False, highlight=False, soft_wrap=True)
    sources = sources.alone("report")
    chromium = find_chromium() if pdf else None
    values = checked_values(sources, values)
    destination = Destination(out, "report")
    destination.refuse_inside(sources)
    destination.refuse_clashes([_PAGE, "references.bib", *[_PRINTED] * pdf])

    with destination.locked(console):
        [run] = [Run(task, destination.private / "runs") for task in plan(sources, values)]
        if not run.done:
            _run(run, jobs or joblib.cpu_count(), console)
        key = digest(run.task.key, hash_files(sources.files("book"), sources.root), pdf)
        if destination.holds(key):
            console.print("Nothing has changed.")
        else:
            from stocknet_utils.publishing.render.document import write_report

            with destination.workshop() as workshop:
                write_report(sources, run, workshop / _PAGE)
                if chromium:
                    console.print("Printing the PDF")
                    print_pages({workshop / _PAGE: workshop / _PRINTED}, chromium)
                for path in destination.receive(workshop, key):
                    console.print(f"What was edited since the last report is kept as {path}")
    return destination.root / _PAGE


def _run(run: Run, cores: int, console: Console) -> None:
    from stocknet_utils.publishing.execute import run_notebooks
    from stocknet_utils.publishing.kernels import Kernels
    from stocknet_utils.publishing.preflight import check_data

    with on_snapshots([run]) as todo:
        data = check_data([todo[0].task])
        if about := data.get(run.task.key):
            event, first, last = run.task.params.event, about["first"], about["last"]
            if event and first and not first < event <= last:
                raise InputError(f"the event, {event}, lies outside the data: {first} to {last}")
            size = f"{about['stocks']:,} stocks over {about['rows']:,} {about['period']}s"
            console.print(f"Reporting on {about['title']}: {size}")
        with Kernels(1, cores) as kernels, _naming_figures(run, console):
            run_notebooks(todo, data, kernels, console)


@contextmanager
def _naming_figures(run: Run, console: Console) -> Iterator[None]:
    """Name each figure as it is saved, since a bar over one notebook shows no progress."""
    ended = threading.Event()
    seen: set[str] = set()

    def watch() -> None:
        while not ended.wait(0.5):
            for name in sorted({path.stem for path in run.draft.glob("results/*/*.pdf")} - seen):
                seen.add(name)
                console.print(f"  Figure {len(seen)}: {name.replace('-', ' ')}")

    shutil.rmtree(run.draft, ignore_errors=True)  # a failed run's figures are no progress
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
