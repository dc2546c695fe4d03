"""Where a book's sources are, and what its ``_toc.yml`` lists."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from stocknet_utils.common.errors import InputError

PARTS = ("_config.yml", "_toc.yml", "book", "notebooks")


def package_root() -> Path:
    """The sources that came with the package: inside it once installed, else the checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "_sources" if (package / "_sources").is_dir() else package.parent


def book_root(folder: Path | None = None) -> Path:
    """The sources in ``folder``; else those around the working folder; else the package's own."""
    around = [Path.cwd(), *Path.cwd().parents, package_root()]
    for root in [folder.resolve()] if folder else around:
        whole = all((root / part).exists() for part in PARTS)
        if whole and "stocknet" in read_yaml(root / "_config.yml"):  # not just any Jupyter Book
            return root
    raise InputError(f"{folder} does not hold the book's sources; `stocknet new DIR` makes a copy")


def read_yaml(path: Path) -> dict[str, Any]:
    """One of the book's two YAML files."""
    try:
        return yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {error}") from None


def pages(entry: dict[str, Any]) -> Iterator[str]:
    """The files under an entry of the contents, in order."""
    if "file" in entry:
        yield entry["file"].removesuffix(".ipynb")
    for level in ("parts", "chapters", "sections"):
        for child in entry.get(level, []):
            yield from pages(child)


def chapter_name(page: str) -> str:
    """Such as ``density-sweep``, for ``notebooks/04-density-sweep``."""
    return re.sub(r"^\d+[-_]", "", Path(page).name.removesuffix(".ipynb"))


def chapter_numbers(toc: dict[str, Any]) -> dict[str, int]:
    """The number that the site gives each chapter, by name. The count runs on through the parts."""
    numbered = [
        chapter["file"]
        for part in toc.get("parts", [toc])
        if (toc.get("defaults", {}) | part.get("options", {}) | part).get("numbered")
        for chapter in part.get("chapters", [])
        if "file" in chapter
    ]
    return {chapter_name(page): number for number, page in enumerate(numbered, 1)}
