"""One seed gives the same results in another process, with another hash seed and job count."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import hashlib, sys
import stocknet_utils as sn

jobs = int(sys.argv[1])
market = sn.simulate_market(120, 150)  # large enough for the LASSO to use its threads
panel = sn.load(prices=market.prices, stocks=market.stocks, jumps="keep")
returns, graph = panel.returns, sn.pmfg(sn.correlation(panel.returns))
walked = sn.node2vec(graph, walk_length=20, walks_per_node=5, negative="absolute", seed=3)
results = {
    "lasso": sn.lasso_network(returns, threads=jobs).links,
    "lasso_with_copies": sn.lasso_network(returns.join(returns, rsuffix="2"), threads=jobs).links,
    "node2vec": walked.vectors,
    "embed_stocks": sn.embed_stocks(returns, seed=3).vectors,
    "communities": sn.communities(graph, seed=3),
    "link_stability": sn.link_stability(returns, draws=6, seed=3, jobs=jobs).links,
}
for name, table in results.items():
    print(name, hashlib.sha256(table.to_csv().encode()).hexdigest())
"""


@pytest.mark.slow
def test_results_depend_on_neither_the_hash_seed_nor_the_jobs():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", SCRIPT, number], env=os.environ | {"PYTHONHASHSEED": number}
        ).splitlines()
        for number in "12"
    )
    assert len(first) == 6
    assert first == second
