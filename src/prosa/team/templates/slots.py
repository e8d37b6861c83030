"""The two sides of a template: the words of a question, the constants of its SQL, and what ties them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import postgast
from postgast import pg_query_pb2 as pg

from prosa.catalog.knowledge import Knowledge
from prosa.core.messages import Language
from prosa.language.lexicon import lexicon_of
from prosa.language.sameness import TOKEN, question_key
from prosa.postgres.expressions import call_name, conjuncts, expression_sql, operands, operator, uncast
from prosa.postgres.parsing import Statement, unwrap

Span = tuple[int, int]
"""Of words: the first, and the one after the last."""
_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=", "~~", "~~*", "BETWEEN")
_KEEP_THE_VALUE = ("lower", "upper", "unaccent", "btrim", "to_date")


class Wording:
    def __init__(self, text: str, language: Language) -> None:
        self.text, self.lexicon = text, lexicon_of(language)
        found = [(question_key(token[0]), token.span()) for token in TOKEN.finditer(text)]
        self.words = [word for word, _ in found]
        self._places = [place for _, place in found]

    def written(self, start: int, end: int) -> str:
        return self.text[self._places[start][0] : self._places[end - 1][1]] if start < end else ""


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    location: int
    text: str
    is_string: bool
    use: str
    """The sign that compares it, "limit", "interval", "arithmetic", "layout" (ORDER BY 2), or nothing."""
    subject: Any = None
    """What it is compared with."""
    condition: int = 0
    """The same for constants that one AND, BETWEEN or IN holds together."""

    def shares_subject_with(self, other: "Constant") -> bool:
        if self.subject is None or other.subject is None:
            return False
        return expression_sql(bare(self.subject)) == expression_sql(bare(other.subject))


@dataclass(frozen=True, slots=True)
class Asking:
    """The question that a template is filled for."""

    wording: Wording
    today: date
    knowledge: Knowledge | None
    language: Language


@dataclass(frozen=True, slots=True)
class Filling:
    literals: Mapping[int, str]
    """SQL for the constants that change, by location."""
    said: str = ""
    """The new value, in words."""


@dataclass(frozen=True, slots=True)
class Slot(ABC):
    span: Span
    constants: tuple[Constant, ...]

    @abstractmethod
    def fill(self, span: Span, asking: Asking) -> Filling | None:
        """None unless these words of the new question, all of them, can take this place."""


def constants_of(statement: Statement) -> list[Constant]:
    uses = {id(node): use for node, *use in _uses(statement)}
    return [
        Constant(node.location, _text(node), node.HasField("sval"), *uses.get(id(node), [""]))
        for node in statement.nodes["A_Const"]
        if not node.isnull and not node.HasField("boolval") and node.location >= 0
    ]


def with_literals(sql: str, literals: Mapping[int, str]) -> str:
    text = sql.encode()
    for token in reversed(postgast.scan(sql).tokens) if literals else ():
        if token.start in literals:
            text = text[: token.start] + literals[token.start].encode() + text[token.end :]
    return text.decode()


def bare(node: Any) -> Any:
    """Without the casts and calls that only change how a value is written."""
    node = uncast(node)
    return bare(unwrap(node.args[0])) if call_name(node) in _KEEP_THE_VALUE and node.args else node


def _uses(statement: Statement) -> Iterator[tuple[Any, ...]]:
    """A later use of a node overrides an earlier one."""
    nodes = statement.nodes
    together = {id(part): id(both) for both in nodes["BoolExpr"] for part in conjuncts(both)}
    for node in nodes["A_Expr"]:
        sign, (left, right) = operator(node), operands(node)
        if sign in _COMPARISONS:
            for value, use in zip(
                right, (">=", "<=") if sign == "BETWEEN" else [sign] * len(right), strict=True
            ):
                yield bare(value), use, left, together.get(id(node), id(node))
        elif sign in ("+", "-") and _is_today(left):
            yield bare(right[0]), "interval"
        elif sign in ("+", "-", "*", "/"):
            yield from ((bare(value), "arithmetic") for value in (left, *right))
    for cast in nodes["TypeCast"]:
        if cast.type_name.names[-1].string.sval == "interval":
            yield unwrap(cast.arg), "interval"
    for select in nodes["SelectStmt"]:
        yield unwrap(select.limit_count), "limit"
        yield from ((unwrap(key), "layout") for key in select.group_clause)
    yield from ((unwrap(key.node), "layout") for key in nodes["SortBy"])
    for call in nodes["FuncCall"]:
        if call_name(call) in ("round", "coalesce", "to_char", "to_date") and len(call.args) == 2:
            yield unwrap(call.args[1]), "layout"


def _is_today(node: Any) -> bool:
    return type(node) is pg.SQLValueFunction and node.op == pg.SVFOP_CURRENT_DATE


def _text(node: Any) -> str:
    return str(node.sval.sval if node.HasField("sval") else node.fval.fval or node.ival.ival)
