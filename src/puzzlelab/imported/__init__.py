"""Other tools' models as puzzles.

Every source becomes the text of one of four languages: DIMACS, OPB, a CP-SAT proto or FlatZinc. For each,
a `Statement` gives the constraints twice, with no logic shared: as rules to evaluate, and as a model.
"""

import sys
from typing import Any

from puzzlelab.errors import PuzzleError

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
_CLASSES = {"ortools.sat.python.cp_model": "CpModel", "cpmpy": "Model", "pysat.formula": "CNF"}


def library_of(value: object) -> str | None:
    """The module whose model this is. One that has not been imported can have made none."""
    loaded = {module: getattr(sys.modules.get(module), name, ()) for module, name in _CLASSES.items()}
    return next((module for module, kind in loaded.items() if isinstance(value, kind)), None)


def keys_of(model: Any) -> dict[str, Any]:
    """A model object of OR-Tools, CPMpy or PySAT, as the keys of a puzzle."""
    library = library_of(model)
    if library == "pysat.formula":
        if getattr(model, "atmosts", None):
            raise PuzzleError("a CNFPlus has at-most constraints, which are not supported; encode them first")
        variables = max([model.nv, *(abs(literal) for clause in model.clauses for literal in clause)])
        lines = [each for each in model.comments if each.startswith("c")]
        lines.append(f"p cnf {variables} {len(model.clauses)}")
        lines += [" ".join(map(str, [*clause, 0])) for clause in model.clauses]
        return {"language": "dimacs", "text": "\n".join(lines)}
    if library != "cpmpy":
        if blank := [at for at, each in enumerate(model.proto.constraints) if "{" not in str(each)]:
            raise PuzzleError(
                f"constraint {blank[0]} of the model is blank. OR-Tools leaves one so both for a constant "
                "in an empty range, which never holds, and for all_different of nothing, which does; "
                "leave it out, or write model.add(False)"
            )
        return {"language": "cpsat", "text": str(model.proto)}
    from cpmpy.solvers.ortools import CPM_ortools
    from cpmpy.transformations.get_variables import get_variables_model

    solver = CPM_ortools(model)
    indices = (solver.solver_var(each).index for each in get_variables_model(model))  # which adds any unused
    outputs = sorted({max(index, ~index) for index in indices})
    return {"language": "cpsat", "text": str(solver.ort_model.proto), "outputs": outputs}
