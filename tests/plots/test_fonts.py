import io
import shutil
import subprocess
import warnings

import networkx as nx
import pandas as pd
import pytest
from pypdf import PdfReader

import stocknet_utils as sn
from stocknet_utils.chapters.pictures import render_figure

NAMES = ["贵州茅台", "トヨタ自動車", "삼성전자"]


def test_east_asian_names_are_drawn_where_a_font_is_installed(tmp_path):
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=ko:lang=ja"])):
        pytest.skip("no font for Chinese, Japanese and Korean is installed")
    figure = sn.plots.plot_network(nx.path_graph(NAMES), pd.Series(NAMES, NAMES))
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each box that it draws
        figure.savefig(io.BytesIO(), format="png")
    render_figure(figure, tmp_path / "names.pdf")
    text = PdfReader(tmp_path / "names.pdf").pages[0].extract_text()
    assert all(name in text for name in NAMES)
