"""The examples in docstrings take these three imports for granted."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True, scope="session")
def usual_imports(doctest_namespace: dict[str, object]) -> None:
    doctest_namespace.update(np=np, nx=nx, pd=pd)
