"""Reading sudokus from the files that people have.

Each format is turned into `cells`: rows, titles, and puzzles that need no finding.
    lines       plain text and CSV, a line at a time
    nested      JSON, pasted arrays and XML
    sheets      workbooks
The rest is the same for every format, and never searches for a solution.
    tables      neighbouring rows as one table, and what a line of words means
    grids       where the grids are in a table
    variants    signs of other rules than the plain ones
    puzzles     which format a file has, and its grids as puzzles
Two formats are read whole, apart from these.
    candidates  grids with each cell's candidates
    overlapping the grids of a samurai and its like
"""
