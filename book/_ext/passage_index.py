"""Index the text that a reader sees, for ``_static/searchtools.js``.

Sphinx's own index holds single stems, folded code included, so it cannot find "V-measure", and
its excerpts need a server. This one takes the place of it.
"""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math.tex2unichar import mathalpha, mathbin, mathrel
from myst_nb.sphinx_ import HideCodeCellNode
from sphinx import addnodes
from sphinx.application import Sphinx

_SYMBOLS = mathalpha | mathbin | mathrel
_LEFT_OUT = (nodes.Text, nodes.Invisible, nodes.math_block, nodes.system_message, HideCodeCellNode)


def words(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        symbols = re.sub(r"\\([A-Za-z]+|.)", lambda name: _SYMBOLS.get(name[1], ""), node.astext())
        return re.sub("[{}]", "", symbols)
    if isinstance(node, nodes.raw | nodes.Invisible):
        return ""
    return node.astext() if isinstance(node, nodes.Text) else "".join(map(words, node.children))


def passages(node: nodes.Element) -> Iterator[tuple[str, str, str]]:
    """In order, the kind, the text and any id of each heading, paragraph, table or open code."""
    in_solution = False
    for child in node.children:
        if isinstance(child, nodes.raw) and "details" in child[0][:9]:
            in_solution = child[0].startswith('<details class="solution"')
        elif in_solution or isinstance(child, _LEFT_OUT):
            continue
        elif isinstance(child, nodes.title) and isinstance(node, nodes.section):
            yield "heading", words(child), node["ids"][0]
        elif isinstance(child, nodes.term) and child["ids"]:
            yield "name", words(child), child["ids"][0]
        elif isinstance(child, addnodes.desc_signature) and child["ids"]:
            yield "name", child["fullname"], child["ids"][0]
        elif isinstance(child, nodes.raw):
            yield from in_markup(child[0])
        elif isinstance(child, nodes.row):
            yield "table", " · ".join(map(words, child.children)), ""
        elif isinstance(child, nodes.literal_block):
            yield "code", words(child), ""
        elif isinstance(child, nodes.TextElement):
            yield "prose", words(child), ""
        elif "toctree-wrapper" not in child["classes"]:
            yield from passages(child)


def in_markup(markup: str) -> Iterator[tuple[str, str, str]]:
    """The captions and rows of a table or an explorer."""
    markup = markup.rpartition("</script>")[2]
    for tag, inner in re.findall(r"<(caption|figcaption|tr)\b[^>]*>(.*?)</\1>", markup, re.DOTALL):
        text = re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>(?=\s*<t)", " · ", inner))
        yield "table" if tag == "tr" else "prose", html.unescape(text), ""


def kept(app: Sphinx, page: str) -> Path:
    """A page's passages wait in a file, since a second run of Sphinx may not write that page."""
    return Path(app.doctreedir, f"{page}.passages.json")


def index_page(app: Sphinx, tree: nodes.document, page: str) -> None:
    sections: list[dict[str, Any]] = []
    for kind, text, anchor in passages(tree):
        text = " ".join(text.split())
        if anchor:
            sections.append({"id": anchor, kind: text})
        elif sections and text:
            sections[-1].setdefault(kind, []).append(text)
    number = ".".join(map(str, app.env.toc_secnumbers.get(page, {}).get("", ())))
    title = f"{number}. " * bool(number) + words(app.env.titles[page])
    entry = {"address": app.builder.get_target_uri(page), "title": title, "sections": sections}
    kept(app, page).write_text(json.dumps(entry, separators=(",", ":")), "utf-8")


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        pages = ",\n".join(kept(app, page).read_text("utf-8") for page in sorted(app.env.all_docs))
        Path(app.outdir, "searchindex.js").write_text(f"const PAGES = [{pages}];\n", "utf-8")


def drop_stems(app: Sphinx) -> None:
    app.builder.search = False
    app.config.html_context["search_language_stop_words"] = "[]"  # or language_data.js is broken


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", drop_stems)
    app.connect("html-collect-pages", lambda app: [("search", {}, "search.html")])
    app.connect("doctree-resolved", index_page)
    app.connect("build-finished", write_index)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
