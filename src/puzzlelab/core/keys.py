"""A puzzle's keys as people give them: `1,2,3` typed for a tuple, and what to say about a bad value."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ValidationError

from puzzlelab.errors import excerpt

_SEPARATORS = (",", "/", ";")
"""From the innermost list outwards."""
_LISTS = (tuple, list, set, frozenset, Sequence)


def read_typed_keys(puzzle_class: type[BaseModel], keys: Mapping[str, Any]) -> dict[str, Any]:
    """Text becomes a list where the field is one, unless the class has its own validator for the text."""
    declared = puzzle_class.__pydantic_decorators__
    if any(each.info.mode != "after" for each in declared.model_validators.values()):
        return dict(keys)
    early = [each.info for each in declared.field_validators.values() if each.info.mode != "after"]
    fields, read = puzzle_class.model_fields, dict(keys)
    for key, value in keys.items():
        has_reader = any(key in each.fields for each in early) or any(
            isinstance(each, BeforeValidator) for each in fields[key].metadata
        )
        if not has_reader:
            read[key] = _read(value, fields[key].annotation)
    return read


def _read(value: Any, annotation: Any) -> Any:
    kinds = _alternatives(annotation)
    origin, arguments = get_origin(kinds[0]) or kinds[0], get_args(kinds[0])
    depth = _depth(annotation)
    if isinstance(value, str) and all(map(_has_members, kinds)):
        if (text := value.strip()).startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                return json.loads(text)
        if 0 < depth <= len(_SEPARATORS):
            value = [item.strip() for item in text.split(_SEPARATORS[depth - 1])] if text else []
            if not arguments:  # a bare `tuple`: pydantic would leave the numbers as text
                return [int(item) if re.fullmatch("-?[0-9]{1,18}", item) else item for item in value]
    if not (isinstance(value, list) and depth and arguments):
        return value
    item_types = chain(arguments if origin is tuple and ... not in arguments else (), repeat(arguments[0]))
    return list(map(_read, value, item_types))


def _alternatives(annotation: Any) -> list[Any]:
    """The types that it allows, apart from None."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _alternatives(arguments[0])
    if origin in (Union, UnionType):
        return [kind for each in arguments if each is not NoneType for kind in _alternatives(each)]
    return [annotation]


def _has_members(kind: Any) -> bool:
    origin = get_origin(kind) or kind
    return isinstance(origin, type) and (origin in _LISTS or issubclass(origin, Mapping | BaseModel | tuple))


def _depth(annotation: Any) -> int:
    """How deeply the type nests lists. It is 0 if text is a value of the type."""
    return min(
        1 + max(map(_depth, get_args(kind)), default=0) if (get_origin(kind) or kind) in _LISTS else 0
        for kind in _alternatives(annotation)
    )


# What pydantic finds wrong, in words for someone who has not seen the annotation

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
