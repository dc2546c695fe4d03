"""Names are found as people type them."""

import pandas as pd
import pytest

from browser.explored import explorer, map_of

pytestmark = pytest.mark.slow

INVENTED = {
    "JQ": "JQMartin Trust",
    "KK": "Koko-Kola Company (The)",
    "OD": "O'Donnell's",
    "RL": "Renée Løvold Companies",
    "JJ": "Jensen & Jensen",
    "JC": "Jensen Controls",
    "BRX.B": "Borex",
    "NW": "National West. Bank",
    "ZPE": "Zenith Printing Enterprise",
    "ZPQ": "ZP Inc.",
    "600519": "贵州茅台",
}


def answer(tab, typed):
    """The stock that is chosen, if any, and the candidates that are listed."""
    tab.get_by_role("combobox").first.fill(typed)
    chosen = tab.locator(".heading b").all_text_contents()
    return next(iter(chosen), None), tab.locator("[role=option]:visible b").all_text_contents()


def test_case_spaces_accents_punctuation_and_short_forms_do_not_matter(show):
    tab = show(map_of(INVENTED))
    for ticker, spellings in {
        "JQ": ["JQ Martin", "j.q. martin", "martin", "trust jqmartin"],
        "KK": ["Koko Kola", "kokokola", "The Koko-Kola Co."],
        "OD": ["O’Donnell’s", "odonnells"],
        "RL": ["renee lovold", "RENÉE"],
        "JJ": ["Jensen and Jensen", "jensen&jensen"],
        "BRX.B": ["BRX-B", "brx b", "brxb", "BRX/B", "ｂｒｘ"],
        "NW": ["National Western Bank", "nat west"],
        "600519": ["茅台", "6005"],
    }.items():
        for typed in spellings:
            assert answer(tab, typed) == (ticker, []), typed
    assert answer(tab, "ZP") == ("ZPQ", ["ZPQ", "ZPE"])
    assert answer(tab, "National Bank of Japan") == (None, ["NW"])
    for typed in ("nell", "Dell Controls", "(", " "):
        assert answer(tab, typed) == (None, []), typed


@pytest.mark.parametrize(
    ("market", "expected"),
    [
        (
            "sp500",
            {
                "JP Morgan": ("JPM", []),
                "Coca Cola": ("KO", []),
                "McDonald’s": ("MCD", []),
                "Estee Lauder": ("EL", []),
                "Johnson and Johnson": ("JNJ", []),
                "BRK-B": ("BRK.B", []),
                "HP": ("HPQ", ["HPQ", "HPE"]),
                "Dell": (None, []),  # not a member
                "Delta": ("DAL", []),
                "Morgan": ("MS", ["MS", "JPM", "KMI"]),
                "Google": (None, ["GOOG", "GOOGL"]),
            },
        ),
        (
            "asx",
            {
                "National Australia Bank": ("NAB", []),
                "Coca Cola": ("CCL", []),
                "JB HiFi": ("JBH", []),
                "Commonwealth Bank of Australia": (None, ["CBA", "NAB"]),
            },
        ),
    ],
)
def test_real_names(show, shared, market, expected):
    stocks = pd.read_csv(shared / "data" / market / "stocks.csv", index_col="ticker")
    tab = show(map_of(stocks["name"]))
    assert {typed: answer(tab, typed) for typed in expected} == expected


def test_a_candidate_is_picked_by_key_or_by_tap(show):
    tab = show(explorer("network"), "phone")
    box, options = (
        tab.get_by_label("Find a stock"),
        tab.get_by_role("listbox").get_by_role("option"),
    )
    chosen, offered = answer(tab, "firm")
    assert chosen == offered[0] and len(offered) == 8
    assert tab.get_by_text("and 21 more").is_visible()
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        box.press(key)
    assert box.input_value() == tab.locator(".heading b").text_content() == offered[1]
    assert options.count() == 0
    box.fill("firm")
    options.nth(5).tap()
    assert box.input_value() == tab.locator(".heading b").text_content() == offered[5]
    for leave in (lambda: box.press("Escape"), box.blur):
        box.fill("firm")
        leave()
        assert options.count() == 0
