import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def fresh_matplotlib():
    """Default settings, whatever a Chapter in an earlier test set, and no figure left open."""
    with mpl.style.context("default"):
        yield
    plt.close("all")
