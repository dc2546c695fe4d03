"""Figures that only a chapter draws. Those of any result are in ``stocknet_utils.plots``."""
