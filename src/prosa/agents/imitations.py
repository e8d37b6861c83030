"""Reading the tool calls that a model wrote out as text, or that its server failed to parse."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from prosa.agents.prompts import TOOL_DESCRIPTIONS
from prosa.agents.sql_in_text import find_sql

_QUERY_TOOL = "executar_sql"
_TOOL = "|".join(TOOL_DESCRIPTIONS)
_START = re.compile(
    rf"""
      (?P<json>\{{(?=\s*+"(?:name|tool|tool_name|function|action|type|sql|exploratory|arguments|parameters|{_TOOL})"\s*:))
    | <function=(?P<tagged>\w+)>
    | ^[ \t`]*+(?P<alone>{_TOOL})\b(?=[ \t]*+(?:$|["'{{]|(?i:select|with)\b|\w+=))
    | \b(?P<named>{_TOOL})(?=\(|[ \t]?:)
    """,
    re.VERBOSE | re.MULTILINE,
)
_END = re.compile(rf"```|</function>|\b(?:{_TOOL})\b|\Z")
_QUOTED = r'''"""(?s:.*?)"""|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.|'')*+'(?=\s*+(?:[,)}]|\Z))'''
_ARGUMENT = re.compile(rf"""[(,{{\s]["']?(\w+)["']?\s*[=:]\s*({_QUOTED}|[Tt]rue\b)""")
_TAGGED_ARGUMENT = re.compile(r"<parameter=(\w+)>(.*?)(?:</parameter>|\Z)", re.DOTALL)
_FIRST_ARGUMENT = re.compile(rf"[\s(:]*+({_QUOTED})")
_CALL_MARKUP = re.compile(r"<\|?/?(?:tool_call|function_call|python_tag)\|?>|\[TOOL_CALLS\]")
# Unlike what is left of a block when a call is taken out of it, such as "CALL" or "SELECT * FROM".
_HOLDS_A_QUERY = re.compile(r"(?is)\bselect\s+\S(?!.*\bfrom\s*\Z)")
_MAX_CALLS = 30


@dataclass(frozen=True, slots=True)
class WrittenCall:
    name: str
    arguments: dict[str, Any]
    imitated: bool = True
    """False for plain SQL."""


def calls_in(text: str) -> list[WrittenCall]:
    """What a reply in text asks to run. An imitation that cannot be read gives a call that will fail."""
    imitated, rest = _imitations(text)
    plain = [sql for sql in find_sql(rest) if not imitated or _HOLDS_A_QUERY.search(sql)]
    if not plain:
        return imitated or [WrittenCall(_QUERY_TOOL, {})] * bool(_CALL_MARKUP.search(text))
    # Beside plain SQL an imitation only repeats it, and often badly, but may say that it was just a look.
    flags = {_bare(str(call.arguments.get("sql"))): call.arguments for call in imitated}
    queries = {_bare(sql): sql for sql in plain}
    return [
        WrittenCall(_QUERY_TOOL, flags.get(bare, {}) | {"sql": sql}, bool(imitated))
        for bare, sql in queries.items()
    ]


def _imitations(text: str) -> tuple[list[WrittenCall], str]:
    """The calls, and the text without them."""
    calls: list[WrittenCall] = []
    rest, position = "", 0
    for _ in range(_MAX_CALLS):
        if not (start := _START.search(text, position)):
            break
        rest += text[position : start.start("alone") if start["alone"] else start.start()]
        with suppress(ValueError, RecursionError):
            if start["json"]:
                value, position = json.JSONDecoder(strict=False).raw_decode(text, start.start())
                calls += _from_json(value)
                continue
        position = end.start() if (end := _END.search(text, start.end())) else len(text)
        name = start["tagged"] or start["alone"] or start["named"] or _QUERY_TOOL
        written = text[start.start() if start["json"] else start.end() : position]
        calls.append(WrittenCall(name, _with_sql(_arguments(written), name)))
    return [call for call in calls if call.arguments] or calls[:1], rest + text[position:]


def _from_json(value: dict[str, Any]) -> Iterator[WrittenCall]:
    """Models name the tool and nest its arguments in every way."""
    name = next((text for text in [*value.values(), *value] if text in tuple(TOOL_DESCRIPTIONS)), _QUERY_TOOL)
    for key in ("function", "arguments", "parameters", "args", "input", "action_input", name):
        inner = value.get(key)
        with suppress(ValueError):
            inner = json.loads(inner, strict=False) if isinstance(inner, str) else inner
        if isinstance(inner, dict):
            yield from _from_json(inner if key == "function" else {"tool": name} | inner)
            return
        if isinstance(inner, str) and key != "function":
            value = value | {"sql": inner}
    yield WrittenCall(name, _with_sql({k: v for k, v in value.items() if k not in ("tool", "name")}, name))


def _arguments(written: str) -> dict[str, Any]:
    if tagged := _TAGGED_ARGUMENT.findall(written):
        return {name: value.strip() for name, value in tagged}
    if first := _FIRST_ARGUMENT.match(written):
        return {"sql": _unquoted(first[1])} | _named(written[first.end() :])
    bare = written.lstrip(": \t\r\n").strip()
    if bare.startswith("(") and bare.rstrip(";").endswith(")"):
        bare = bare.rstrip(";")[1:-1].strip()
    if re.match(r"(?i)(?:select|with)\b", bare):
        sql, marked = re.subn(r"(?i),?\s*\(?exploratory\s*[=:]\s*true\)?", "", bare)
        return {"sql": next(iter(find_sql(sql)), sql), "exploratory": bool(marked)}
    return _named(written)


def _named(written: str) -> dict[str, Any]:
    return {name: _unquoted(value) for name, value in _ARGUMENT.findall(written)}


def _with_sql(arguments: dict[str, Any], tool: str) -> dict[str, Any]:
    """`query` is the name that models reach for."""
    if tool == _QUERY_TOOL and "sql" not in arguments and "query" in arguments:
        return arguments | {"sql": arguments["query"]}
    return arguments


def _unquoted(value: str) -> str:
    if value.startswith('"""'):
        return value[3:-3].strip()
    with suppress(ValueError):
        return str(json.loads(value, strict=False))
    return value[1:-1].replace("\\'", "'") if value[0] in "'\"" else value


def _bare(sql: str) -> str:
    return " ".join(sql.rstrip("; \n").split())
