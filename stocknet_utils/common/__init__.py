"""What all parts share: errors, wording, the cache, checks of input, resampling, seeded maps."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
