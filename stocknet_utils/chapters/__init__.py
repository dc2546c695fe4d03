"""What only the book's notebooks need: their set-up, the papers' claims, toys and examples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
