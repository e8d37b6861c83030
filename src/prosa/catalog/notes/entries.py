"""YAML as entries that know their place. Every scalar stays text, so `no` and `2024` can be names."""

import difflib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from prosa.core.errors import SetupError
from prosa.core.text import one_line

_MAX_DEPTH = 20
_NULLS = ("", "~", "null", "Null", "NULL")
_FLAGS = {"true": True, "yes": True, "sim": True, "false": False, "no": False, "não": False, "nao": False}


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    place: str
    """`file:line`."""


@dataclass(frozen=True, slots=True)
class Entry:
    node: yaml.Node | None
    path: Path

    @property
    def place(self) -> str:
        return f"{self.path}:{self.node.start_mark.line + 1 if self.node else 1}"

    @property
    def is_empty(self) -> bool:
        node = self.node
        return node is None or (isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, cause_and_fix: str) -> SetupError:
        return SetupError(f"{self.place}: {one_line(cause_and_fix)}")

    def text(self) -> str:
        return "" if self.is_empty else self.name().text

    def name(self) -> Text:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("Text was expected here. If it holds a colon or brackets, put it in quotes.")
        return Text(self.node.value.strip(), self.place)

    def optional(self) -> Text | None:
        return None if self.is_empty or not self.text() else self.name()

    def flag(self) -> bool | None:
        """None when it is not given."""
        if self.node is None:
            return None
        if (flag := _FLAGS.get(self.text().lower())) is None:
            raise self.error("This is neither true nor false. Write one of the two.")
        return flag

    def items(self) -> list["Entry"]:
        """Of a list. Anything else is a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [entry for node in self.node.value if not (entry := Entry(node, self.path)).is_empty]
        return [] if self.is_empty else [self]

    def names(self) -> tuple[Text, ...]:
        """A list, or one line with commas."""
        if isinstance(self.node, yaml.ScalarNode):
            return tuple(Text(part.strip(), self.place) for part in self.text().split(",") if part.strip())
        return tuple(item.name() for item in self.items())

    def pairs(self) -> list[tuple[Text, "Entry"]]:
        if self.is_empty:
            return []
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(
                "Lines of `name: value` were expected here. Check the colons and the indentation."
            )
        pairs: dict[str, tuple[Text, Entry]] = {}
        for key_node, node in self.node.value:
            key = Entry(key_node, self.path)
            name = key.name()
            if (spelling := unicodedata.normalize("NFC", name.text)) in pairs:
                raise key.error(f'"{name.text}" is given twice. Merge the two into one.')
            pairs[spelling] = name, Entry(node, self.path)
        return list(pairs.values())

    def fields(self, known: Collection[str], required: Collection[str] = ()) -> dict[str, "Entry"]:
        """Every known key, the absent ones as empty entries."""
        fields = dict.fromkeys(known, Entry(None, self.path))
        for name, entry in self.pairs():
            if name.text not in known:
                nearest = difflib.get_close_matches(name.text.lower(), known, n=1)
                fix = f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of: {', '.join(known)}."
                if entry.is_empty and isinstance(self.node, yaml.MappingNode) and self.node.flow_style:
                    fix = "If it belongs to the text before the comma, put that text in quotes."
                raise SetupError(f"{name.place}: The key {name.text!r} is not known here. {fix}")
            fields[name.text] = entry
        if missing := [name for name in required if fields[name].is_empty]:
            raise self.error(f'"{missing[0]}" is missing. Add it.')
        return fields


def read_entries(content: bytes, path: Path) -> Entry:
    # Text pasted from a page or a chat brings no-break spaces, which neither YAML nor SQL takes for spaces.
    content = content.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    try:
        _refuse_deep_nesting(content, path)
        return Entry(yaml.compose(content, yaml.CBaseLoader), path)
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise SetupError(
            f"{path}:{line}: This is not plain UTF-8 text. Save the file again with the UTF-8 encoding."
        ) from None
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed only further down.
        opened = error.context_mark if "block" not in (error.context or "") else None
        mark = opened or error.problem_mark
        cause = " ".join(filter(None, [error.context, error.problem]))
        raise SetupError(
            f"{path}:{mark.line + 1 if mark else 1}: This is not valid YAML ({cause}). Indent with spaces, "
            "not tabs, and put quotes around text that holds a colon or starts with a symbol."
        ) from None


def _refuse_deep_nesting(content: bytes, path: Path) -> None:
    """The composer recurses in C, where running out of stack ends the process."""
    depth = 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH and event.start_mark:
            raise SetupError(f"{path}:{event.start_mark.line + 1}: This is nested too deeply. Flatten it.")
