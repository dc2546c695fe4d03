"""Our value for each figure that the papers publish, by scorecard id.

A value that does not exist on the data at hand is None or NaN.
"""

import pandas as pd

from stocknet_utils.chapters.scorecard import published
from stocknet_utils.common.wording import level_name
from stocknet_utils.embedding.scores import cluster_scores
from stocknet_utils.networks.connectedness import Spillovers
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.structure.cliques import count_triangles, intensity_counts
from stocknet_utils.structure.consistency import consistency_sweep
from stocknet_utils.structure.correlation_pairs import correlation_bands
from stocknet_utils.structure.links import count_links, last_penalty, link_sweep
from stocknet_utils.structure.overlap import Overlap
from stocknet_utils.studies.spillover_windows import RollingSpillovers

Claims = dict[str, float | None]

PAPER_PAIRS = [("SCG", "VCX"), ("CPU", "TPM"), ("EVN", "TGR")]
FEW_SINGULAR_LINKS = 10
SMALLEST_OVERLAP_PENALTY = 0.01
_PAPER_CLUSTERS = {"sector": 9, "industry_group": 59, "industry": 59, "sub_industry": 169}


def correlation_claims(corr: pd.DataFrame, *, asx: bool) -> Claims:
    """The counts of Figure 1A and, on the ASX panel, the pairs of Figures 1B to 1D."""
    bands = correlation_bands(corr)
    positive = ["above_0.8", "0.6_0.8", "0.4_0.6", "0.2_0.4"]
    negative = ["below_-0.8", "-0.8_-0.6", "-0.6_-0.4", "-0.4_-0.2"]
    claims: Claims = {"corr_negative": bands["negative"].sum()}
    for names, counts in ((positive, bands["positive"]), (negative, bands["negative"])):
        claims |= {f"corr_{name}": counts.iloc[k] for k, name in enumerate(names)}
    for one, other in PAPER_PAIRS:
        held = asx and one in corr and other in corr
        claims[f"corr_{one}_{other}".lower()] = corr.loc[one, other] if held else None
    return claims


def network_claims(network: SignedNetwork) -> Claims:
    """The counts of Figure 4."""
    counts = count_links(network)
    return {
        "links": counts.links,
        "links_positive": counts.positive,
        "links_negative": counts.negative,
        "links_bilateral": counts.bilateral_pairs,
        "links_unilateral": counts.unilateral,
    }


def sweep_claims(sweep: pd.DataFrame) -> Claims:
    """The two penalties read from Figure 2, given a `link_sweep`."""
    return {
        "heterogeneous_last": last_penalty(sweep["heterogeneous"]),
        "singular_last": last_penalty(sweep["singular"], at_least=FEW_SINGULAR_LINKS),
    }


