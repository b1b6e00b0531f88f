"""What pydantic finds wrong with a value, in words for someone who has not seen the annotation."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from puzzlelab.errors import excerpt

_KINDS = {
    "a whole number": "int",
    "a number": "float finite decimal complex",
    "true or false": "bool",
    "text": "string bytes",
    "a list": "tuple list set frozen iterable sequence arguments",
    "a table of keys": "dict mapping model dataclass",
    "a date or a time": "date time datetime",
    "a path": "path",
    "a function": "callable",
    "None": "none",
}
"""By the first word of the type of pydantic's error."""
_BOUNDS = {
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "multiple_of": "a multiple of {multiple_of}",
    "literal_error": "{expected}",
    "enum": "{expected}",
    "is_instance_of": "a {class}",
    "int_parsing_size": "a shorter number",
    "finite_number": "a finite number",
    "string_too_short": "text of {min_length} or more characters",
    "string_too_long": "text of at most {max_length} characters",
    "string_pattern_mismatch": "text that matches {pattern}",
    "too_short": "a list of {min_length} or more",
    "too_long": "a list of at most {max_length}",
}


def wanted(error: ValidationError) -> str:
    """What would have passed, such as `a whole number or text`."""
    return " or ".join(dict.fromkeys(map(_wanted, error.errors())))


def complaint(error: ValidationError) -> str:
    """The first fault in a puzzle's keys, with its place."""
    first, *others = error.errors()
    steps = list(first["loc"])
    # Each branch of a union complains of the same value, under the name of its type.
    rivals = [it for it in others if it["input"] is first["input"] and _is_branch(it, first)]
    steps = [step for step in steps[: -1 if rivals else None] if "[" not in str(step)]
    place = " ".join(step if isinstance(step, str) else f"#{step + 1}" for step in steps)
    kind, context = first["type"], first.get("ctx", {})
    if kind == "missing":
        return f"the key '{place}' is missing" if isinstance(steps[-1], str) else f"{place} is missing"
    if kind in ("value_error", "assertion_error"):
        cause = str(context["error"])
    elif kind == "extra_forbidden":
        cause = "there is no such key"
    elif context.get("actual_length") is not None:
        length = context["actual_length"]
        cause = f"should be {_wanted(first)}, but {f'it has {length}' if length else 'it is empty'}"
    else:
        kinds = " or ".join(dict.fromkeys(map(_wanted, [first, *rivals])))
        cause = f"should be {kinds}, not {excerpt(first['input'])}"
    return f"{place}: {cause}" if place else cause


def _is_branch(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    is_named = len(one["loc"]) > 1 and isinstance(one["loc"][-1], str) and one["type"] != "missing"
    return bool(is_named and one["loc"][:-1] == other["loc"][:-1])


def _wanted(fault: Mapping[str, Any]) -> str:
    if fault["type"] in _BOUNDS:
        return _BOUNDS[fault["type"]].format_map(fault.get("ctx", {}))
    word = fault["type"].partition("_")[0]
    return next((kind for kind, words in _KINDS.items() if word in words.split()), "of another kind")
