"""PySAT's solvers, each driven in the one way that lets it be stopped and reused safely."""

import ctypes
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import pysolvers  # type: ignore[import-not-found]
from pysat.solvers import Solver

from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import PuzzleError, Unsupported, excerpt, unknown

# Checking `--param` for CaDiCaL, which ignores an unknown name and clamps a value without a word.
#
# Only options that steer the search are taken. The others write proofs or reports, check the solver (which
# can abort it), or add variables of their own (`factor`), which would clash with those of later clauses.

STEERING = frozenset(
    """
    arena arenacompact arenasort arenatype backbone backboneeffort backbonemaxrounds backbonerounds
    backbonethresh block blockmaxclslim blockminclslim blockocclim bump bumpreason bumpreasondepth
    bumpreasonlimit bumpreasonrate chrono chronoalways chronolevelim chronoreusetrail compact compactint
    compactlim compactmin condition conditioneffort conditionint conditionmaxeff conditionmaxrat
    conditionmineff conditionreleff congruence congruenceand congruenceandarity congruencebinaries
    congruenceite congruencexor congruencexorarity congruencexorcounts cover covereffort covermaxclslim
    covermaxeff coverminclslim covermineff coverreleff decompose decomposerounds deduplicate
    deduplicateallinit eagersubsume eagersubsumelim elim elimands elimaxeff elimbackward elimboundmax
    elimboundmin elimclslim elimdef elimdefcores elimdefticks elimeffort elimequivs elimineff elimint elimites
    elimlimited elimmaxeff elimmineff elimocclim elimprod elimreleff elimrounds elimsubst elimsum elimxorlim
    elimxors emadecisions emagluefast emaglueslow emajump emalevel emasize ematrailfast ematrailslow fastelim
    fastelimbound fastelimclslim fastelimocclim fastelimrounds flush flushfactor flushint forcephase ilb
    ilbassumptions incdecay incdecayint inprobeint inprobing inprocessing instantiate instantiateclslim
    instantiateocclim instantiateonce lucky luckyassumptions luckyearly luckylate minimize minimizedepth
    minimizeticks otfs phase preprocessinit preprocesslight probe probeeffort probehbr probeint probemaxeff
    probemineff probereleff proberounds probethresh radixsortlim randec randecfocused randecinit randecint
    randeclength randecstable recomputetier reduce reduceinit reduceint reduceopt reducetarget reducetier1glue
    reducetier2glue reluctant reluctantint reluctantmax rephase rephaseint restart restartint restartmargin
    restartmarginfocused restartmarginstable restartreusetrail restoreall restoreflush reverse score
    scorefactor seed shrink shrinkreap shuffle shufflequeue shufflerandom shufflescores stabilize
    stabilizefactor stabilizeinit stabilizeint stabilizemaxint stabilizeonly stubbornIOfocused subsume
    subsumebinlim subsumeclslim subsumeeffort subsumeint subsumelimited subsumemaxeff subsumemineff
    subsumeocclim subsumereleff subsumestr sweep sweepclauses sweepcomplete sweepcountbinary sweepdepth
    sweepeffort sweepfliprounds sweepmaxclauses sweepmaxdepth sweepmaxvars sweeprand sweepthresh sweepvars
    target terminateint ternary ternaryeffort ternarymaxadd ternarymaxeff ternarymineff ternaryocclim
    ternaryreleff ternaryrounds ternarythresh tier1limit tier1minglue tier2limit tier2minglue transred
    transredeffort transredmaxeff transredmineff transredreleff vivify vivifycalctier vivifydemote
    vivifyeffort vivifyflush vivifyinst vivifyirred vivifyirredeff vivifymaxeff vivifymineff vivifyonce
    vivifyredeff vivifyreleff vivifyretry vivifyschedmax vivifythresh vivifytier1 vivifytier1eff vivifytier2
    vivifytier2eff vivifytier3 vivifytier3eff walk walkeffort walkfullocc walkmaxeff walkmineff walknonstable
    walkredundant walkreleff warmup
    """.split()  # noqa: SIM905
)
"""Those of CaDiCaL 1.5.3, 1.9.5 and 3.0.0 together."""


class _Option(ctypes.Structure):
    """How a row of CaDiCaL's table of options begins."""

    _fields_ = (("name", ctypes.c_char_p), *((field, ctypes.c_int) for field in ("default", "least", "most")))


