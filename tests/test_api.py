"""The public names: where they live, that each is documented, and what results offer."""

import ast
import inspect
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.common.results import Result

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "stocknet_utils"
SUBPACKAGES = [path.parent.name for path in PACKAGE.glob("*/__init__.pyi")]
TOP_LEVEL = [name for name in sn.__all__ if name not in SUBPACKAGES]
PAGES = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("book/api/*.md"))
ENTRIES = set(re.findall(r"\.\. auto\w+:: (?:\w+\.)*(\w+)", PAGES))


def test_every_public_name_has_an_entry():
    assert {*TOP_LEVEL, *sn.plots.__all__} <= ENTRIES


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_whatever_an_open_cell_uses_has_an_entry(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    imported = {
        name.name
        for node in ast.walk(ast.parse("\n".join(cell.source for cell in cells)))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("stocknet_utils")
        for name in node.names
    }
    folded = {"hide-input", "remove-input", "remove-cell"}
    code = "\n".join(c.source for c in cells if folded.isdisjoint(c.metadata.get("tags", [])))
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)} & imported
    used |= set(re.findall(rf"\bsn\.(?:(?:{'|'.join(SUBPACKAGES)})\.)?(\w+)", code))
    assert used - ENTRIES == set()


@pytest.mark.parametrize(
    "function",
    [
        function
        for package in (sn, sn.plots)
        for name in package.__all__
        if inspect.isfunction(function := getattr(package, name))
    ],
    ids=lambda function: function.__name__,
)
def test_a_function_documents_its_arguments_and_its_result(function):
    text, signature = inspect.getdoc(function), inspect.signature(function)
    section = re.search(r"Parameters\n-+\n(.*?)(\n\n\S|$)", text, re.DOTALL)[1]
    named = re.findall(r"^([\w*, ]+?)(?: :.*)?$", section, re.MULTILINE)
    documented = {name.strip("*") for line in named if line[0] != " " for name in line.split(", ")}
    assert documented == set(signature.parameters)
    assert ("\nReturns\n" in text) == (signature.return_annotation not in (None, "None"))


@pytest.mark.parametrize("name", SUBPACKAGES)
def test_a_subpackage_exports_names_that_no_module_hides(name):
    package = import_module(f"stocknet_utils.{name}")
    assert not [each for each in package.__all__ if inspect.ismodule(getattr(package, each))]
    assert {path.stem for path in (PACKAGE / name).iterdir()}.isdisjoint(package.__all__)


def test_only_a_module_that_draws_shares_a_name():
    drawing = ("plots", "figures", "explorers")
    modules = [path for path in PACKAGE.rglob("[!_]*.py") if path.parent.name not in drawing]
    assert [name for name, n in Counter(path.name for path in modules).items() if n > 1] == []


def test_compiled_kernels_are_private_modules():
    modules = PACKAGE.rglob("[!_]*.py")
    texts = {path.name: path.read_text(encoding="utf-8") for path in modules}
    compiling = [
        name for name, text in texts.items() if "njit" in text or "compiled import" in text
    ]
    assert compiling == ["compiled.py"]  # which holds only the decorators


def test_every_result_has_a_short_repr_and_a_summary():
    market = sn.simulate_market(20, 300)
    history = sn.load_history(prices=market.prices, stocks=market.stocks)
    panel = history.window()
    network, embedding = sn.lasso_network(panel), sn.embed_stocks(panel)
    backtest = sn.walk_forward(history, {"safe": sn.Markowitz()}, span=100, draws=2)
    results = [
        *(market, history, panel, network, embedding, embedding.project()),
        *(backtest, backtest.ledger, sn.rolling_networks(history), sn.crisis_test(history)),
        *(sn.count_links(network), sn.count_triangles(network), sn.frustration_index(network)),
        *(sn.sign_consistency(network, panel), sn.mst_overlap(network, panel)),
        *(sn.null_test(panel, draws=2), sn.balance_test(network, draws=2)),
        *(sn.lasso_path(panel, [0.3]), sn.pretend_split(panel), sn.select_penalty(panel)),
        sn.link_stability(panel, draws=2),
        *(sn.hedge(panel, "CON01"), sn.compare_risk_models(history, span=100, step=90)),
        *(sn.lagged_network(panel), sn.spillovers(panel), sn.rolling_spillovers(panel, step=50)),
        *(sn.significant_links(panel, 0.5), sn.hub_ranks(panel, draws=20)),
        sn.robustness(panel, fdr=0.5, draws=20),
        sn.network_difference(panel.returns[:150], panel.returns[150:], draws=2),
        sn.tune_node2vec(sn.correlation_tree(panel), panel, grid={"dim": [2]}, seeds=1),
        sn.recovery_study(n_stocks=12, days=[60], repeats=1),
        sn.compare_networks(sn.rival_networks(panel)),
    ]
    classes = {getattr(sn, name) for name in TOP_LEVEL if inspect.isclass(getattr(sn, name))}
    assert {kind for kind in classes if issubclass(kind, Result)} == set(map(type, results))
    for result in results:
        assert re.fullmatch(rf"{type(result).__name__}\(.{{1,110}}", repr(result))
        assert isinstance(result.summary, pd.DataFrame)
        assert not result.summary.empty
