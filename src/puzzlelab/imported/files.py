"""From a model's file to its puzzle. MiniZinc is flattened by the `minizinc` program."""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from puzzlelab.errors import OutOfLimits, PuzzleError, excerpt
from puzzlelab.imported.family import ImportedModel
from puzzlelab.imported.minizinc_output import OutputModel, showing
from puzzlelab.io.source import Source

SOLVER_CONFIGURATION = Path(__file__).parent / "minizinc" / "puzzlelab.msc"
_MOST_MESSAGE_LINES = 8


def ready(place: str, **keys: Any) -> ImportedModel:
    """The puzzle, once its text has been read without a fault."""
    try:
        puzzle = ImportedModel(**keys)
        _ = puzzle.variables
    except PuzzleError as fault:
        raise _placed(place, fault) from None
    except RecursionError:
        raise PuzzleError(f"{place}: its brackets are nested too deeply") from None
    return puzzle


def _placed(place: str, fault: PuzzleError) -> PuzzleError:
    line, cause = re.fullmatch(r"(?:line (\d+): )?(.*)", str(fault), re.DOTALL).groups()  # type: ignore[union-attr]
    return PuzzleError(f"{place}:{line}: {cause}" if line else f"{place}: {cause}")


def _text_of(source: Source) -> str:
    if source.unreadable:
        raise PuzzleError(f"{source.name}: it is {source.unreadable}")
    return "\n".join(source.lines()).replace("\xa0", " ").replace("\u3000", " ")  # as pasted text has


def read_model(source: Source, language: str, decisions: str | None) -> ImportedModel:
    if source.suffix == ".pb" and not re.match(r"\s*(#|name\s*:|variables\s*[:{])", source.head_text):
        content: str | bytes = source.data
    else:
        content = _text_of(source)
    outputs = None
    if language == "cpsat":
        from puzzlelab.imported.proto import normal_text

        # `export` writes this comment, since a proto has no place for them.
        if isinstance(content, str) and (
            listed := re.search(r"(?m)^# Decision variables:([\d ]*)$", content)
        ):
            outputs = list(map(int, listed[1].split()))
        try:
            content = normal_text(content)
        except PuzzleError as fault:
            raise _placed(source.name, fault) from None
    return ready(source.name, language=language, text=content, outputs=outputs, decisions=decisions)


def read_minizinc(
    source: Source, data: Sequence[str], keys: Mapping[str, Any], decisions: str | None, seconds: float | None
) -> ImportedModel:
    if not (program := shutil.which("minizinc")):
        raise PuzzleError(
            f"{source.name}: a .mzn file needs the program minizinc on the path; "
            "install it with `apt install minizinc`, or from https://www.minizinc.org"
        )
    command = [program, "--solver", str(SOLVER_CONFIGURATION)]
    command += ["--output-mode", "dzn"] if decisions else []  # which keeps the names of all variables
    with tempfile.TemporaryDirectory() as name:
        # MiniZinc reads only plain UTF-8, so it gets copies. Messages name the originals.
        folder, originals = Path(name), {}
        for number, each in enumerate([source, *map(Source.open, data)]):
            if number and each.suffix not in (".dzn", ".json"):
                raise PuzzleError(f"{each.name}: the data of a MiniZinc model is a .dzn or .json file")
            copy = folder / f"input-{number}{each.suffix}"
            if not (written := _text_of(each)).strip():
                raise PuzzleError(f"{each.name}: it is empty")
            copy.write_text(written + "\n", encoding="utf-8")
            originals[str(copy)] = each.name
        command += ["-I", str(Path(source.name).absolute().parent), *originals, *_parameters(keys, folder)]
        text = _flatzinc(partial(_run, command, originals, seconds), folder, decisions)
    try:
        return ready(source.name, language="flatzinc", text=text, decisions=decisions)
    except PuzzleError as fault:  # its line is one of the FlatZinc, which the user never sees
        cause = re.sub(r"^:\d+", "", str(fault).removeprefix(source.name))
        raise PuzzleError(source.name + _with_array_names(cause, text)) from None


