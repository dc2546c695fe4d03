"""What a network holds: link types, overlap, cliques, balance, centrality and communities."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