def cadical_options(backend: str, params: Sequence[tuple[str, str]]) -> dict[str, int]:
    options = {}
    for name, text in params:
        if name not in STEERING:
            raise PuzzleError(
                f"--param: {backend} has no option {excerpt(name)} that only steers the search; "
                "CP-SAT's parameters need --engine cpsat"
            )
        value = {"true": "1", "false": "0"}.get(text.lower(), text)
        if not re.fullmatch(r"-?[0-9]{1,10}", value):
            raise PuzzleError(f"--param {name}: CaDiCaL takes a whole number, not {excerpt(text)}")
        if int(value) not in (allowed := _values(backend, name)):
            raise PuzzleError(f"--param {name}: {backend} takes {allowed[0]} to {allowed[-1]}, not {value}")
        options[name] = int(value)
    return options


def _values(backend: str, name: str) -> range:
    """PySAT drops CaDiCaL's answer to `set`, so the library's own `Options::has` is asked."""
    symbol = f"_ZN10CaDiCaL{backend.removeprefix('cadical')}7Options3hasEPKc"
    try:
        find = ctypes.CDLL(pysolvers.__file__)[symbol]
    except (OSError, AttributeError):  # a build that hides its symbols
        return range(-(2**31), 2**31)
    find.restype = ctypes.POINTER(_Option)
    if not (option := find(name.encode(errors="replace"))):
        raise PuzzleError(f"--param: {backend} has no option {excerpt(name)}; CP-SAT's need --engine cpsat")
    return range(option.contents.least, option.contents.most + 1)


DEFAULT_BACKEND = "cadical195"
_DIRECT_ADDERS = {"cadical195": ("cadical195_add_cl", "cadical"), "glucose4": ("glucose41_add_cl", "glucose")}


class Backend(ABC):
    """An incremental solver. `solve` raises `Stopped` soon after the monitor stops."""

    is_incremental = True

    def __init__(self, name: str, monitor: Monitor) -> None:
        self.name = name
        self.monitor = monitor

    @abstractmethod
    def add(self, clauses: Iterable[list[int]]) -> None: ...

    @abstractmethod
    def solve(self) -> list[int] | None:
        """A model, or None if there is none."""

    @abstractmethod
    def close(self) -> int | None:
        """Free the solver, and return its number of conflicts if it keeps one."""

    def prefer(self, literals: list[int]) -> None:
        raise PuzzleError(f"{self.name} takes no phases")

    def configure(self, params: Sequence[tuple[str, str]]) -> None:
        raise PuzzleError(f"--param: {self.name} takes no parameters; CaDiCaL does, from cadical153 on")


class _InProcess(Backend):
    def __init__(self, name: str, monitor: Monitor) -> None:
        super().__init__(name, monitor)
        self.solver = Solver(name=name)
        self.size = 0

    def add(self, clauses: Iterable[list[int]]) -> None:
        add_clause, waiting = self._adder(), iter(clauses)
        while some := list(islice(waiting, 2000)):
            for clause in some:
                add_clause(clause)
            self.size += len(some)
            if self.monitor.status:
                self.monitor.check()

    def _adder(self) -> Callable[[list[int]], object]:
        """PySAT's method costs as much as the function that it calls, and a small model is mostly loading."""
        function, attribute = _DIRECT_ADDERS.get(self.name, ("", ""))
        direct, handle = getattr(pysolvers, function, None), getattr(self.solver.solver, attribute, None)
        add: Callable[[list[int]], object] = self.solver.solver.add_clause
        return partial(direct, handle) if direct and handle else add

    def prefer(self, literals: list[int]) -> None:
        self.solver.set_phases(literals)

    def close(self) -> int:
        conflicts = int(self.solver.accum_stats()["conflicts"])
        self.solver.delete()
        return conflicts


