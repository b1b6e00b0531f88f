"""Other tools' models as puzzles.

Every source becomes the text of one of four languages: DIMACS, OPB, a CP-SAT proto or FlatZinc. For each,
a `Statement` gives the constraints twice, with no logic shared: as rules to evaluate, and as a model.
"""

FAMILY_NAME = "imported"
LANGUAGES = {
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
    ".opb": "opb",
    ".pb": "cpsat",
    ".pbtxt": "cpsat",
    ".textproto": "cpsat",
    ".fzn": "flatzinc",
    ".mzn": "flatzinc",
}
"""By a file's extension."""
