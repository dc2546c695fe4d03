"""Jupyter Book's own build of the working folder, on as many cores as the one argument says."""

import gc
import sys
from functools import partial

from sphinx.application import Sphinx

_SAFE_UNDECLARED = "sphinx_multitoc_numbering"  # it numbers the pages once all are read


def _may_share_out(app: Sphinx, step: str) -> bool:
    """Sphinx's own test warns of an author's extension that is not safe, and so stops a build."""
    others = (each for name, each in app.extensions.items() if name != _SAFE_UNDECLARED)
    forks_safely = sys.platform == "linux"
    return forks_safely and all(getattr(extension, f"parallel_{step}_safe") for extension in others)


if __name__ == "__main__":
    gc.disable()  # Sphinx keeps nearly all that it makes, so looking for garbage only takes time
    from jupyter_book import sphinx
    from jupyter_book.cli.main import main

    Sphinx.is_parallel_allowed = _may_share_out  # type: ignore[assignment, method-assign]
    sphinx.build_sphinx = partial(sphinx.build_sphinx, jobs=int(sys.argv[1]))  # it has no option
    main(["build", ".", "--quiet", "--warningiserror", "--keep-going"])
