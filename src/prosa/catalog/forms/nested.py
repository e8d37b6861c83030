"""What JSON documents and arrays hold."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from prosa.catalog.forms.model import Document, Elements, Member
from prosa.catalog.forms.sample import Counts
from prosa.catalog.model import Column, Table
from prosa.catalog.values.privacy import are_labels, is_personal, is_secret_column, is_secret_value

_MAX_MEMBERS = 20
_MAX_DEPTH = 3
# Keys may be data too, as in a map from e-mail to score.
_FIELD_NAME = re.compile(r"[^\W\d][\w -]{0,39}")
_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", list: "array"}

Path = tuple[str, ...]


def document(table: Table, column: Column, counts: Counts) -> Document | Elements | None:
    parsed = list(_parsed(counts))
    is_list = bool(parsed) and all(isinstance(value, list) for value, _ in parsed)
    if is_list:
        parsed = [(element, count) for value, count in parsed for element in value]
        if all(isinstance(element, str | None) for element, _ in parsed):
            labels = _labels(table, column, _texts(parsed))
            return Elements(labels) if labels else None
    found: dict[Path, list[tuple[Any, int]]] = defaultdict(list)
    for value, count in parsed:
        for path, leaf in _leaves(value, ()):
            found[path].append((leaf, count))
    members = {}
    for path in sorted(found, key=lambda path: (-len(found[path]), path))[:_MAX_MEMBERS]:
        member = replace(column, name=path[-1])
        if not is_secret_column(replace(column, name="_".join(path))):
            types = Counter(_TYPES[type(leaf)] for leaf, _ in found[path])
            members[path] = Member(types.most_common()[0][0], _labels(table, member, _texts(found[path])))
    return Document(members, is_list) if members else None


def _parsed(counts: Counts) -> Iterator[tuple[Any, int]]:
    for text, count in counts.items():
        try:
            if (value := json.loads(text or "null")) is not None:
                yield value, count
        except (ValueError, RecursionError):
            continue  # The sample cuts a long one short.


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if not isinstance(value, dict):
        if path and value is not None:
            yield path, value
    elif len(path) < _MAX_DEPTH:
        for key in filter(_FIELD_NAME.fullmatch, value):
            if not is_secret_value(key):
                yield from _leaves(value[key], (*path, key))


def _texts(values: list[tuple[Any, int]]) -> Counter[str]:
    texts: Counter[str] = Counter()
    for value, count in values:
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str):
                texts[text] += count
    return texts


def _labels(table: Table, column: Column, counts: Mapping[str, int]) -> tuple[str, ...]:
    """By the rules that keep people's data out of a prompt for any other column."""
    is_private = any(map(is_secret_value, counts)) or is_personal(table, column, counts)
    return tuple(sorted(counts)) if not is_private and are_labels(table, column, counts) else ()
