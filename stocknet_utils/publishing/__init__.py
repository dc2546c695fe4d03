"""Running the notebooks, and making the site, slides, PDF and student copy."""
