"""Running one notebook at every point of a grid, and gathering the figures that it records."""

import functools
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from rich.console import Console

from stocknet_utils.chapters.outputs import write_csv
from stocknet_utils.common.errors import BuildError, InputError
from stocknet_utils.common.wording import counted
from stocknet_utils.publishing.cells import private_files, read_notebook
from stocknet_utils.publishing.combinations import MOST_RUNS, Point, grid_points
from stocknet_utils.publishing.destination import Destination
from stocknet_utils.publishing.execute import failures
from stocknet_utils.publishing.kernels import Kernels
from stocknet_utils.publishing.plan import checked_values, digest, hash_input, input_paths, plan
from stocknet_utils.publishing.preflight import check_data
from stocknet_utils.publishing.record import build_record
from stocknet_utils.publishing.render.sweep_plot import write_plot
from stocknet_utils.publishing.runs import Run, drop_old
from stocknet_utils.publishing.snapshot import on_snapshots
from stocknet_utils.publishing.sources import Sources
from stocknet_utils.publishing.upgrade import refuse_outdated

_FILES = ("sweep.csv", "sweep.png", "sweep.pdf", "sweep.json", "failures.csv")


def run_sweep(
    sources: Sources,
    name: str,
    over: Mapping[str, str],
    values: Mapping[str, Any],
    *,
    out: Path,
    jobs: int | None = None,
) -> Path:
    """Run a notebook at every combination, and return the path of ``sweep.csv``.

    If some runs fail, the others are written before :class:`BuildError` lists the causes.

    Parameters
    ----------
    sources : Sources
        From :func:`~stocknet_utils.publishing.sources.find_sources`.
    name : str
        A chapter's name or number, or ``report``.
    over : mapping
        Each swept parameter's values, as for :func:`.combinations.grid_points`.
    values : mapping
        The parameters that all runs share.
    out : Path
        Receives the table, its plot, and each run's notebook and results.
    jobs : int, optional
        Cores to use; by default, all.
    """
    console = Console(markup=False, highlight=False, soft_wrap=True)
    refuse_outdated(sources)
    sources = sources.alone(name)
    [notebook] = sources.notebooks
    points = grid_points(notebook, over, values)
    destination = Destination(out, "sweep")
    destination.refuse_inside(sources)
    runs, causes = _plan(sources, points, destination.private / "sweep-runs")
    folders = _folder_names(points)
    destination.refuse_clashes([*_FILES, *(f"{folders[k]}/{notebook.path.name}" for k in runs)])

    with destination.locked(console):
        # Two spellings of one value share a run.
        distinct = {run.task.key: (str(points[k]), run) for k, run in runs.items()}
        stale = [(label, run) for label, run in distinct.values() if not run.done]
        reused = len(distinct) - len(stale)
        console.print(f"{notebook.stem}: {counted(len(points), 'run')}, {reused} done before")
        try:
            failed = _execute(stale, jobs or joblib.cpu_count(), console)
        finally:
            drop_old(list(runs.values()), MOST_RUNS)
        causes |= {k: failed[run.task.key] for k, run in runs.items() if run.task.key in failed}
        runs = {k: run for k, run in runs.items() if k not in causes}
        if not runs:
            raise BuildError(f"no run succeeded.\n{_listed(points, causes)}")
        inputs = (path for point in points for path in input_paths(point.values).values())
        private = [sources.root, destination.root, *(path.absolute().parent for path in inputs)]
        with destination.workshop() as built:
            table = _gather({folders[k]: (points[k], run) for k, run in runs.items()}, built)
            if table.empty:
                console.print(f"{notebook.path.name} calls no chapter.record, so has no figures.")
            else:
                write_plot(table, points, notebook.stem, built / "sweep.png")
            if causes:
                rows = [
                    points[k].labels | {"cause": _without_folders(causes[k], private)}
                    for k in sorted(causes)
                ]
                write_csv(pd.DataFrame(rows), built / "failures.csv")
            for path in destination.receive(built, digest(list(distinct))):
                console.print(f"What may have been edited since the last sweep is kept as {path}")
    if causes:
        raise BuildError(
            f"{len(causes)} of {len(points)} runs failed. The others are in "
            f"{destination.root / 'sweep.csv'}.\n{_listed(points, causes)}"
        )
    return destination.root / "sweep.csv"


