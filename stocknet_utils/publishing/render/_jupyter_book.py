"""Jupyter Book's own build of the working folder, on as many cores as the one argument says.

It waits for a line of input before it reads any page but the API's.
"""

import gc
import os
import sys
from functools import partial
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

_SAFE_UNDECLARED = "sphinx_multitoc_numbering"  # it numbers the pages once all are read
_own_build = Sphinx.build


def _may_share_out(app: Sphinx, step: str) -> bool:
    """Sphinx's own test warns of an author's extension that is not safe, and so stops a build."""
    others = (each for name, each in app.extensions.items() if name != _SAFE_UNDECLARED)
    forks_safely = sys.platform == "linux"
    return forks_safely and all(getattr(extension, f"parallel_{step}_safe") for extension in others)


def _read_api_then_wait(app: Sphinx, _: BuildEnvironment, pages: list[str]) -> None:
    for page in [page for page in pages if page.startswith("book/api/")]:
        app.builder.read_doc(page)
        pages.remove(page)
    if not sys.stdin.readline():
        os._exit(1)  # the build was killed


def _build(app: Sphinx, *arguments: Any) -> None:
    app.connect("env-before-read-docs", _read_api_then_wait)
    _own_build(app, *arguments)
    gc.freeze()  # or Python takes seconds over the garbage as it exits


if __name__ == "__main__":
    gc.disable()  # Sphinx keeps nearly all that it makes, so looking for garbage only takes time
    from jupyter_book import sphinx
    from jupyter_book.cli.main import main

    Sphinx.is_parallel_allowed = _may_share_out  # type: ignore[assignment, method-assign]
    Sphinx.build = _build  # type: ignore[assignment, method-assign]
    sphinx.build_sphinx = partial(sphinx.build_sphinx, jobs=int(sys.argv[1]))  # it has no option
    main(["build", ".", "--quiet", "--warningiserror", "--keep-going"])
