"""Score the risk model on markets that did not choose it: python risk_markets.py [PRICES ...].

Suspicious moves in a file are spliced out.
"""

import sys
from collections.abc import Iterator

import stocknet_utils as sn
from stocknet_utils.portfolios import NETWORK_MODEL, RISK_RIVALS

SIMULATED = [(300, 101), (300, 102), (300, 103), (100, 104), (30, 105)]  # stocks and seed


def trials(files: list[str]) -> Iterator[tuple[str, sn.RiskTrial]]:
    whole = sn.compare_risk_models(sn.load_history("sp500"))
    yield "S&P 500 to 2018, which chose the recipe", whole.between(end="2018-12-31")
    yield "S&P 500 from 2019", whole.between("2019-01-01")
    yield "`huge`", sn.compare_risk_models(sn.load_history("huge"))
    for file in files:
        yield file, sn.compare_risk_models(sn.load_history(prices=file, jumps="splice"))
    for n_stocks, seed in SIMULATED:
        history = sn.load_history(
            prices=sn.simulate_market(n_stocks, seed=seed).prices, jumps="keep"
        )
        yield f"Simulated, {n_stocks} stocks, seed {seed}", sn.compare_risk_models(history)


def row(name: str, trial: sn.RiskTrial) -> str:
    summary, tests = trial.summary, trial.compare(RISK_RIVALS)
    cells = [name, str(len(trial.dates))]
    for measure, form in {"volatility": ".1%", "left": ".3f"}.items():
        best = summary.loc[list(RISK_RIVALS), measure].idxmin()
        test = tests.loc[measure, best]
        cells.append(format(summary.loc[NETWORK_MODEL, measure], form))
        cells.append(f"{test['difference']:+.1%} ({best}, p = {test['p']:.1g})")
    return f"| {' | '.join(cells)} | {summary.loc[NETWORK_MODEL, 'surprise']:.2f} |"


if __name__ == "__main__":
    for name, trial in trials(sys.argv[1:]):
        print(row(name, trial), flush=True)
