"""Link a term's first use on a page to the glossary, and the glossary to where it is explained."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

_NO_PROSE = (
    *(nodes.title, nodes.reference, nodes.literal, nodes.math, nodes.raw),
    *(nodes.FixedTextElement, nodes.Invisible, nodes.system_message),
)


@dataclass(frozen=True)
class Entry:
    term: str
    page: str
    id: str
    meaning: str
    chapters: frozenset[str]
    names: tuple[str, ...]  # the term, and the words that its meaning sets in italics


@cache
def glossary(env: BuildEnvironment) -> list[Entry]:
    """The entries, the longest term first, so that "market factor" is not taken for "factor"."""
    objects = env.domaindata["std"]["objects"]
    entries = []
    for page in {page for (kind, _), (page, _) in objects.items() if kind == "term"}:
        for term in env.get_doctree(page).findall(nodes.term):
            if term["ids"]:
                meaning, name = term.parent[-1], term.astext()
                links = list(meaning.findall(addnodes.pending_xref))
                text = meaning.astext().partition(links[0].astext() if links else "\0")[0].strip()
                chapters = frozenset(link["reftarget"] for link in links)
                italics = [each.astext() for each in meaning.findall(nodes.emphasis)]
                entries.append(Entry(name, page, term["ids"][0], text, chapters, (name, *italics)))
    return sorted(entries, key=lambda entry: (-len(entry.term), entry.term))


@cache
def pattern(term: str) -> re.Pattern[str]:
    """A term as whole words, singular or plural. An abbreviation must keep its capitals."""
    words = r"[-\s]".join(map(re.escape, re.split(r"[-\s]", term)))
    words = re.sub("y$", "(?:y|ies)", words.removesuffix("s")) + "s?"
    return re.compile(rf"(?<![\w-]){words}(?![\w-])", 0 if term[1:3].isupper() else re.IGNORECASE)


def prose(node: nodes.Element, *, computed: bool) -> Iterator[nodes.Text]:
    """The running text. Computed text, where a user's names may stand, only on request."""
    for child in node.children:
        if isinstance(child, nodes.Text):
            yield child
        elif not isinstance(child, _NO_PROSE) and (computed or not is_computed(child)):
            yield from prose(child, computed=computed)


def is_computed(node: nodes.Element) -> bool:
    return node.get("nb_element") == "cell_code" or "_generated" in (node.source or "")


def link_terms(app: Sphinx, tree: nodes.document, page: str) -> None:
    everyday = app.config.glossary_everyday_words
    entries = [entry for entry in glossary(app.env) if entry.term not in everyday]
    if not entries:
        return
    unlinked = set(entries)
    terms = "|".join(f"({pattern(entry.term).pattern})" for entry in entries)
    anywhere = re.compile(rf"(?<![\w-])(?:{terms})", re.IGNORECASE)  # one test skips most places
    for text in list(prose(tree, computed=False)):
        pieces, done = [], 0
        for found in anywhere.finditer(text):
            entry = entries[found.lastindex - 1]
            if entry in unlinked and pattern(entry.term).fullmatch(found[0]):
                unlinked.remove(entry)
                word = nodes.Text(found[0])
                link = make_refnode(app.builder, page, entry.page, entry.id, word, entry.meaning)
                link["classes"].append("glossary-term")
                pieces += [nodes.Text(text[done : found.start()]), link]
                done = found.end()
        if pieces:
            text.parent.replace(text, [*pieces, nodes.Text(text[done:])])


def mark_places(tree: nodes.document, entries: list[Entry]) -> None:
    """Give each entry's id to the place where the chapter explains it."""
    chapter = tree.next_node(nodes.section)
    body = [part for part in chapter.children if isinstance(part, nodes.section)]
    texts = [text for part in body for text in prose(part, computed=True)]
    titles = [title for part in body for title in part.findall(nodes.title)]
    bold = [text for text in texts if isinstance(text.parent, nodes.strong)]
    italic = [text for text in texts if isinstance(text.parent, nodes.emphasis)]
    for entry in entries:
        places = (
            node
            for name in entry.names
            for kind in (bold, italic, titles, texts)
            for node in kind
            # A definition may stress only the first word, as in "a **singular** link".
            if pattern(name).search(node.astext())
            or (kind is bold and name.lower().startswith(f"{node.lower()} "))
        )
        place = next(places, chapter)
        while not isinstance(place, nodes.paragraph | nodes.figure | nodes.section):
            place = place.parent
        place["ids"].append(entry.id)


def point_at_places(tree: nodes.document) -> None:
    for term in tree.findall(nodes.term):
        for link in term.parent[-1].findall(nodes.reference):
            if term["ids"] and re.fullmatch(r"[./]*notebooks/[^#]*", link.get("refuri", "")):
                link["refuri"] += f"#{term['ids'][0]}"


def add_links(app: Sphinx, tree: nodes.document, page: str) -> None:
    entries = glossary(app.env)
    if any(entry.page == page for entry in entries):
        point_at_places(tree)
    elif page.startswith("notebooks/") or page == app.config.root_doc:
        if explained := [entry for entry in entries if page in entry.chapters]:
            mark_places(tree, explained)
        link_terms(app, tree, page)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("glossary_everyday_words", [], "html")
    app.connect("doctree-resolved", add_links)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
