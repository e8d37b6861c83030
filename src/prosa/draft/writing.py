"""A draft as YAML. Into an existing file it only inserts, so every edit, comment and indent stays."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from prosa.draft.outline import Draft, Note

Place = tuple[str, ...]
"""The keys that lead to one entry."""

HEADER = """\
# Notes for Prosa, drafted from a sample of the data. Every expression here has run.
# Check each line that says "guess". Where a column "holds" codes, say what they mean:
#   status: {values: {A: Open, B: Paid}}
# Then give each metric its `where`, and add `rules`. `prosa doctor` checks this file.
"""
_PLAIN = re.compile(r"[^\W\d][\w.()' =<>*/-]*(?<! )")
_PLAIN_JOIN = re.compile(r"[^\W\d][\w., >-]*")
_RESERVED = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")
_ORDER = (
    *("database", "name", "table", "description", "synonyms", "filter", "key", "label", "date", "formula"),
    *("sql", "values", "format", "columns", "tables", "joins", "metrics"),
)
# Whoever wrote a column's entry has settled its value.
_SETTLED = ("sql", "values", "format")


@dataclass
class Merged:
    text: str
    offered: set[Place] = field(default_factory=set)
    added: int = 0


def merge(text: str, draft: Draft, offered_before: set[Place]) -> Merged:
    """What was offered before and is not in the text was taken out on purpose, and stays out."""
    joins = Note()
    for key, is_guess in draft.joins.items():
        joins.put(draft.join_text(key), True, guess=is_guess)
    root = replace(draft.root, fields=draft.root.fields | {"joins": joins})
    new = _unoffered(root, (), offered_before)
    text += "\n" * (not text.endswith("\n"))
    insertion = _Insertion(text)
    insertion.into(yaml.compose(text, yaml.BaseLoader), new, ())
    for index, addition in sorted(insertion.edits, key=lambda edit: edit[0])[::-1]:
        text = text[:index] + addition + text[index:]
    return Merged(text, offered_before | set(_places(root, ())), insertion.added)


def _places(note: Note, place: Place) -> Iterator[Place]:
    for key, value in note.fields.items():
        yield from _places(value, (*place, key)) if isinstance(value, Note) else [(*place, key)]


def _unoffered(note: Note, place: Place, offered: set[Place]) -> Note:
    fields: dict[str, Any] = {}
    keys = list(note.fields)
    if len(place) % 2 == 0:
        keys.sort(key=_ORDER.index)
    for key in keys:
        value, here = note.fields[key], (*place, key)
        if not isinstance(value, Note):
            fields |= {} if here in offered else {key: value}
        elif (rest := _unoffered(value, here, offered)).fields or (rest.remark and not offered):
            # A part of a metric is no metric.
            fields |= {} if place == ("metrics",) and len(rest.fields) < len(value.fields) else {key: rest}
    return replace(note, fields=fields)


class _Insertion:
    def __init__(self, text: str) -> None:
        self._text = text
        self.edits: list[tuple[int, str]] = []
        self.added = 0

    def into(self, node: yaml.Node | None, note: Note, place: Place) -> None:
        if node is None:
            self._add(len(self._text), "".join(_lines(note, place, 0)), note)
        elif place == ("joins",) and isinstance(node, yaml.SequenceNode):
            written = {_columns_in(self._text[n.start_mark.index : n.end_mark.index]) for n in node.value}
            self._append(node, _only(note, [j for j in note.fields if _columns_in(j) not in written]), place)
        elif isinstance(node, yaml.MappingNode) and place != ("joins",) and place[:-1] != ("metrics",):
            self._into_mapping(node, note, place)

    def _into_mapping(self, node: yaml.MappingNode, note: Note, place: Place) -> None:
        # A table may be written with its schema.
        written = {key.value.removeprefix("public."): (key, value) for key, value in node.value}
        entries = (entry for _, entry in node.value if isinstance(entry, yaml.MappingNode))
        names = [name.value for entry in entries for key, name in entry.value if key.value == "name"]
        missing = []
        for key, value in note.fields.items():
            if isinstance(value, Note) and value.fields.get("name") in names:
                del value.fields["name"]
            if key not in written:
                is_idle = isinstance(value, Note) and not value.fields
                missing += [] if is_idle or (note.on_one_line and key in _SETTLED) else [key]
            elif _is_blank(there := written[key][1]):
                self._fill(written[key][0], there, _only(note, [key]), place)
            elif isinstance(value, Note):
                self.into(there, value, (*place, key))
        self._append(node, _only(note, missing), place)

    def _fill(self, key: yaml.Node, blank: yaml.Node, note: Note, place: Place) -> None:
        """A key that was left with no value."""
        [(name, value)] = note.fields.items()
        if isinstance(value, Note) and not value.on_one_line:
            lines = _lines(value, (*place, name), key.start_mark.column + 2)
            self._add(self._line_after(blank), "".join(lines), note)
        elif not isinstance(value, Note) or value.fields:
            self._add(blank.end_mark.index, f" {_flow(value)}", note)
            self._mark(blank, _remark(note, name))

    def _append(self, node: yaml.CollectionNode, note: Note, place: Place) -> None:
        if not note.fields:
            return
        if not node.flow_style:
            lines = _lines(note, place, node.start_mark.column)
            self._add(self._line_after(node), "".join(lines), note)
            return
        entries = ", ".join(map(_flow, note.fields)) if place == ("joins",) else _flow(note)[1:-1]
        last = _last_of(node)
        if node.value:
            self._add(last.end_mark.index, f", {entries}", note)
        else:
            self._add(node.start_mark.index + 1, entries, note)
        if guessed := [key for key in note.fields if key in note.guessed or _has_guess(note.fields[key])]:
            self._mark(node, f"  # guess: {', '.join(guessed)}")

    def _add(self, index: int, text: str, note: Note) -> None:
        self.edits.append((index, text))
        self.added += len(list(_places(note, ())))

    def _mark(self, node: yaml.Node, remark: str) -> None:
        self.edits.append((self._line_after(node) - 1, remark))

    def _line_after(self, node: yaml.Node) -> int:
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = _last_of(node)
        end = node.end_mark
        return end.index if end.column == 0 else self._text.index("\n", end.index) + 1


def _last_of(node: yaml.CollectionNode) -> yaml.Node:
    last = node.value[-1] if node.value else node
    return last[1] if isinstance(last, tuple) else last


def _is_blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.value and not node.style


def _has_guess(value: object) -> bool:
    return isinstance(value, Note) and (bool(value.guessed) or any(map(_has_guess, value.fields.values())))


def _only(note: Note, keys: list[str]) -> Note:
    return replace(note, fields={key: note.fields[key] for key in keys})


def _columns_in(join: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+\.\w+\b(?!\.)", join.replace('"', "").replace("\\", "").lower()))


def _lines(note: Note, place: Place, indent: int) -> Iterator[str]:
    margin = " " * indent
    for key, value in note.fields.items():
        if place == ("joins",):
            yield f"{margin}- {key if _PLAIN_JOIN.fullmatch(key) else _flow(key)}{_remark(note, key)}\n"
        elif isinstance(value, Note) and not value.on_one_line:
            yield "\n" * (not place) + f"{margin}{_flow(key)}:\n"
            yield from _lines(value, (*place, key), indent + 2)
        else:
            shown = f" {_flow(value)}" if not isinstance(value, Note) or value.fields else ""
            yield f"{margin}{_flow(key)}:{shown}{_remark(note, key)}\n"


def _remark(note: Note, key: str) -> str:
    value, remarks = note.fields[key], ["guess"] * (key in note.guessed)
    if isinstance(value, Note):
        guessed = [name for name in value.fields if name in value.guessed]
        remarks += filter(None, [f"guess: {', '.join(guessed)}" if guessed else "", value.remark])
    text = "".join(c if c.isprintable() else " " for c in "; ".join(remarks))
    return f"  # {text}" if text else ""


def _flow(value: object) -> str:
    if isinstance(value, Note | dict):
        pairs = (value.fields if isinstance(value, Note) else value).items()
        return "{" + ", ".join(f"{_flow(key)}: {_flow(one)}" for key, one in pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    text = str(value)
    if _PLAIN.fullmatch(text) and text.lower() not in _RESERVED:
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
