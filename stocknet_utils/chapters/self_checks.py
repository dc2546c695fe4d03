"""Self-checks that a student can run and cannot read at a glance.

A check computes the right answer from the data, so its code is a solution. Encoding it prevents
spoilers, and keeps no secret.
"""

import base64
from typing import Any

_TITLE = "# @title Run this cell to check your answer\n"  # JupyterLab and Colab show it when folded


def hidden(code: str) -> str:
    """The source of a cell that runs ``code`` and does not show it."""
    if code.startswith(_TITLE):
        return code
    encoded = base64.b64encode(code.encode()).decode()
    return (
        f"{_TITLE}from stocknet_utils.chapters import run_check\n\n"
        f'run_check("{encoded}", globals())'
    )


def run_check(encoded: str, namespace: dict[str, Any]) -> None:
    """Run a hidden self-check among a notebook's variables. A fault in it stops no run."""
    try:
        exec(base64.b64decode(encoded), namespace)
    except Exception as fault:
        print(f"✗ Not yet. {fault!r}: look at your answer, and run all the cells above.")
