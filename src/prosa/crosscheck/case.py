"""A question and the query that answered it, as the rules see them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding
from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Column, Metric, Table
from prosa.core.messages import Language
from prosa.core.results import Result
from prosa.crosscheck.wording import Wording, cues
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import fold, words
from prosa.language.identifiers import apart_from, concepts_of, name_words
from prosa.postgres.expressions import (
    MIRRORED,
    call_name,
    conjuncts,
    is_comparison,
    is_pattern_match,
    number_literal,
    operands,
    operator,
    text_literal,
    uncast,
    walk,
)
from prosa.postgres.parsing import names, parse_statement, unwrap

_LIST_OF_LABELS = re.compile(r"\([^()]*\|[^()]*\)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True, slots=True)
class Inquiry:
    """What the user asked, and all else that a query may rightly draw on."""

    question: str
    today: date
    language: Language
    """For a question that does not show its own."""
    earlier: Sequence[str] = ()
    """The conversation: its questions, queries, labels and replies."""
    background: Sequence[str] = ()
    """The user's memory, and the verified examples that the analyst was shown."""
    follows_up: bool = False
    """Whether it means nothing without the conversation."""


class Doubt(NamedTuple):
    kind: str
    detail: str
    """What to change. It holds no stored value."""
    words: str = ""
    """What the user's sentence quotes: words of the question, or a constant of the query."""
    evidence: str = ""
    """The rest of `detail`, where rows may be shared."""


class Test(NamedTuple):
    """One comparison, with its constant side on the right."""

    node: Any
    subject: Any
    sign: str
    value: Any


