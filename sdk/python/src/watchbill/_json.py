import dataclasses
import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

_LARGEST_EXACT = 2**53 - 1


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value if isinstance(value, Mapping) else None


def to_json(value: Any, path: str) -> Any:
    """What policy and the approver see of a value."""
    if isinstance(value, Enum):
        return to_json(value.value, path)
    if isinstance(value, RootModel):
        return to_json(value.root, path)
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float | Decimal):
        return _number(value, path)
    if (fields := fields_of(value)) is not None:
        named = {str(to_json(key, path)): item for key, item in fields.items()}
        if len(named) < len(fields):
            raise TypeError(f"{path} has two keys that are the same as text.")
        return {key: to_json(item, f"{path}.{key}") for key, item in named.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = [to_json(item, f"{path}[{index}]") for index, item in enumerate(value)]
        # A set's order changes between processes, and a resumed call must have the same arguments.
        return sorted(items, key=json.dumps) if isinstance(value, set | frozenset) else items
    problem = f"{path} is of type {type(value).__name__}, which cannot be sent as JSON."
    # Pydantic would use an iterator up.
    if isinstance(value, Iterator):
        raise TypeError(problem)
    try:
        return to_jsonable_python(value)
    except ValueError:
        raise TypeError(problem) from None


def _number(value: float | Decimal, path: str) -> float | str:
    """A number, so that a rule can compare it; or its digits, where the server would round it."""
    if not isinstance(value, int) and not math.isfinite(value):
        raise TypeError(f"{path} is {value}, which cannot be sent as JSON.")
    if value == int(value) and abs(int(value)) <= _LARGEST_EXACT:
        return int(value)
    if isinstance(value, float) or (isinstance(value, Decimal) and Decimal(repr(float(value))) == value):
        return float(value)
    return str(value)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(to_json(value, "output"), ensure_ascii=False)
    except Exception:
        try:
            return repr(value)
        except Exception:
            return f"<{type(value).__name__}>"
