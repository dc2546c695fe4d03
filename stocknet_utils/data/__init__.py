"""Parameters, files and named data sets in; a checked panel out."""
