"""From PostgreSQL's text to JSON values, losing nothing.

Values never pass through Python's dates or decimals, which cannot hold all that PostgreSQL can.
"""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

Decoder = Callable[[str], Any]

# JavaScript, and so most JSON readers, round integers past this.
_MAX_SAFE_INTEGER = 2**53
_MAX_SAFE_DIGITS = len(str(-_MAX_SAFE_INTEGER))
# Deeper JSON stays text: serializers refuse it.
_MAX_JSON_DEPTH = 64

_ARRAY_TOKEN = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"|[^{},"]+', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _integer(text: str) -> int | str:
    if len(text) <= _MAX_SAFE_DIGITS and -_MAX_SAFE_INTEGER <= (number := int(text)) <= _MAX_SAFE_INTEGER:
        return number
    return text


def _float(text: str) -> float | str:
    return float(text) if text[-1].isdigit() else text


def _with_offset_minutes(text: str) -> str:
    return text + ":00" if text[-3] in "+-" else text


def _is_ordinary_moment(text: str) -> bool:
    """Not infinity, before Christ or past the year 9999."""
    return text[4] == "-" and text[-1] != "C"


def _timestamp(text: str) -> str:
    return text.replace(" ", "T") if _is_ordinary_moment(text) else text


def _timestamp_with_zone(text: str) -> str:
    return _with_offset_minutes(text.replace(" ", "T")) if _is_ordinary_moment(text) else text


def _json_fraction(text: str) -> float | str:
    number = float(text)
    return number if Decimal(repr(number)) == Decimal(text) else text


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key would lose a value")
    return members


_parse_json = json.JSONDecoder(
    parse_int=_integer, parse_float=_json_fraction, object_pairs_hook=_json_object
).decode


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MAX_JSON_DEPTH):
        containers = [item for item in level if isinstance(item, list | dict)]
        if not containers:
            return False
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    return True


def _json(text: str) -> Any:
    try:
        value = _parse_json(text)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode()  # raises on half a surrogate pair
    except (ValueError, ArithmeticError, RecursionError):
        return text
    return text if text.count("[") + text.count("{") >= _MAX_JSON_DEPTH and _is_too_deep(value) else value


DECODERS: dict[str, Decoder] = {
    "smallint": int,
    "integer": int,
    "bigint": _integer,
    "oid": int,
    "boolean": lambda text: text == "t",
    "real": _float,
    "double precision": _float,
    "timestamp without time zone": _timestamp,
    "timestamp with time zone": _timestamp_with_zone,
    "time with time zone": _with_offset_minutes,
    "json": _json,
    "jsonb": _json,
}
"""By type name. Any other type stays as PostgreSQL prints it."""


def array_decoder(element: Decoder) -> Decoder:
    def decode(text: str) -> Any:
        open_arrays: list[list[Any]] = [[]]
        # Bounds that do not start at 1 come first: [0:1]={a,b}
        for token in _ARRAY_TOKEN.findall(text, text.index("{")):
            if token == "{":
                open_arrays.append([])
            elif token == "}":
                finished = open_arrays.pop()
                open_arrays[-1].append(finished)
            elif token[0] == '"':
                open_arrays[-1].append(element(_ESCAPE.sub(r"\1", token[1:-1])))
            else:
                open_arrays[-1].append(None if token == "NULL" else element(token))
        return open_arrays[0][0]

    return decode
