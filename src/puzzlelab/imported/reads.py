"""Whether a script would read other variables back if the solver had found another solution.

One run shows only one path through `if solver.value(a): print(solver.value(b))`, so the source is searched
for reads that hang on a value. This is a taint analysis by names, which errs on the side of doubt.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

STEADY, SCAN, DEPENDENT = range(3)
"""A read always happens; or it is in a loop that a value may end; or it hangs on a value in another way."""

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SOLVING = {".solve", ".Solve"}
_COLLECTING = ("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "remove", "discard")


def dependence(sources: Iterable[bytes], readers: Iterable[str]) -> int:
    """That of the most dependent call, in these files, of a method with one of these names."""
    trees, flow = list(map(ast.parse, sources)), _Flow({f".{name}" for name in readers})
    names = {_name(node) for tree in trees for node in ast.walk(tree)}
    if ".solution" in names and names & {".response_proto", ".ResponseProto"}:
        return DEPENDENT  # no run shows what is read from there
    known = -1
    while known < (known := len(flow.readers) + len(flow.tainted)):
        flow.tainted = {name for name in flow.tainted if name.startswith(".")}
        for tree in trees:
            flow.visit(tree, STEADY)
    return flow.worst


def _name(node: ast.AST) -> str:
    """`x` for `x[i][j]`, and `.x` for `anything.x`."""
    while isinstance(node, ast.Subscript | ast.Starred):
        node = node.value
    return f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _targets(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Tuple | ast.List):
        for each in node.elts:
            yield from _targets(each)
    elif name := _name(node):
        yield name


class _Flow:
    def __init__(self, readers: set[str]) -> None:
        self.readers = readers
        """The methods that read, other names for them, and the functions that call them."""
        self.solving: set[str] = set()
        """Those functions among them that read a solution of their own, whenever they are called."""
        self.tainted: set[str] = set()
        """The names whose values depend on the solution."""
        self.worst = STEADY
        self._left_by: set[type] = set()
        """The kinds of jump that a value may have caused, on the way to the current statement."""

    def _is_read(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call) or (_name(node.func) in (".value", ".values") and not node.args):
            return False
        return _name(node.args[0] if _name(node.func) == "map" and node.args else node.func) in self.readers

    def _varies(self, *nodes: ast.AST | None) -> bool:
        parts = (part for node in nodes if node for part in ast.walk(node))
        return any(self._is_read(part) or _name(part) in self.tainted for part in parts)

    def _all(self, nodes: Iterable[ast.AST], level: int) -> None:
        for node in nodes:
            self.visit(node, DEPENDENT if self._left_by else level)

    def visit(self, node: ast.AST, level: int) -> None:
        if isinstance(node, _FUNCTIONS):
            self._function(node, level)
        elif isinstance(node, ast.For | ast.While):
            self._loop(node, level)
        elif isinstance(node, _COMPREHENSIONS):
            self._comprehension(node, level)
        elif isinstance(node, ast.If | ast.IfExp | ast.Match):
            test, *branches = ast.iter_child_nodes(node)
            self.visit(test, level)
            self._all(branches, DEPENDENT if self._varies(test) else level)
        elif isinstance(node, ast.BoolOp):
            for at, operand in enumerate(node.values):
                self.visit(operand, DEPENDENT if self._varies(*node.values[:at]) else level)
        elif isinstance(node, ast.Call):
            self._call(node, level)
        else:
            self._all(ast.iter_child_nodes(node), level)
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
                self._assign(
                    node.targets if isinstance(node, ast.Assign) else [node.target], node.value, level
                )
            elif isinstance(node, ast.Break | ast.Continue | ast.Return) and level == DEPENDENT:
                self._left_by.add(type(node))

    def _assign(self, targets: Sequence[ast.expr], value: ast.expr, level: int) -> None:
        names = [name for target in targets for name in _targets(target)]
        is_alias = isinstance(value, ast.Attribute) and _name(value) in self.readers
        if is_alias or (isinstance(value, ast.Lambda) and any(map(self._is_read, ast.walk(value)))):
            self.readers.update(names)
        elif level == DEPENDENT or self._varies(value, *targets):
            self.tainted.update(names)

    def _call(self, node: ast.Call, level: int) -> None:
        name, arguments = _name(node.func), [*node.args, *node.keywords]
        if self._is_read(node) and name not in self.solving:
            self.worst = max(self.worst, DEPENDENT if self._varies(*arguments) else level)
        if name in ("next", "any", "all") and node.args and isinstance(node.args[0], ast.GeneratorExp):
            self._comprehension(node.args[0], level, stops=True)
        self._all(ast.iter_child_nodes(node), level)
        is_constraint = any(isinstance(each, ast.Compare) for each in arguments)  # as in `model.add`
        if name[1:] in _COLLECTING and isinstance(node.func, ast.Attribute) and not is_constraint:
            self._assign([node.func.value], ast.Tuple(node.args), level)
        elif name in ("exit", ".exit") and level == DEPENDENT:
            self._left_by.add(ast.Return)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, level: int) -> None:
        outer, left_by = self.tainted, self._left_by
        self.tainted = outer - {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        self._left_by = set()
        self._all(ast.iter_child_nodes(node), level)
        self.tainted, self._left_by = outer | {name for name in self.tainted if name[0] == "."}, left_by
        if not isinstance(node, ast.Lambda) and any(map(self._is_read, ast.walk(node))):
            self.readers.update(names := {node.name, f".{node.name}"} - _SOLVING)
            if _SOLVING & set(map(_name, ast.walk(node))):
                self.solving.update(names)

    def _loop(self, node: ast.For | ast.While, level: int) -> None:
        head, before = node.iter if isinstance(node, ast.For) else node.test, set(self._left_by)
        self.visit(head, level)
        inner = DEPENDENT if level else STEADY
        for _ in range(2):  # the second round knows what the first one left behind
            inner = DEPENDENT if self._varies(head) else inner
            if isinstance(node, ast.For):
                self.tainted.difference_update(_targets(node.target))
            self._left_by = set(before)
            self._all([head] * isinstance(node, ast.While) + node.body, inner)
            inner = max(inner, SCAN) if self._left_by - {ast.Continue} else inner
        self._all(node.orelse, level)
        self._left_by = before | (self._left_by & {ast.Return})

    def _comprehension(self, node: ast.expr, level: int, *, stops: bool = False) -> None:
        parts = list(ast.iter_child_nodes(node))
        loops = [each for each in parts if isinstance(each, ast.comprehension)]
        outer = set(self.tainted)
        for loop in loops:
            self.visit(loop.iter, level)
            level = DEPENDENT if level or self._varies(loop.iter) else SCAN if stops else STEADY
            self.tainted.difference_update(_targets(loop.target))
            for test in loop.ifs:
                self.visit(test, level)
                level = DEPENDENT if self._varies(test) else level
        self._all(parts[: -len(loops)], level)
        self.tainted |= outer
