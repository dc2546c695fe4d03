"""Bringing a copy that an earlier ``stocknet new`` made up to date, by the table ``moves.toml``.

The rewriting works on text, so it passes over magics and half-written answers, and mends the
paths in prose pages too.
"""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.sources import Sources

_PACKAGE = "stocknet_utils"
_TABLE = tomllib.loads(Path(__file__).with_name("moves.toml").read_text(encoding="utf-8"))
_MOVES = _TABLE["modules"] | _TABLE["names"]
_FROM = re.compile(
    rf"^(?P<indent>[ \t]*)from +(?P<module>{_PACKAGE}[\w.]*) +import +"
    r"(?P<names>\([^)]*\)|(?:\\\r?\n|[\w,* \t])*[\w*])",
    re.MULTILINE,
)
_IMPORT_AS = re.compile(rf"import +({_PACKAGE}[\w.]*) +as +(\w+)")
_PATH = re.compile(r"(?<![\w./])(?<!from )(\w+)((?:\.\w+)+)")
_CHAPTER = re.compile(r"""Chapter\(\s*["']([\w-]+)["'],\s*globals\(\)(?=,?\s*\))""")


def upgrade_copy(sources: Sources) -> tuple[list[Path], Path | None]:
    """Rewrite the files that need it. Return them, and the new folder that holds the originals."""
    changes = dict(_outdated(sources))
    if not changes:
        return [], None
    names = (f"before-upgrade-{number}" if number > 1 else "before-upgrade" for number in count(1))
    kept = next(sources.root / name for name in names if not (sources.root / name).exists())
    for path in changes:  # all originals are safe before any file changes
        original = kept / path.relative_to(sources.root)
        original.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, original)
    for path, content in changes.items():
        path.write_bytes(content)
    return list(changes), kept


def refuse_outdated(sources: Sources) -> None:
    """Stop before a build that would fail on an earlier release's names."""
    for path, _ in _outdated(sources):
        raise InputError(
            f"{path.relative_to(sources.root)} was written for an earlier release. Run "
            f'`stocknet upgrade "{sources.root}"`, which keeps your edits and the originals.'
        )


def rewrite(cells: list[str]) -> list[str]:
    """The texts of one file, which share their imports, with today's names."""
    whole = "\n".join(cells)
    bound = {_PACKAGE: _PACKAGE} | {name: path for path, name in _IMPORT_AS.findall(whole)}
    for statement in _FROM.finditer(whole):
        bound |= {name: path for path, name in _imported(statement)}
    cells = [_FROM.sub(_new_import, _PATH.sub(partial(_new_use, bound), cell)) for cell in cells]
    # A name that left a module which was imported whole is spelt out, and needs its new module.
    strays = {
        (use[1], _located(f"{bound[use[1]]}.{use[2].split('.')[1]}").rpartition(".")[0])
        for use in _PATH.finditer(whole)
        if use[1] != _PACKAGE and _new_use(bound, use).startswith(f"{_PACKAGE}.")
    }
    for name, module in sorted(strays):
        line = re.compile(rf"^([ \t]*)(?:from|import) +{_PACKAGE}.*\b{name}\b.*", re.MULTILINE)
        cells = [line.sub(rf"\1import {module}\n\g<0>", cell, count=1) for cell in cells]
    if re.search(rf"{_PACKAGE}\.publishing(\.| +import +)chapter\b", whole):
        cells = [_CHAPTER.sub(_new_chapter, cell) for cell in cells]
    return cells


def moved(path: str) -> str:
    """Where a dotted path leads today; through its subpackage, if that exports the name.

    Examples
    --------
    >>> moved("stocknet_utils.studies.ledger.trade"), moved("stocknet_utils.load")
    ('stocknet_utils.portfolios.trade', 'stocknet_utils.load')
    """
    if (new := _located(path)) == path:
        return path
    _, package, *inner = new.split(".")
    start = next((k for k in range(1, len(inner)) if _exports(package, inner[k])), 0)
    return ".".join([_PACKAGE, package, *inner[start:]])


def _outdated(sources: Sources) -> Iterator[tuple[Path, bytes]]:
    """Each file that holds an earlier release's names, with its new content."""
    for path in sources.files("notebooks", "book"):
        if path.suffix in (".py", ".md", ".rst"):
            # Bytes that are not UTF-8 pass through as they are.
            text = path.read_bytes().decode(errors="surrogateescape")
            if (new := rewrite([text])[0]) != text:
                yield path, new.encode(errors="surrogateescape")
        elif path.suffix == ".ipynb" and _PACKAGE.encode() in (content := path.read_bytes()):
            try:
                notebook = json.loads(content)
                old = ["".join(cell["source"]) for cell in notebook["cells"]]
            except (ValueError, KeyError):
                continue  # a stray file; one that the book lists has been refused already
            if (cells := rewrite(old)) != old:
                for cell, source in zip(notebook["cells"], cells, strict=True):
                    cell["source"] = source.splitlines(keepends=True)
                _hide_students_checks(notebook)
                yield path, f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def _hide_students_checks(notebook: dict[str, Any]) -> None:
    """A check that raises at an open answer would stop a build, and a hidden one does not."""
    from stocknet_utils.publishing.student import hide_checks, is_students  # nbformat is slow

    if is_students(notebook):
        hide_checks(notebook)


def _located(path: str) -> str:
    """The path by the table's longest entry that starts it."""
    parts = path.split(".")[1:]
    for length in range(len(parts), 0, -1):
        target = _MOVES.get(".".join(parts[:length]))
        # `networks.pmfg` was a module, and is now the function.
        if target and not (len(parts) == 2 and _exports(*parts)):
            return ".".join([_PACKAGE, target, *parts[length:]])
    return path


def _exports(package: str, name: str) -> bool:
    return name in getattr(import_module(f"{_PACKAGE}.{package}"), "__all__", ())


def _imported(statement: re.Match[str]) -> list[tuple[str, str]]:
    """The path of each thing that a statement imports, and the name that it gets."""
    names = re.findall(r"([\w*]+)(?:\s+as\s+(\w+))?", re.sub("#.*", "", statement["names"]))
    return [(f"{statement['module']}.{name}", alias or name) for name, alias in names]


def _new_import(statement: re.Match[str]) -> str:
    imported = _imported(statement)
    if all(_located(path) == path for path, _ in imported):
        return statement[0]
    by_module: dict[str, list[str]] = {}
    for path, alias in imported:
        module, _, name = moved(path).rpartition(".")
        by_module.setdefault(module, []).append(name if name == alias else f"{name} as {alias}")
    lines = (f"from {module} import {', '.join(names)}" for module, names in by_module.items())
    return "\n".join(statement["indent"] + line for line in lines)


def _new_use(bound: dict[str, str], use: re.Match[str]) -> str:
    """A dotted name such as ``plots.plot_measures``, as short as its first name still allows."""
    name, rest = use.groups()
    if name not in bound:
        return use[0]
    old = bound[name] + rest
    home, new = _located(bound[name]), moved(old) if bound[name] == _PACKAGE else _located(old)
    return name + new.removeprefix(home) if new.startswith(f"{home}.") else moved(old)


def _new_chapter(call: re.Match[str]) -> str:
    keywords = _TABLE["chapters"].get(call[1])
    return f"{call[0]}, {keywords}" if keywords else call[0]
