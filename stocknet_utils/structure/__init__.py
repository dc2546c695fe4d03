"""What a network holds: link types, overlap, cliques, balance and centrality."""
