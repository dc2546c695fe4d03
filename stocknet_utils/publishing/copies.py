"""An editable copy of the book, which installs and runs from its own README."""

import ast
import json
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import nbformat

import stocknet_utils
from stocknet_utils.chapters.contents import PARTS, package_root
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.cells import read_notebook, tagged
from stocknet_utils.publishing.plan import checked_values, plan
from stocknet_utils.publishing.repository import PACKAGE_ARCHIVE, write_url
from stocknet_utils.publishing.sources import Sources, files_under
from stocknet_utils.publishing.student import for_students

_IGNORED = "/.venv/\n/_build/\n/data/\n.ipynb_checkpoints/\n"


def new_copy(
    sources: Sources,
    folder: Path,
    values: Mapping[str, Any] | None = None,
    *,
    student: bool = False,
) -> None:
    """Copy the book into a new or empty ``folder``, with ``values`` as its notebooks' defaults."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already; name a new or empty folder")
    defaults, files = _new_defaults(sources, values or {})
    sources.copy(folder)
    if sources.config.get("repository", {}).get("url"):  # its buttons would open other notebooks
        write_url(folder / "_config.yml", "")
    if student:
        for path in files_under(folder / "notebooks"):
            if path.suffix == ".ipynb":
                nbformat.write(for_students(read_notebook(path)), path)
    _write_start(folder, sources, defaults, student=student)
    _pack_package(folder)
    for path, new in defaults.items():
        _write_defaults(folder / path.relative_to(sources.root), new)
    for original, place in files.items():
        for file in files_under(original):
            target = folder / place / file.relative_to(original)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


def _new_defaults(
    sources: Sources, values: Mapping[str, Any]
) -> tuple[dict[Path, dict[str, Any]], dict[Path, str]]:
    """What to set in each notebook, and where in the copy each of the data's files goes."""
    book = sources.with_report()
    tasks = plan(book, checked_values(book, values))
    if own := [task for task in tasks if "prices" in task.injected]:
        from stocknet_utils.publishing.preflight import check_data

        check_data(own)  # the teacher hears of a bad file, and not the class
    defaults = {}
    files: dict[Path, str] = {}
    for task in tasks:
        new = dict(task.injected)
        for name, given in task.inputs.items():
            path = given.resolve()
            if name in new:
                new[name] = f"../{files.setdefault(path, f'data/{name}/{given.name}')}"
            elif path.is_relative_to(sources.root / "data"):  # in a copy of a copy
                files[path] = path.relative_to(sources.root).as_posix()
        if new:
            defaults[task.notebook.path] = new
    return defaults, files


def _write_defaults(path: Path, values: Mapping[str, Any]) -> None:
    """Put the values in the parameters cell, each beside the comment that explains it."""
    notebook = read_notebook(path)
    [cell] = [cell for cell in notebook.cells if tagged(cell, "parameters")]
    for name, value in values.items():
        literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        lines = cell.source.encode().splitlines(keepends=True)  # ast counts columns in bytes
        for line in ast.parse(cell.source).body:
            match line:
                case (
                    ast.Assign(targets=[ast.Name(id=found)], value=old)
                    | ast.AnnAssign(target=ast.Name(id=found), value=ast.expr() as old)
                ) if found == name:
                    first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
                    ends = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
                    lines[first : last + 1] = [literal.encode().join(ends)]
                    break
        else:
            lines.append(f"\n{name} = {literal}".encode())
        cell.source = b"".join(lines).decode()
    nbformat.write(notebook, path)


def _write_start(
    folder: Path, sources: Sources, defaults: Mapping[Path, Mapping[str, Any]], *, student: bool
) -> None:
    """The README, and the files that it tells pip to read."""
    first = next((notebook for notebook in sources.notebooks if notebook.need), None)
    chosen = first.defaults | dict(defaults.get(first.path, {})) if first else {}
    template = jinja2.Template(
        Path(__file__).with_name("copy_readme.md").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    readme = template.render(
        title=sources.config.get("title", "Stock Networks"),
        student=student,
        data=chosen.get("data"),
        prices=chosen.get("prices"),
        archive=PACKAGE_ARCHIVE,
    )
    requirements = f"--constraint constraints.txt\n./{PACKAGE_ARCHIVE}\n"
    texts = {"README.md": readme, "requirements.txt": requirements, ".gitignore": _IGNORED}
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("constraints.txt", "LICENSE"):
        shutil.copyfile(package_root() / name, folder / name)


def _pack_package(folder: Path) -> None:
    """The package as pip takes it. Its book is the copy's, so a student's has no solutions."""
    package = Path(stocknet_utils.__file__).parent
    code = [child for child in package.iterdir() if child.name not in ("_sources", "__pycache__")]
    parts = [
        (package.parent, code),
        (package_root(), [package_root() / "pyproject.toml"]),
        (folder, [folder / name for name in (*PARTS, "README.md", "LICENSE", "constraints.txt")]),
    ]
    with zipfile.ZipFile(
        folder / PACKAGE_ARCHIVE, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for root, paths in parts:
            for file in (file for path in sorted(paths) for file in files_under(path)):
                archive.write(file, "stocknet-utils" / file.relative_to(root))
