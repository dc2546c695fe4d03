"""From executed notebooks to the site, the slides and the PDF."""
