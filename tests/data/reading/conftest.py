from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def samples():
    """Invented files of the kinds that users bring. Those in prices/ all hold the same panel."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def panel(samples):
    """That panel, as pandas reads it from the plainest file."""
    return pd.read_csv(samples / "prices/wide.csv", index_col=0, parse_dates=True)


@pytest.fixture
def write(tmp_path):
    def write(text, name="my.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write