@dataclass
class Case:
    inquiry: Inquiry
    result: Result
    knowledge: Knowledge
    peek: Callable[[str], Result | None]
    """Runs a query as the caller, if that is quick."""
    others: Sequence[Result] = ()
    """The question's other results, which may hold what this one lacks."""

    @cached_property
    def asked(self) -> Wording:
        return Wording(self.inquiry.question, self.inquiry.language, self.inquiry.today)

    @cached_property
    def binding(self) -> Binding:
        return self._bind(self.result)

    @cached_property
    def bindings(self) -> list[Binding]:
        return [self.binding, *map(self._bind, self.others)]

    def nodes(self, kind: str) -> list[Any]:
        """Of this query."""
        return self.binding.statement.nodes[kind]

    def all_nodes(self, kind: str) -> list[Any]:
        """Of all the question's queries."""
        return [node for binding in self.bindings for node in binding.statement.nodes[kind]]

    @cached_property
    def calls(self) -> set[str]:
        return set(map(call_name, self.all_nodes("FuncCall")))

    @cached_property
    def tests(self) -> list[Test]:
        return [test for node in self.nodes("A_Expr") for test in _tests_of(node)]

    @cached_property
    def filters(self) -> list[Test]:
        """Those of WHERE and HAVING."""
        clauses = (
            c for select in self.nodes("SelectStmt") for c in (select.where_clause, select.having_clause)
        )
        inside = {id(part) for clause in filter(None, map(unwrap, clauses)) for part in walk(clause)}
        return [test for test in self.tests if id(test.node) in inside]

    @cached_property
    def constants(self) -> list[str]:
        """Of all the queries, and of the notes that they use."""
        found = (text_literal(node) or number_literal(node) for node in self.all_nodes("A_Const"))
        return [*filter(None, found), *self._definitions]

    @cached_property
    def tables(self) -> list[Table]:
        """Those that any of the queries reads."""
        resolve = self.knowledge.catalog.resolve
        found = (resolve(node.schemaname, node.relname) for node in self.all_nodes("RangeVar"))
        return list(dict.fromkeys(filter(None, found)))

    def column_of(self, expression: Any) -> tuple[Table, Column] | None:
        """The only stored column that it reads."""
        found = [origin for part in walk(expression) if (origin := self.binding.origin(part))]
        return found[0] if len(found) == 1 else None

    @cached_property
    def names_used(self) -> set[str]:
        """Of columns and metrics. A star is the empty one."""
        return {names(node.fields)[-1] for node in self.all_nodes("ColumnRef")}

    @cached_property
    def metrics(self) -> list[Metric]:
        used = (name for result in (self.result, *self.others) for name in result.metrics)
        return list(filter(None, map(self.knowledge.catalog.metric, used)))

    @cached_property
    def covered(self) -> set[str]:
        """The concepts that the queries' tables, columns, metrics and constants speak of."""
        used = self.names_used
        named: list[Table | Column | Metric] = [
            *self.tables,
            *(column for table in self.tables for column in table.columns.values() if column.name in used),
            *self.metrics,
        ]
        texts = [*used, *self.constants, *(text for one in named for text in (one.name, *one.synonyms))]
        return {c for text in texts for c in (*self.concepts_in(text), *concepts_of(words(text)))}

    def concepts_in(self, name: str) -> tuple[str, ...]:
        return concepts_of(name_words(apart_from(self._nouns, name)))

    @cached_property
    def notes(self) -> list[str]:
        """What the database's owners wrote, which may call for a filter that no question states."""
        catalog = self.knowledge.catalog
        columns = [c for table in self.tables for c in table.columns.values()]
        return [
            catalog.description,
            *catalog.rules,
            *(f"{m.name} {m.description} {m.sql} {m.where}" for m in catalog.metrics),
            *(f"{table.comment} {table.filter}" for table in self.tables),
            *(_LIST_OF_LABELS.sub("", column.comment) for column in columns),
        ]

    @cached_property
    def about_columns(self) -> str:
        """The names of those used, and what is written of them: `vendas_2025` needs no period."""
        used = [c for table in self.tables for c in table.columns.values() if c.name in self.names_used]
        lines = (
            line
            for line in self.inquiry.background
            if any(c.name in words(line) + line.lower().split() for c in used)
        )
        return " ".join([*self.names_used, *(column.comment for column in used), *lines]).lower()

    @cached_property
    def said(self) -> str:
        """By the user or for them."""
        return "\n".join([self.inquiry.question, *self.inquiry.earlier, *self.inquiry.background])

    @cached_property
    def known_words(self) -> set[str]:
        return set(words("\n".join([self.said, *self.notes])))

    @cached_property
    def said_numbers(self) -> set[Decimal]:
        spelt = map(self.asked.number_at, self.asked.marks("NUMBER", "YEAR", "ORDINAL"))
        return {*spelt, *self._numbers_in(self.said)}

    @cached_property
    def known_numbers(self) -> set[Decimal]:
        months = map(self.asked.number_at, self.asked.marks("MONTH"))
        return {*self.said_numbers, *months, *self._numbers_in("\n".join(self.notes))}

    @cached_property
    def conditions(self) -> list[Any]:
        """All that WHERE and ON hold together with AND."""
        clauses = [s.where_clause for s in self.nodes("SelectStmt")] + [
            j.quals for j in self.nodes("JoinExpr")
        ]
        return [condition for clause in clauses for condition in conjuncts(unwrap(clause))]

    @property
    def found_nothing(self) -> bool:
        rows = self.result.rows
        return not rows or (len(rows) == 1 and self.binding.top.is_grouped and not any(rows[0]))

    @property
    def divides(self) -> bool:
        return any(operator(node) == "/" for node in self.all_nodes("A_Expr"))

    @cached_property
    def spelled(self) -> str:
        """The names used, as one text: some words are only found inside another, as in `laptimes`."""
        return fold(
            " ".join([*self.names_used, *(table.name for table in self.tables), *self.inquiry.background])
        )

    @cached_property
    def tables_by_noun(self) -> dict[str, Table]:
        """Those of the database whose name is one word, by its concept."""
        named = ((words(table.name), table) for table in self.knowledge.catalog.tables.values())
        return {CONCEPTS.of(name[0]): table for name, table in named if len(name) == 1}

    def has_word(self, cue: str) -> bool:
        """Whether the question has a word of this list."""
        return not {CONCEPTS.of(word) for word in cues(cue)}.isdisjoint(self.asked.concepts)

    @cached_property
    def _definitions(self) -> list[str]:
        parts = [part for metric in self.metrics for part in metric.parts]
        filters = [table.filter for table in self.tables if table.filter]
        return [*filters, *(f"{part.name} {part.sql} {part.where}" for part in parts)]

    @cached_property
    def _nouns(self) -> set[str]:
        return {word for table in self.tables for word in words(table.name)}

    def _numbers_in(self, text: str) -> list[Decimal]:
        """As SQL writes them, and as people do."""
        wording = Wording(text, self.asked.lexicon.language, self.inquiry.today)
        return [*map(Decimal, _NUMBER.findall(text)), *map(wording.number_at, wording.marks("NUMBER"))]

    def _bind(self, result: Result) -> Binding:
        return Binding(parse_statement(result.sql), self.knowledge.catalog)


def number_of(node: Any) -> Decimal | None:
    text = number_literal(uncast(node)) or text_literal(node) or ""
    return Decimal(text) if _NUMBER.fullmatch(text.removeprefix("-")) else None


def _tests_of(node: Any) -> Iterator[Test]:
    if not (is_comparison(node) or is_pattern_match(node)):
        return
    (left, right), sign = operands(node), operator(node)
    if sign == "BETWEEN":
        yield from (Test(node, left, ">=", right[0]), Test(node, left, "<=", right[1]))
    elif type(uncast(left)) is pg.A_Const:
        yield from (Test(node, one, MIRRORED.get(sign, sign), left) for one in right)
    else:
        yield from (Test(node, left, sign, one) for one in right)