class _Sliced(_InProcess):
    """CaDiCaL has no interrupt and holds the GIL, so it runs for a budget of conflicts at a time."""

    def __init__(self, name: str, monitor: Monitor) -> None:
        super().__init__(name, monitor)
        if name == DEFAULT_BACKEND and monitor.limit not in (1, 2):
            # Rare restarts suit listing, which must see everything.
            self.solver.configure({"stabilizeonly": 1})

    def solve(self) -> list[int] | None:
        # The budget follows the formula's size and not the clock, so that runs repeat exactly.
        budget = max(100, min(3000, 400_000_000 // (self.size + 1)))
        while True:
            self.monitor.check()
            self.solver.conf_budget(budget)
            if (satisfiable := self.solver.solve_limited()) is not None:
                return (self.solver.get_model() or []) if satisfiable else None

    def configure(self, params: Sequence[tuple[str, str]]) -> None:
        if not hasattr(self.solver.solver, "configure"):
            super().configure(params)
        self.solver.configure(cadical_options(self.name, params))


class _Interruptible(_InProcess):
    """The MiniSat line releases the GIL, and can be interrupted from another thread."""

    def solve(self) -> list[int] | None:
        if not self.size:
            return []  # MapleSAT crashes on a formula with no variables
        with self.monitor.on_stop(self.solver.interrupt):
            satisfiable = self.solver.solve_limited(expect_interrupt=True)
        if satisfiable is None:
            self.monitor.stop("timeout")
        self.monitor.check()
        return (self.solver.get_model() or []) if satisfiable else None


class _OneShot(Backend):
    """Kissat aborts when reused, so each solve starts anew. Only killing the worker stops these."""

    is_incremental = False

    def __init__(self, name: str, monitor: Monitor) -> None:
        super().__init__(name, monitor)
        self.clauses: list[list[int]] = []

    def add(self, clauses: Iterable[list[int]]) -> None:
        self.clauses += clauses

    def solve(self) -> list[int] | None:
        self.monitor.check()
        if not all(self.clauses):
            return None
        with Solver(name=self.name) as solver:
            for clause in self.clauses:
                solver.add_clause(clause)
            return (solver.get_model() or []) if solver.solve() else None

    def close(self) -> None:
        pass


_MINISAT_LINE = (
    "ergo", "gluecard3", "gluecard4", "glucose3", "glucose4", "glucose42", "maplechrono", "maplecm",
    "maplesat", "mergesat3", "minicard", "minisat22", "minisatep", "minisat-gh",
)  # fmt: skip
BACKENDS: dict[str, type[Backend]] = {
    **dict.fromkeys(["cadical103", "cadical153", "cadical195", "cadical300"], _Sliced),
    **dict.fromkeys(_MINISAT_LINE, _Interruptible),
    **dict.fromkeys(["kissat404", "lingeling"], _OneShot),
}
_SHORT_NAMES = {"": DEFAULT_BACKEND, "cadical": DEFAULT_BACKEND, "glucose": "glucose4", "kissat": "kissat404",
                "minisat": "minisat22"}  # fmt: skip


def backend_name(engine: str) -> str:
    """The back end that `sat` or `sat:NAME` means."""
    name = engine.partition(":")[2].lower()
    name = _SHORT_NAMES.get(name, name)
    if name not in BACKENDS:
        raise unknown("SAT back end", name, BACKENDS)
    return name


# DRAT proofs that a formula has no solution, from the solvers whose proofs outside checkers accept.

PROVERS = ("cadical153", "cadical195", "cadical300", "glucose3", "glucose4", "glucose42")

_EMPTY_CLAUSE = "0"
_CONFLICTS_A_SLICE = 10_000


def prover_name(engine: str) -> str:
    """The back end that `sat` or `sat:NAME` means, if it writes proofs."""
    if (name := backend_name(engine)) not in PROVERS:
        raise Unsupported(
            f"{name} gives no proof that checkers accept; choose from sat:{', sat:'.join(PROVERS)}"
        )
    return name


def refute(clauses: Sequence[list[int]], prover: str, path: Path, monitor: Monitor) -> None:
    """Write a proof, as text, that the clauses cannot all hold."""
    steps = _proof_steps(clauses, prover, monitor) if all(clauses) else []
    if steps is None:
        raise PuzzleError(
            "a formula that had no solution has one now: the model must build the same clauses each time"
        )
    with path.open("w", encoding="ascii") as stream:
        for step in steps:
            if step.strip() == _EMPTY_CLAUSE:
                break
            stream.write(step + "\n")
        # A solver that meets a conflict while it reads the clauses may not log this last step.
        stream.write(_EMPTY_CLAUSE + "\n")


def _proof_steps(clauses: Sequence[list[int]], prover: str, monitor: Monitor) -> list[str] | None:
    with Solver(name=prover, with_proof=True) as solver:
        for clause in clauses:
            solver.add_clause(clause)
        satisfiable = None
        while satisfiable is None:
            monitor.check()
            solver.conf_budget(_CONFLICTS_A_SLICE)
            satisfiable = solver.solve_limited()
        return None if satisfiable else solver.get_proof() or []
