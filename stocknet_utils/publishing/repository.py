"""The book's repository: its launch buttons, and the address from which a notebook installs.

A kernel on Colab is not told where its notebook came from. So the notebook must hold the address,
and Colab's button waits until :func:`link` has written it into the sources.
"""

import copy
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.sources import Sources

PACKAGE_ARCHIVE = "stocknet-utils.zip"
_BINDER = {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
_COLAB = {"colab_url": "https://colab.research.google.com"}
_ADDRESS = re.compile(r"^package_address = .*", re.MULTILINE)


def site_config(sources: Sources, repository: str | None) -> dict[str, Any]:
    """``_config.yml``, with launch buttons if a repository address is set there or given."""
    config = copy.deepcopy(sources.config)
    del config["stocknet"]
    if url := repository or config.get("repository", {}).get("url"):
        config.setdefault("repository", {})["url"] = url = _checked(url)
        config.setdefault("html", {}).setdefault("use_repository_button", True)
        colab = _COLAB if _is_github(url) and _addresses(sources) == {True} else {}
        config["launch_buttons"] = _BINDER | colab | config.get("launch_buttons", {})
    return config


def unlinked(sources: Sources, config: Mapping[str, Any]) -> bool:
    """Whether Colab's buttons wait only for :func:`link`."""
    url = config.get("repository", {}).get("url") or ""
    return _is_github(url) and False in _addresses(sources)


def link(sources: Sources, url: str) -> None:
    """Write the repository's address into ``_config.yml`` and every notebook."""
    config = site_config(sources, _checked(url))
    write_url(sources.root / "_config.yml", config["repository"]["url"])
    for path in sources.files("notebooks"):
        if path.suffix == ".ipynb":
            write_package_address(path, sources, config)


def write_url(config_file: Path, url: str) -> None:
    """Set ``repository.url``, and leave the file's comments and layout as they are."""
    text = config_file.read_text(encoding="utf-8")
    node: Any = yaml.compose(text)
    for name in ("repository", "url"):
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        if (node := next((value for key, value in entries if key.value == name), None)) is None:
            raise InputError(f"{config_file} needs an entry `url` under `repository`")
    before, after = text[: node.start_mark.index].rstrip(" "), text[node.end_mark.index :]
    config_file.write_text(f'{before} "{url}"{after}', encoding="utf-8")


def write_package_address(path: Path, sources: Sources, config: Mapping[str, Any]) -> None:
    """Have a notebook's cell tagged ``install`` install from the repository, if one is known."""
    repository = config.get("repository", {})
    if not (url := repository.get("url")):
        return
    branch = repository.get("branch", "master")  # Jupyter Book's default
    address = f"git+{url}@{branch}"
    if (sources.root / PACKAGE_ARCHIVE).is_file():  # a copy's repository holds only the archive
        address = f"{url}/{'raw' if _is_github(url) else '-/raw'}/{branch}/{PACKAGE_ARCHIVE}"
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if "install" in cell["metadata"].get("tags", []):
            line = f"package_address = {json.dumps(address)}"
            source = line.join(_ADDRESS.split("".join(cell["source"])))
            cell["source"] = source.splitlines(keepends=True)
            path.write_bytes(f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode())


def _addresses(sources: Sources) -> set[bool]:
    """Whether the address is filled in, for the notebooks that have a place for one."""
    line = re.compile(rb'package_address = \\"(.*?)\\"')  # as JSON spells it
    found = (line.search(notebook.path.read_bytes()) for notebook in sources.notebooks)
    return {bool(each[1]) for each in found if each}


def _checked(url: str) -> str:
    url = url.rstrip("/").removesuffix(".git")
    if not re.fullmatch(r"https://(github|gitlab)\.com/[\w.-]+/[\w.-]+", url):
        raise InputError(
            "the repository address must read https://github.com/OWNER/NAME, "
            "or the same on gitlab.com"
        )
    return url


def _is_github(url: str) -> bool:
    return url.startswith("https://github.com/")
