"""Copying, upgrading and running the notebooks."""