def _plan(
    sources: Sources, points: Sequence[Point], store: Path
) -> tuple[dict[int, Run], dict[int, str]]:
    """The runs, and why the other points cannot run, by place in the grid.

    Two values may be at odds, as a start and an earlier end. One that suits no other is refused.
    """
    hashing = functools.cache(hash_input)
    runs, causes = {}, {}
    for k, point in enumerate(points):
        try:
            [task] = plan(sources, checked_values(sources, point.values), hashing)
            runs[k] = Run(task, store)
        except InputError as error:
            causes[k] = str(error)
    usable = {pair for k in runs for pair in points[k].labels.items()}
    for k, cause in causes.items():
        if not usable.issuperset(points[k].labels.items()):
            raise InputError(f"with {points[k]}: {cause}")
    return runs, causes


def _execute(runs: Sequence[tuple[str, Run]], cores: int, console: Console) -> dict[str, str]:
    """Run all whose data can be loaded, and return the causes of failure by task key."""
    data: dict[str, Any] = {}
    causes: dict[str, str] = {}
    with on_snapshots([run for _, run in runs]) as copies:
        by_data: dict[str, list[Run]] = {}
        for run in copies:
            need = run.task.notebook.need
            by_data.setdefault(digest(need and need.options(run.task.params)), []).append(run)
        for group in by_data.values():
            try:
                data |= check_data([run.task for run in group])
            except InputError as error:
                causes |= {run.task.key: str(error) for run in group}
        named = zip((label for label, _ in runs), copies, strict=True)
        if ready := [(label, run) for label, run in named if run.task.key not in causes]:
            with (
                Kernels(len(ready), cores) as kernels,
                closing(failures(ready, data, kernels, console)) as failed,
            ):
                causes |= {run.task.key: error.cause for run, error in failed}
    return causes


def _gather(runs: Mapping[str, tuple[Point, Run]], built: Path) -> pd.DataFrame:
    """Copy the runs to their folders, write the table and the record, and return the table."""
    rows, records = [], {}
    for folder, (point, run) in runs.items():
        results = run.folder / "results"
        private = private_files(read_notebook(run.notebook_path))
        (built / folder).mkdir(parents=True)
        shutil.copy(run.notebook_path, built / folder)
        for file in results.rglob("*"):
            if file.is_file() and file.name not in private:
                target = built.joinpath(folder, "results", *_below_chapter(file, results))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)
        for file in sorted(results.glob("*/figures.csv")):
            recorded = pd.read_csv(file, dtype=str, keep_default_na=False).to_numpy()
            rows += [[*point.labels.values(), name, _number(text)] for name, text in recorded]
        records[folder] = build_record([run], run.task.injected)
    table = pd.DataFrame(rows, columns=[*point.labels, "figure", "value"], dtype=object)
    write_csv(table, built / "sweep.csv")
    (built / "sweep.json").write_text(json.dumps(records, indent=2), encoding="utf-8")
    return table


def _below_chapter(file: Path, results: Path) -> tuple[str, ...]:
    parts = file.relative_to(results).parts
    return parts[1:] or parts


def _number(text: str) -> float | None:
    return json.loads(text) if text else None  # a count stays whole


def _folder_names(points: Sequence[Point]) -> list[str]:
    """Such as ``runs/year=2016,penalty=0.2``: safe and distinct on any file system."""
    names: dict[str, str] = {}
    for place, point in enumerate(points, 1):
        name = ",".join(f"{key}={label}" for key, label in point.labels.items())
        name = re.sub(r"[^\w=,.-]|\.$", "_", name.encode()[:120].decode(errors="ignore"))
        name += f"~{place}" * (name.casefold() in names)
        names[name.casefold()] = f"runs/{name}"
    return list(names.values())


def _listed(points: Sequence[Point], causes: Mapping[int, str]) -> str:
    """Each cause once, under the points that it stopped."""
    stopped: dict[str, list[str]] = {}
    for k in sorted(causes):
        stopped.setdefault(causes[k], []).append(str(points[k]))
    return "\n".join(f"  {'; '.join(labels)}: {cause}" for cause, labels in stopped.items())


def _without_folders(cause: str, known: Sequence[Path]) -> str:
    """A cause on one line, with each file called by its name alone."""
    # Folders that we know may hold spaces, at which the pattern below would stop.
    usual = [Path(sys.prefix), Path(tempfile.gettempdir()), Path.cwd(), Path.home()]
    for folder in sorted({*known, *usual}, key=lambda path: -len(str(path))):
        cause = cause.replace(str(folder), re.sub(r"\s", "_", str(folder)))
    folders = r"(?<![\w.:/\\])(?:[A-Za-z]:)?(?:[/\\][^\s/\\]+)+[/\\]"
    return " ".join(re.sub(folders, "", cause).split())
