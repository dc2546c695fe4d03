"""From results to figures, with no computing."""
