"""Run PecanPy in its own environment: edge list and settings in, vectors and CPU seconds out."""

import json
import sys
import time

import numpy as np
from pecanpy.pecanpy import PreComp


def embed(edges: str, point: dict, *, walks: int, length: int) -> tuple[float, list, np.ndarray]:
    graph = PreComp(p=point["p"], q=point["q"], workers=1, random_state=0)
    graph.read_edg(edges, weighted=True, directed=False)
    start = time.process_time()
    # PecanPy's walk_length counts steps, one fewer than nodes.
    vectors = graph.embed(point["dim"], walks, length - 1, point["window"])
    return time.process_time() - start, graph.nodes, vectors


if __name__ == "__main__":
    edges, settings, result = sys.argv[1:]
    point = json.loads(settings)
    # PecanPy compiles its kernels anew at every call. A call with almost no walking measures that.
    embed(edges, point, walks=1, length=2)
    compiling, _, _ = embed(edges, point, walks=1, length=2)
    seconds, nodes, vectors = embed(
        edges, point, walks=point["walks_per_node"], length=point["walk_length"]
    )
    np.savez(result, seconds=seconds - compiling, compiling=compiling, nodes=nodes, vectors=vectors)
