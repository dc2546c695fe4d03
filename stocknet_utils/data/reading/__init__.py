"""Users' files to tables: file, grid of cells, column roles, dates and numbers, panel."""
