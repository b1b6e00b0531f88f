"""The files that no family reads itself: keys in TOML or JSON, lists of links, and other tools' models."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from puzzlelab import imported
from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import PUBLISHED, Entry
from puzzlelab.core.family import Family
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.errors import OutOfLimits, PuzzleError, excerpt, unknown
from puzzlelab.families import FAMILY_NAMES, family_named
from puzzlelab.imported import LANGUAGES
from puzzlelab.io.links import family_called, shared_puzzle
from puzzlelab.io.source import Source
from puzzlelab.runtime import guard, worker
from puzzlelab.runtime.settings import Limits

FORMAT_VERSION = 1
MAX_KEYS_CHARACTERS = 1 << 20
"""For the TOML or JSON text of one puzzle."""
_FENCE = r"(?m)^```\w*[ \t]*$"
_TOML_FAMILY = r"""(?im)^[^\S\n]*+["']?family["']?[^\S\n]*[=＝]"""


def keyed_entries(
    source: Source, keys: Mapping[str, Any], family: Family[Any, Any] | None
) -> Iterator[Entry] | None:
    """The puzzles of a file that states its keys, or None if the file is of another kind."""
    head = source.head_text
    states_family = any(word in head for word in ("amily", "AMILY"))  # far quicker than the patterns
    reads_no_json = family is not None and not family.has_formats
    if (states_family and _is_json(head)) or (reads_no_json and source.suffix in (".json", ".jsonl")):
        return _json_entries(source, keys, family)
    if source.suffix == ".toml" or (states_family and re.search(_TOML_FAMILY, head)):
        return iter([toml_entry(source.name, source.text(), keys, family)])
    return None


def linked_entry(text: str, keys: Mapping[str, Any], family: Family[Any, Any] | None) -> Entry | None:
    """The puzzle of a puzz.link URL or a game ID, if the text is one."""
    if not (shared := shared_puzzle(text)):
        return None
    if not family and not shared.genre:
        raise PuzzleError(f"{excerpt(text)} looks like a game ID, so the family's name goes before it")
    if not (family or (name := family_called(shared.genre))):
        raise PuzzleError(
            f"the genre {excerpt(shared.genre)} is not known; `puzzlelab list` shows those that are"
        )
    family = family or family_named(str(name))
    if not (entry := family.inline(text, keys)):
        raise PuzzleError(f"the {family.name} family reads no puzz.link URL and no game ID")
    return entry


def linked_entries(
    source: Source, keys: Mapping[str, Any], family: Family[Any, Any] | None
) -> Iterator[Entry] | None:
    """The puzzles of a file with a puzz.link URL or a game ID on each line, or None for another kind."""

    def written(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        numbered = enumerate((line.strip().strip(",;") for line in lines), 1)
        return ((n, line) for n, line in numbered if line and not line.startswith(("#", "//", "```")))

    def entries() -> Iterator[Entry]:
        for number, line in written(source.lines()):
            try:
                if not (entry := linked_entry(line, keys, family)):
                    raise PuzzleError(
                        f"{excerpt(line)} is no puzz.link URL or game ID; a comment starts with #"
                    )
                yield replace(entry, place=f"{source.name}:{number}")
            except PuzzleError as fault:
                yield Entry(f"{source.name}:{number}", fault)

    _, first = next(written(source.head_text.split("\n", 200)[:200]), (0, ""))
    shared = shared_puzzle(first)
    reads_links = family is not None and type(family).inline is not Family.inline
    return entries() if shared and (reads_links or (shared.genre and not family)) else None


def toml_entry(place: str, text: str, keys: Mapping[str, Any], family: Family[Any, Any] | None) -> Entry:
    return _from_keys(place, _parse_toml(place, text), keys, family)


def _from_keys(
    place: str, written: Mapping[str, Any], overrides: Mapping[str, Any], family: Family[Any, Any] | None
) -> Entry:
    known = family.puzzle.model_fields if family else {}  # a user's class may have keys in capitals
    fields = {key if key in known else key.lower(): value for key, value in written.items()}
    try:
        if len(fields) < len(written):
            raise PuzzleError("a key is given twice, in different letter case")
        published = _published(fields.pop("published", {}))
        if (version := fields.pop("format", FORMAT_VERSION)) != FORMAT_VERSION:
            later = isinstance(version, int) and version > FORMAT_VERSION
            raise PuzzleError("its format needs a later puzzlelab" if later else "format should be 1")
        puzzle_class = _stated_family(fields, family).puzzle
        for key in map(str.lower, puzzle_class.model_fields):
            if key in published and key not in (*PUBLISHED, "source", "title"):
                raise PuzzleError(f"the key {key} is among the published answers; move it above [published]")
        puzzle = puzzle_class(**{**fields, **overrides})
    except PuzzleError as error:
        raise PuzzleError(f"{place}: {error}") from None
    return Entry(place, puzzle, {} if overrides else published)  # other keys make it another puzzle


def _published(table: Any) -> dict[str, Any]:
    """Other fields, such as `source`, are remarks. A misspelt answer must not pass for one."""
    if not isinstance(table, dict):
        raise PuzzleError("published is a table, such as {count = 8}")
    published = {name.lower(): value for name, value in table.items()}
    for name, value in published.items():
        if name not in PUBLISHED and get_close_matches(name, PUBLISHED, cutoff=0.75):
            raise unknown("published answer", name, PUBLISHED)
        if name in PUBLISHED and name != "solution" and not re.fullmatch("-?[0-9]+", str(value)):
            raise PuzzleError(f"published {name}: should be a whole number, not {excerpt(str(value))}")
    return published


def _stated_family(fields: dict[str, Any], expected: Family[Any, Any] | None) -> Family[Any, Any]:
    """Take `family` out of the fields."""
    name = fields.pop("family", expected and expected.name)
    if not name or not isinstance(name, str):
        raise PuzzleError(
            f'it needs a line such as family = "peg"; the families are {", ".join(FAMILY_NAMES)}'
        )
    name = unicodedata.normalize("NFKC", name).strip().lower()
    if expected and name == expected.name.lower():
        return expected
    if expected and (expected.name not in FAMILY_NAMES or name in FAMILY_NAMES):
        raise PuzzleError(f"its family is {name[:60]}, not {expected.name}")
    if name == imported.FAMILY_NAME:
        from puzzlelab.imported.family import ImportedModel

        return family_of(ImportedModel)
    try:
        return family_named(name)  # a file is data: it can name no code
    except PuzzleError as error:
        raise PuzzleError(f"{error} (for a family of your own, put its FILE.py before this file)") from None


def _parse_toml(place: str, text: str) -> dict[str, Any]:
    import tomllib

    if len(text) > MAX_KEYS_CHARACTERS:
        raise PuzzleError(f"{place}: over the limit of {MAX_KEYS_CHARACTERS >> 20} MB for a puzzle file")
    # Pasted text brings code fences and unusual spaces, and a Japanese keyboard a wide equals sign.
    text = re.sub(_FENCE, "", text).replace("\xa0", " ").replace("\u3000", " ").replace("＝", "=")
    # tomllib is quadratic in the parts of a dotted key. A grid's dots are followed by no = or ].
    if re.search(r"""(?m)(?:^|[{,])[ \t\[]*+(?:[\w"' \t-]++\.){32}[\w"' \t.-]*+[=\]]""", text):
        raise PuzzleError(f"{place}: keys are nested too deeply")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise PuzzleError(f"{place}: not valid TOML: {error}{_toml_hint(text, str(error))}") from None
    except RecursionError:
        raise PuzzleError(f"{place}: values are nested too deeply") from None


def _toml_hint(text: str, complaint: str) -> str:
    """The usual slips: keys written as on the command line, and a word processor's quotes."""
    at = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(at[1]) - 1 if at else -1]
    if re.search("[“”‘’＂]", line):
        return '; use straight quotes (")'
    if bare := re.fullmatch(r"\s*(\w{1,20}) ?= ?([\w:,./-]{1,60})\s*", line):
        value = bare[2].lower() if bare[2].lower() in ("true", "false") else f'"{bare[2]}"'
        return f"; write {bare[1]} = {value}" if "overwrite" not in complaint else ""
    return ""


def _is_json(head: str) -> bool:
    starts_as_json = re.match(r"(?:```\w*)?[\s\[]*\{", head) and re.search(r'(?i)"family"\s*:', head)
    return bool(starts_as_json) or _is_one_object_a_line(head)


def _is_one_object_a_line(head: str) -> bool:
    """Told from any line, since the first may be a comment, or damaged."""
    lines = [line for line in map(str.strip, head.split("\n")) if line]
    if len(lines) < 2 or lines[0].startswith(("[", "```")):
        return False
    return any(line[0] + line[-1] == "{}" and '"family"' in line.lower() for line in lines)


def _json_entries(
    source: Source, keys: Mapping[str, Any], family: Family[Any, Any] | None
) -> Iterator[Entry]:
    """One object, a list of them, or a stream of one a line."""
    texts: Iterable[tuple[str, str]]
    if (family and not family.has_formats and source.suffix == ".jsonl") or _is_one_object_a_line(
        source.head_text
    ):
        lines = ((f"{source.name}:{number}", line.strip()) for number, line in enumerate(source.lines(), 1))
        texts = ((place, line) for place, line in lines if line and not line.startswith(("#", "//")))
    else:
        texts = [(source.name, re.sub(_FENCE, "", source.text()))]
    for place, text in texts:
        try:
            value = _parse_json(text)
        except PuzzleError as error:
            yield Entry(place, error)
            continue
        if isinstance(value, list):
            for number, fields in enumerate(value, 1):
                yield _json_entry(f"{place}#{number}", fields, keys, family)
        else:
            yield _json_entry(place, value, keys, family)


def _json_entry(place: str, fields: Any, keys: Mapping[str, Any], family: Family[Any, Any] | None) -> Entry:
    if not isinstance(fields, dict):
        return Entry(place, PuzzleError('a puzzle is an object, such as {"family": "peg", ...}'))
    try:
        return _from_keys(place, fields, keys, family)
    except PuzzleError as error:
        return Entry(place, PuzzleError(str(error).removeprefix(f"{place}: ")))


def _parse_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError("a key is given twice")
        return fields

    if len(text) > MAX_KEYS_CHARACTERS:
        raise PuzzleError(
            f"over the limit of {MAX_KEYS_CHARACTERS >> 20} MB; write a batch as one object a line"
        )
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except ValueError as error:
        raise PuzzleError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise PuzzleError("values are nested too deeply") from None


def fits_toml(puzzle: Puzzle[Any]) -> bool:
    import tomli_w

    try:
        tomli_w.dumps(puzzle.to_keys())
    except TypeError:
        return False
    return True


def to_toml(puzzle: Puzzle[Any], **tables: Any) -> str:
    """A puzzle file that reads back to an equal puzzle. It is JSON if the keys have a None."""
    import tomllib

    import tomli_w

    if not fits_toml(puzzle):
        return puzzle.to_line() + "\n"
    keys = {"family": puzzle.family, **puzzle.to_keys(), **tables}
    readable = tomli_w.dumps(keys, multiline_strings=True)
    # Strings over several lines lose their carriage returns.
    return readable if tomllib.loads(readable) == keys else tomli_w.dumps(keys)


# Other tools' models: a file, a script, or an object from Python

_SAVED_PUZZLE = rb'family = "[\w-]+"\r?\n|\{"family": '
_HEADERS = {"dimacs": r"(?m)^\s*p\s+cnf\s+\d", "opb": r"\A\s*\*\s*#variable="}


def language_of(source: Source) -> str | None:
    if re.match(_SAVED_PUZZLE, source.head):  # `verify -o` saves one under any name
        return None
    if source.suffix in LANGUAGES:
        return LANGUAGES[source.suffix]
    if source.name.lower().endswith(".pb.txt"):
        return "cpsat"
    # A puzzle file may hold a model's text. The words are far quicker to look for than the patterns.
    if source.suffix == ".toml" or not any(word in source.head for word in (b"cnf", b"#variable")):
        return None
    return next((name for name, header in _HEADERS.items() if re.search(header, source.head_text)), None)


def model_entry(
    source: Source, keys: Mapping[str, Any], data: Sequence[str], decisions: str | None, limits: Limits
) -> Entry:
    from puzzlelab.imported.files import read_minizinc, read_model

    if source.suffix == ".mzn":
        return Entry(source.name, read_minizinc(source, data, keys, decisions, limits.seconds))
    if parameters := [*keys, *data]:
        raise PuzzleError(
            f"{source.name} takes no {excerpt(parameters[0])}: only a .mzn model has parameters"
        )
    return Entry(source.name, read_model(source, language_of(source) or "", decisions))


def script_entries(
    path: str, parameters: Sequence[str], decisions: str | None, limits: Limits
) -> list[Entry]:
    """Run the script once, in a process of its own."""
    from puzzlelab.imported.files import ready
    from puzzlelab.imported.scripts import models_solved_by

    if parameters:
        raise PuzzleError(
            f"{path} is a script, so it takes no {excerpt(parameters[0])}; "
            "a family's file has one subclass of puzzlelab.Puzzle, and this has none"
        )
    child, description = worker.Worker(), f"running {path}"

    def watch_memory() -> None:
        if child.memory > limits.memory:
            raise OutOfLimits("memory", description)

    try:
        with guard.watching(limits, description):
            models = child.call(models_solved_by, path, seconds=limits.seconds, on_wait=watch_memory)
    except worker.Overran:
        raise OutOfLimits("timeout", description) from None
    finally:
        child.kill()
    entries = []
    for number, keys in enumerate(models, 1):
        place = f"{Path(path)}#{number}" if len(models) > 1 else path
        try:
            entries.append(Entry(place, ready(place, **keys, decisions=decisions)))
        except PuzzleError as fault:
            if len(models) == 1:
                raise
            entries.append(Entry(place, PuzzleError(str(fault).removeprefix(f"{place}: "))))
    return entries


def puzzle_from(model: object) -> Any:
    """A model object as a puzzle. Anything else stays as it is."""
    from puzzlelab.imported import keys_of, library_of

    if not library_of(model):
        return model
    from puzzlelab.imported.files import ready

    return ready("the model", **keys_of(model))
