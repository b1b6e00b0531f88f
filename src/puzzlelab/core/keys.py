"""Keys typed on a command line, for a class that only annotates its fields: `1,2,3` for a tuple."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator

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
