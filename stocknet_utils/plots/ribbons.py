"""The routes of links across a ring of stocks. Links between two sectors share a ribbon."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.interpolate import BSpline

_MOST_LOOSE_LINKS = 150  # so few can be followed one by one, and need no ribbons
_KNOTS = np.r_[0, 0, 0, np.linspace(0, 1, 6), 1, 1, 1]
_SPLINE = BSpline.design_matrix(np.linspace(0, 1, 36), _KNOTS, 3).toarray()


def ring_routes(angles: NDArray, groups: NDArray, ends: NDArray, signs: NDArray) -> NDArray:
    """A curve for each link of a ring of radius 1.

    Parameters
    ----------
    angles, groups : ndarray of shape (n_stocks,)
        Radians clockwise from the top, and sector codes.
    ends : ndarray of shape (n_links, 2)
    signs : ndarray of shape (n_links,)

    Returns
    -------
    ndarray of shape (n_links, n_points, 2)
    """
    if len(ends) <= _MOST_LOOSE_LINKS:
        groups = np.zeros_like(groups)
    elif groups.max() == 0:
        groups = (angles * 6 / np.pi).astype(int)  # twelve arcs stand in for sectors
    start, stop = angles[ends].T
    # The two signs arrive side by side, so that neither arrowhead hides the other.
    if signs.min(initial=0) < 0:
        stop = stop + signs * min(1.3 / len(angles), 0.025)
    within = groups[ends[:, 0]] == groups[ends[:, 1]]
    turns = np.column_stack([start] * 4 + [stop] * 4)
    if not within.all():
        gates = _gates(angles, groups, ends[~within], signs[~within], 1.35 / len(ends))
        turns[~within, 2:6] = np.repeat(gates, 2, axis=1)

    chord = 2 * np.abs(np.sin((turns[:, 4] - turns[:, 3]) / 2))
    dip = np.clip(0.03 + 0.42 * chord**0.8, 0, 0.62)[:, None]
    arc = 1 - dip * (0, 0.35, 0.8, 1)
    ribbon = np.array([1, 0.9, 0.76, 0.72]) - dip * (0, 0, 0, 0.6)
    radii = 0.99 * np.where(within[:, None], arc, ribbon)
    radii = np.hstack([radii, radii[:, ::-1]])
    controls = np.stack([radii * np.sin(turns), radii * np.cos(turns)], axis=2)
    # Blending the inner control points rounds the top of an arc.
    first, last = controls[within, 3], controls[within, 4]
    controls[within, 3], controls[within, 4] = 0.7 * first + 0.3 * last, 0.3 * first + 0.7 * last
    return _SPLINE @ controls


def _gates(
    angles: NDArray, groups: NDArray, ends: NDArray, signs: NDArray, pitch: float
) -> NDArray:
    """The angles at which each link joins and leaves its ribbon.

    A sector's ribbons lie side by side in the order of their destinations, each `pitch` wide
    for every link in it, with a lane for each sign.
    """
    spans = pd.Series(angles).groupby(groups).agg(["min", "max", "mean"])
    here, there = groups[ends].ravel(), groups[ends[:, ::-1]].ravel()
    centre = spans["mean"].loc[here].to_numpy()
    bearing = (centre - spans["mean"].loc[there].to_numpy()) % (2 * np.pi)
    lane = np.repeat(signs + np.linspace(0, 0.5, len(signs)), 2) * np.where(here < there, 1, -1)
    slots = pd.DataFrame({"here": here, "there": there}).iloc[np.lexsort((lane, bearing, here))]
    widths = pitch + 0.016 * (slots["there"].diff() != 0)
    offsets = widths.groupby(slots["here"]).cumsum().sort_index()
    low, high = (offsets.groupby(here).transform(edge) for edge in ("min", "max"))
    room = (spans["max"] - spans["min"]).loc[here].to_numpy() + 0.05
    squeeze = np.minimum(1, room / (high - low + 1e-9))
    return (centre + (offsets - (low + high) / 2) * squeeze).to_numpy().reshape(-1, 2)
