"""From a graph to walks, vectors, scores and queries."""
