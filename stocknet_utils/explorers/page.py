"""An explorer as HTML that needs no kernel, server or other file."""

import base64
import hashlib
import html
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

_SHARED = ("core", "address", "controls", "search", "finder", "readout", "stage", "files")
_RINGS = ("series", "slider", "ring", "links")
_DRAWING = {"network": _RINGS, "tested": _RINGS, "time": _RINGS, "map": ("scatter",)}


@dataclass(frozen=True, eq=False, repr=False)
class Explorer:
    """An interactive view. It shows itself in JupyterLab, and `save` makes it a web page.

    Attributes
    ----------
    view : {"network", "tested", "time", "map"}
    title : str
    data : dict
        What the view's script reads.
    still : bytes
        A WebP picture, which stands in for the view in print and wherever scripts do not run.
    alt : str
        That picture in words.
    """

    view: Literal["network", "tested", "time", "map"]
    title: str
    data: dict[str, Any]
    still: bytes
    alt: str

    def __repr__(self) -> str:
        return f"Explorer({self.title}, {len(self.data['stocks']['tickers'])} stocks)"

    def to_html(self) -> str:
        """A fragment to put in any page. A page may hold several."""
        names = (*_SHARED, *_DRAWING[self.view], self.view, "element")
        scripts = [_asset(f"{name}.js") for name in names]
        code = "\n".join([f"const STYLE = {_json(_asset('explorer.css'))};", *scripts])
        # A page can define an element only once, and may hold outputs of two versions.
        tag = f"stocknet-{self.view}-{hashlib.sha256(code.encode()).hexdigest()[:8]}"
        return (
            '<div class="stocknet-explorer" style="display: contents">'
            f'<img alt="{html.escape(self.alt)}" style="max-width: 100%" '
            f'src="data:image/webp;base64,{base64.b64encode(self.still).decode()}">'
            f'<script type="application/json">{_json(self.data)}</script>'
            f'<{tag} role="group" aria-label="{html.escape(self.title)}" '
            f'data-lm-suppress-shortcuts="true"></{tag}>'
            f'<script>(() => {{\n"use strict";\n{code}\ndefine("{tag}", "{self.view}");\n}})();'
            "</script></div>"
        )

    def save(self, path: str | Path) -> Path:
        """Write a page that works from disk, and return its path."""
        page = _asset("page.html").format(title=html.escape(self.title), body=self.to_html())
        Path(path).write_text(page, encoding="utf-8")
        return Path(path)

    def _repr_html_(self) -> str:
        return self.to_html()


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _json(value: Any) -> str:
    """JSON in which no text can end the script element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
