"""What the tests share with the examples in docstrings."""

import os
from collections.abc import Generator

import networkx as nx
import numpy as np
import pandas as pd
import pytest

Report = pytest.TestReport | pytest.CollectReport


@pytest.fixture(autouse=True, scope="session")
def usual_imports(doctest_namespace: dict[str, object]) -> None:
    """The examples take these three for granted."""
    doctest_namespace.update(np=np, nx=nx, pd=pd)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, Report, Report]:
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, Report, Report]:
    return _without_skips((yield))


def _without_skips(report: Report) -> Report:
    """With STOCKNET_NO_SKIPS=1 a skip fails, unless it lacks the data that CI cannot install."""
    forbidden = os.environ.get("STOCKNET_NO_SKIPS") == "1" and report.skipped
    if forbidden and "no reference data" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report
