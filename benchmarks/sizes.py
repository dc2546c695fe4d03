"""Each feature of the library, from 30 to 5,000 stocks, on a market that nothing was tuned to."""

from collections.abc import Callable

import pandas as pd
from harness import SIZES, timed

import stocknet_utils as sn


def features(n_stocks: int) -> dict[str, Callable[[], object]]:
    market = sn.simulate_market(n_stocks=n_stocks, n_days=760, seed=11)
    source = {"prices": market.prices, "stocks": market.stocks, "jumps": "keep"}
    history = sn.load_history(**source)
    panel = history.window(last_rows=253)
    returns, labels = panel.returns, panel.stocks[panel.levels]
    corr, network = sn.correlation(returns), sn.lasso_network(returns)
    tree, vectors = sn.mst(corr), sn.embed_stocks(returns).vectors
    return {
        "`load`": lambda: sn.load(**source, last_rows=253),
        "`lasso_network`": lambda: sn.lasso_network(returns, threads=1),
        "`find_cliques`, of 4": lambda: sn.find_cliques(network, 4),
        "`mst`": lambda: sn.mst(corr),
        "`tmfg`": lambda: sn.tmfg(corr),
        "`pmfg`": lambda: sn.pmfg(corr),
        "`centralities`": lambda: sn.centralities(tree),
        "`node2vec`": lambda: sn.node2vec(tree),
        "`embed_stocks`": lambda: sn.embed_stocks(returns),
        "`cluster_scores`": lambda: sn.cluster_scores(vectors, labels),
        "`null_test`, 2 draws": lambda: sn.null_test(panel.prices, draws=2),
        "`link_stability`, 5 draws": lambda: sn.link_stability(returns, draws=5),
        "`rolling_networks`, 3 windows": lambda: sn.rolling_networks(history, span=250, step=250),
    }


def run() -> pd.DataFrame:
    seconds = {
        f"{n:,}": {
            name: timed(work, repeats=2 if n <= 500 else 1)[0] for name, work in features(n).items()
        }
        for n in SIZES
    }
    return pd.DataFrame(seconds).rename_axis("CPU seconds, by number of stocks")
