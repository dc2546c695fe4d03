"""Running notebooks through papermill, several at once, and keeping the finished runs."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from papermill.translators import PythonTranslator
from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from stocknet_utils.common.errors import BuildError
from stocknet_utils.publishing.cells import mark, read_notebook, tagged
from stocknet_utils.publishing.kernels import Kernels
from stocknet_utils.publishing.plan import Task, for_publication
from stocknet_utils.publishing.runs import Run, drop_old
from stocknet_utils.publishing.student import is_students


class RunError(BuildError):
    """A notebook failed. ``cause`` says why, without the notebook's code."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


def run_notebooks(
    runs: Sequence[Run], data: Mapping[str, Any], kernels: Kernels, console: Console
) -> None:
    """Run the notebooks in the order given, and stop all of them at the first failure.

    ``data`` describes each notebook's data, by task key; it is kept beside the run.
    """
    named = [(run.task.notebook.stem, run) for run in runs]
    try:
        with closing(failures(named, data, kernels, console)) as failed:
            for _, error in failed:
                raise error
    finally:
        drop_old(runs)


def failures(
    runs: Sequence[tuple[str, Run]], data: Mapping[str, Any], kernels: Kernels, console: Console
) -> Generator[tuple[Run, RunError], None, None]:
    """Run the notebooks, each under a name, and yield those that fail. Closing stops the rest."""
    lanes = kernels.lanes
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    with (
        Progress(*columns, console=console, transient=True) as progress,
        ThreadPoolExecutor(lanes) as pool,
    ):
        bar = progress.add_task("", total=len(runs))
        try:
            futures = {
                pool.submit(_run, run, data.get(run.task.key, {}), kernels): (name, run)
                for name, run in runs
            }
            waiting = [name for name, _ in runs]
            progress.update(bar, description=escape(", ".join(waiting[:lanes])))
            for count, future in enumerate(as_completed(futures), 1):
                name, run = futures[future]
                try:
                    outcome = f"{future.result():.0f} s"
                except RunError as error:
                    outcome = "failed"
                    yield run, error
                console.print(f"  [{count}/{len(runs)}] {name}: {outcome}")
                waiting.remove(name)
                progress.update(bar, advance=1, description=escape(", ".join(waiting[:lanes])))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            kernels.kill()


def _run(run: Run, data: Mapping[str, Any], kernels: Kernels) -> float:
    started = time.monotonic()
    draft = run.draft
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "results").mkdir(parents=True)
    path = draft / run.notebook_path.name
    source = read_notebook(run.task.notebook.path, run.task.content)
    installs = {}
    for cell in source.cells:
        if tagged(cell, "install"):  # a build installs nothing
            installs[cell.id], cell.source = cell.source, ""
    notebook = _execute(source, run.task, path, kernels)
    for cell in notebook.cells:
        cell.source = installs.get(cell.get("id"), cell.source)
    _take_out_warnings(notebook, path)
    if not is_students(notebook):
        _refuse_wrong_solutions(notebook, path)
    nbformat.write(_fit_to_publish(notebook, run.task, draft), path)
    run.keep(data)
    return time.monotonic() - started


def _execute(
    source: nbformat.NotebookNode, task: Task, path: Path, kernels: Kernels
) -> nbformat.NotebookNode:
    ours = {"results": str(path.parent / "results"), "jobs": kernels.threads}
    inputs = {name: str(path) for name, path in task.inputs.items()}
    values = task.injected | inputs | {k: v for k, v in ours.items() if k in task.notebook.defaults}
    with tempfile.TemporaryDirectory() as home:
        try:
            return papermill.execute_notebook(
                source,
                str(path).replace("{", "{{").replace("}", "}}"),  # papermill formats its paths
                values,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
                shutdown_kernel="immediate",
                kernel_manager_class=kernels.manager_class(Path(home), task.notebook.path.parent),
            )
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
            raise _failure(
                path, f"failed in cell [{error.exec_count}]", error.source, cause
            ) from None
        except (DeadKernelError, RuntimeError) as error:
            cause = f"lost its kernel ({error}). If memory ran out, try --jobs 1."
            raise RunError(f"{path.name} {cause}", cause) from None


def _take_out_warnings(notebook: nbformat.NotebookNode, path: Path) -> None:
    """Move warnings from the page, where they would name local paths, to the console."""
    for cell in notebook.cells:
        text = "".join(o.text for o in cell.get("outputs", []) if o.get("name") == "stderr")
        if text and not tagged(cell, "remove-stderr"):
            what, text = f"gave a warning in cell [{cell.execution_count}]", text.strip()[:2000]
            if os.environ.get("STOCKNET_STRICT") == "1":
                raise _failure(path, what, cell.source, text)
            print(f"{path.name} {what}:\n{text}", flush=True)
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]


def _refuse_wrong_solutions(notebook: nbformat.NotebookNode, path: Path) -> None:
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if mark(output)["kind"] == "unsolved":
                what = f"has a solution that fails its self-check, in cell [{cell.execution_count}]"
                raise _failure(path, what, cell.source, output.data["text/markdown"])


def _failure(path: Path, what: str, code: str, cause: str) -> RunError:
    lines = code.splitlines()
    excerpt = "".join(f"    {line}\n" for line in lines[:8] + ["..."] * (len(lines) > 8))
    return RunError(
        f"{path.name} {what}:\n\n{excerpt}\n{cause}\n\nThe notebook as far as it ran: {path}",
        f"{what}: {cause}",
    )


def _fit_to_publish(
    notebook: nbformat.NotebookNode, task: Task, draft: Path
) -> nbformat.NotebookNode:
    """Take out the machine: its paths, its timings and its scheduler's address."""
    private = {str(path): path.name for path in task.inputs.values()}
    private[f"{draft}{os.sep}"] = ""
    private[f"{task.notebook.path.parent.parent}{os.sep}"] = ""
    del notebook.metadata["papermill"]
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if tagged(cell, "injected-parameters"):
            cell.source = PythonTranslator.codify(for_publication(task.injected))
        if "outputs" in cell:
            cell.outputs = [_without_paths(output, private) for output in cell.outputs]
    return notebook


def _without_paths(
    output: nbformat.NotebookNode, private: Mapping[str, str]
) -> nbformat.NotebookNode:
    def clean(text: str) -> str:
        for path, name in private.items():
            if path in text:
                text = name.join(re.split(rf"(?<![\w./]){re.escape(path)}", text))
        return text

    if output.output_type == "error":  # papermill lets sys.exit(0) pass; its traceback names files
        output.evalue = clean(output.evalue)
        output.traceback = [f"{output.ename}: {output.evalue}"]
    elif output.output_type == "stream":
        output.text = clean(output.text)
    else:
        output.data.update({k: clean(v) for k, v in output.data.items() if k.startswith("text/")})
    return output
