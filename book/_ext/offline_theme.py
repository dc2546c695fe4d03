"""Make the theme work with no outside host, and draw formulas with the book's own copy of KaTeX."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator


def write_inline_math(writer: HTML5Translator, node: nodes.math) -> None:
    # Only marked elements are drawn, so a company name that looks like TeX stays text.
    writer.body.append(f'<span class="math tex">{writer.encode(node.astext())}</span>')
    raise nodes.SkipNode


def write_display_math(writer: HTML5Translator, node: nodes.math_block) -> None:
    tex = node.astext()
    if node.get("number"):
        tex += rf" \tag{{{get_node_equation_number(writer, node)}}}"
    writer.body.append(f"{writer.starttag(node, 'div', '', CLASS='math tex')}{writer.encode(tex)}")
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Remove sphinx-thebe, which the book does not use and which raises an error on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes.get('body', '')}"
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("katex", (write_inline_math, None), (write_display_math, None))
    app.add_css_file("katex/katex.min.css")
    for script in ("katex/katex.min.js", "math.js", "site.js"):
        app.add_js_file(script, loading_method="defer")
    app.connect("html-page-context", drop_thebe)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
