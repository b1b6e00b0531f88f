"""OR-Tools 9.15 leaves a constraint blank where a sum of no variables must lie in an empty range.

The model then has solutions, although it should have none. Nothing in the proto shows what was lost, so the
method itself has to be mended, before a model is built.
"""

from functools import cache
from typing import Any


@cache
def keep_empty_ranges() -> None:
    from ortools.sat.python.cp_model import CpModel

    original = CpModel.add_linear_expression_in_domain

    def add(model: CpModel, linear_expr: Any, domain: Any) -> Any:
        return model.add_bool_or([]) if domain.is_empty() else original(model, linear_expr, domain)

    CpModel.add_linear_expression_in_domain = add  # type: ignore[method-assign, assignment]
