"""The compiled kernel that counts signed triangles, which null tests do in every draw."""

from numpy.typing import NDArray

from stocknet_utils.common.compiled import kernel


@kernel
def tally_triangles(
    starts: NDArray,
    neighbours: NDArray,
    signs: NDArray,
    rank: NDArray,
    sign_to: NDArray,
    counts: NDArray,
) -> None:
    """Add each triangle to ``counts``, at its number of negative links.

    A triangle is met once, with its corners in falling ``rank``. Where that is the order of the
    degrees, a hub's long list is not read again for each of its neighbours. ``sign_to`` starts
    as zeros, and holds the signs of the first corner's links.
    """
    for first in range(len(rank)):
        links = range(starts[first], starts[first + 1])
        for link in links:
            sign_to[neighbours[link]] = signs[link]
        for link in links:
            second = neighbours[link]
            if rank[second] < rank[first]:
                for onward in range(starts[second], starts[second + 1]):
                    third = neighbours[onward]
                    if sign_to[third] and rank[third] < rank[second]:
                        counts[(3 - signs[link] - signs[onward] - sign_to[third]) // 2] += 1
        for link in links:
            sign_to[neighbours[link]] = 0