def _flatzinc(run: Callable[..., str], folder: Path, decisions: str | None) -> str:
    flat, output, extra = folder / "flat.fzn", folder / "flat.ozn", folder / "puzzlelab-items.mzn"

    def flattened(items: str) -> tuple[str, OutputModel]:
        extra.write_text(items + "\n", encoding="utf-8")
        run("--compile", extra, "--fzn", flat, "--ozn", output)
        return flat.read_text(encoding="utf-8"), OutputModel(output.read_text(encoding="utf-8"))

    text, shown = flattened(items := "")
    chosen = [name for name in re.findall(r"[A-Za-z_][\w*?]*", decisions or "") if name.isidentifier()]
    chosen = [name for name in chosen if name not in shown.uses]  # it has a definition, or is unknown
    if is_rewritten := bool(chosen) or not shown.is_exact:
        types = json.loads(run("--model-types-only"))["var_types"]["vars"] | {"_objective": {"type": "int"}}
        chosen = [
            n for n in chosen if n in types and types[n]["type"] in ("int", "bool") and "set" not in types[n]
        ]
        text, shown = flattened(items := showing([*shown.defined, *chosen], types))
    sets = re.findall(r"(?m)^(?:array [^:]* of )?var set of [^:]*: *(\w+)", text)
    if sets and all(each.startswith("X_INTRODUCED") for each in sets):
        # The user wrote no set variable. MiniZinc can turn those that it made itself into Booleans.
        text, shown = flattened(items + 'include "nosets.mzn";')
    return shown.without_sources(text) if is_rewritten else text


def _run(
    command: list[str], originals: Mapping[str, str], seconds: float | None, *options: str | Path
) -> str:
    model = next(iter(originals.values()))
    try:
        ended = subprocess.run(
            [*command, *options], stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise OutOfLimits("timeout", f"flattening {model}") from None
    if ended.returncode:
        message = (ended.stderr or ended.stdout).decode(errors="replace")
        for copy, original in originals.items():
            message = message.replace(copy, original)
        raise PuzzleError(f"{model}: {_gist(message)}")
    return ended.stdout.decode(errors="replace")


def _with_array_names(cause: str, text: str) -> str:
    """MiniZinc gives the elements of an array names of its own."""
    own = re.search(r"X_INTRODUCED_\d+_", cause)
    array = own and re.search(rf"(?m)^array [^:]*: (?!X_INTRO)(\w+).*[\[,]{own[0]}[\],]", text)
    return cause.replace(own[0], f"an element of {array[1]}") if own and array else cause


def _parameters(keys: Mapping[str, Any], folder: Path) -> list[str]:
    """Text is a MiniZinc expression. Other values, which come from Python, go by way of JSON."""
    for key in keys:
        if not re.fullmatch(r"[A-Za-z_]\w*", key):
            raise PuzzleError(f"{excerpt(key)} cannot be the name of a MiniZinc parameter")
    words = [
        word for key, value in keys.items() if isinstance(value, str) for word in ("-D", f"{key}={value};")
    ]
    if others := {key: value for key, value in keys.items() if not isinstance(value, str)}:
        (path := folder / "keys.json").write_text(json.dumps(others, default=_as_json), encoding="utf-8")
        words.append(str(path))
    return words


def _as_json(value: Any) -> Any:
    if isinstance(value, set | frozenset | range):
        return {"set": sorted(value)}
    if not hasattr(value, "tolist"):
        raise PuzzleError(f"a MiniZinc parameter cannot be this {type(value).__name__}")
    return value.tolist()


def _gist(message: str) -> str:
    if missing := re.findall(r"(?:symbol error: variable|parameter) `(\w+)' must be defined", message):
        return f"the parameter {missing[0]} has no value; give {missing[0]}=VALUE or a .dzn file"
    message = re.sub(r"cmd:/(.*);:[\d.:-]+", r"in the key \1", message).replace("unknown file:0.0", "")
    lines = [line for line in message.splitlines() if line.strip()]
    return "MiniZinc rejects it:\n  " + "\n  ".join(line[:200] for line in lines[-_MOST_MESSAGE_LINES:])