def coarser_grids(path: LassoPath, sweep: pd.DataFrame) -> pd.DataFrame:
    """How the singular links of a path's `link_sweep` change when only some penalties are kept."""
    rows = {}
    for every in (1, 2, 5, 10):
        if len(sweep) > every:
            singular = (sweep if every == 1 else link_sweep(path, sweep.index[::every]))["singular"]
            rows["All" if every == 1 else f"One in {every}"] = {
                "Most in one step": singular.max(),
                "In all": singular.sum(),
                "Last λ with 10 or more": last_penalty(singular, at_least=FEW_SINGULAR_LINKS),
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Points kept")


def consistency_claims(path: LassoPath, corr: pd.DataFrame) -> Claims:
    """The shares of Figure 3, at those of the paper's penalties that the path reaches."""
    columns = {
        0: ["consistent", "quadrant_1", "quadrant_3"],
        0.025: ["consistent", "pairs"],
        0.09: ["quadrant_1", "quadrant_3"],
        0.125: ["consistent"],
        0.189: ["quadrant_1", "quadrant_3"],
    }
    claims: Claims = {}
    for penalty, names in columns.items():
        reached = penalty >= path.penalties.min()
        row = consistency_sweep(path, corr, [penalty]).iloc[0].to_dict() if reached else {}
        claims |= {f"{name.replace('_', '')}_{penalty}": row.get(name) for name in names}
    return claims


def overlap_claims(sweep: pd.DataFrame, overlap: Overlap) -> Claims:
    """The peak of an `overlap_sweep`, as in Figure 5A, and one network's overlap."""
    shared = sweep.loc[sweep.index > SMALLEST_OVERLAP_PENALTY, "shared"]
    return {
        "mst_peak_shared": shared.max(),
        "mst_peak_penalty": shared.idxmax() if shared.any() else None,
        "mst_shared": overlap.shared,
    }


def clique_claims(
    network: SignedNetwork,
    triangles: pd.DataFrame | None,
    four_cliques: pd.DataFrame | None,
    *,
    labelled: bool,
) -> Claims:
    """The counts of Figures 6 and 7; a list from `find_cliques` is None if it was too long."""
    counts = count_triangles(network.signs)
    claims: Claims = {
        "triangles": counts.total,
        "triangles_balanced": counts.balanced,
        "triangles_positive": counts.all_positive,
        "triangles_two_negative": counts.two_negative,
    }
    if triangles is not None:
        shares = intensity_counts(triangles)["share"]
        by_sector = triangles["sector"].value_counts(normalize=True)
        claims |= {
            "triangles_intensity_0": shares[0],
            "triangles_intensity_third": shares[1],
            "triangles_materials": by_sector.get("Materials"),
        }
    if four_cliques is not None:
        table = intensity_counts(four_cliques)
        claims |= {
            "four_cliques": len(four_cliques),
            "four_cliques_intensity_third": table["share"][2],
            "four_cliques_intensity_half": table["share"][3],
            "four_cliques_intensity_high": table["cliques"].loc[5:].sum(),
            "four_clique_types": four_cliques["pattern"].nunique(),
            "four_cliques_one_sector": four_cliques["sector"].count() if labelled else None,
        }
    return claims


def v_measure_claims(vectors: pd.DataFrame, labels: pd.DataFrame, *, seed: int = 0) -> Claims:
    """Paper 2's three scores, each at its own number of clusters."""
    claims: Claims = {}
    labels = labels.reindex(vectors.index)
    for level in ("sector", "industry", "sub_industry"):
        k = _PAPER_CLUSTERS[level]
        claims[f"v_measure_{k}"] = None
        if level in labels and labels[level].count() > k:
            scores = cluster_scores(vectors, labels[[level]], n_clusters=[k], seed=seed)
            claims[f"v_measure_{k}"] = scores.at[level, "v_measure"]
    return claims


def claims_beside_returns(
    vectors: pd.DataFrame, returns: pd.DataFrame, labels: pd.DataFrame, *, seed: int = 0
) -> pd.DataFrame:
    """V-measures at paper 2's K: its own, the vectors', and those of K-means on the returns."""
    points = {
        "Node2Vec": vectors,
        "Raw returns": returns.T,
        "Scaled returns": ((returns - returns.mean()) / returns.std()).T,
    }
    labels, rows = labels.reindex(vectors.index), {}
    for level, k in _PAPER_CLUSTERS.items():
        if level in labels and labels[level].count() > k:
            scores = {
                name: cluster_scores(values, labels[[level]], n_clusters=[k], seed=seed).iloc[0]
                for name, values in points.items()
            }
            rows[f"{level_name(level)}, K = {k}"] = {
                "Paper": published().at[f"v_measure_{k}", "paper"],
                **{name: score["v_measure"] for name, score in scores.items()},
                "Chance": scores["Node2Vec"]["chance"],
            }
    return pd.DataFrame(rows).T.rename_axis("Labels")


def spillover_claims(result: Spillovers, rolling: RollingSpillovers) -> dict[str, float]:
    """Diebold and Yilmaz's Table 2, and what their abstract says of the rolling windows."""
    shares = {
        f"dy_{target}_from_{source}".lower(): float(share)
        for target, row in result.table.iterrows()
        for source, share in row.items()
    }
    lehman = pd.Timestamp("2008-09-15")
    return shares | {
        "dy_total": result.total,
        "dy_peak_in_crisis": float(rolling.total.idxmax() >= pd.Timestamp("2007")),
        "dy_stocks_after_lehman": float(rolling.net["Stocks"].idxmax() >= lehman),
    }
