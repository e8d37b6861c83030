"""Parsing with PostgreSQL's own grammar, within sizes that the parser survives."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import postgast
from google._upb._message import SetAllowOversizeProtos
from google.protobuf.message import DecodeError, Message
from postgast import pg_query_pb2 as pg

from prosa.core.errors import ErrorKind, ToolError

MAX_SQL_CHARACTERS = 100_000
# Each level of a tree takes an operator, bracket or keyword. This many are safe on a thread's 2 MB stack.
MAX_STRUCTURE_TOKENS = 2_000

# An operator or a join takes two levels, a UNION one, a subquery six. Code that reads a tree may recurse.
MAX_TREE_LEVELS = 1_000

# None of these adds a level by itself. The ASCII ones are , . and )
_FLAT_TOKENS = frozenset(
    {pg.IDENT, pg.ICONST, pg.FCONST, pg.SCONST, pg.NULL_P, pg.TRUE_P, pg.FALSE_P}
    | {pg.AS, pg.WHEN, pg.THEN, pg.ELSE, pg.END_P}
    | {pg.ASCII_44, pg.ASCII_46, pg.ASCII_41, pg.SQL_COMMENT, pg.C_COMMENT}
)
_DEEP_DECODING = threading.Lock()
_TOO_COMPLEX = "The query is too long or too deeply nested. Write a simpler one."


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    """As it was given. Locations in the tree are offsets into its UTF-8 bytes."""
    body: str
    """Without the final semicolon and what follows it."""
    tree: Any
    nodes: dict[str, list[Any]]
    """Every node of the tree by the name of its type, such as `FuncCall`; empty for a type not found."""

    def position_of(self, node: Any) -> int:
        """Where a node starts, in characters."""
        return len(self.text.encode()[: max(node.location, 0)].decode())


def parse_statement(sql: str) -> Statement:
    """Exactly one statement, of any kind."""
    if len(sql) > MAX_SQL_CHARACTERS:
        raise ToolError(ErrorKind.REFUSED, _TOO_COMPLEX)
    # The parser would stop at the NUL and vouch for text that it never read.
    if "\0" in sql:
        raise ToolError(ErrorKind.REFUSED, "SQL cannot hold a NUL character.")
    try:
        if len(sql) > MAX_STRUCTURE_TOKENS and _count_structure(sql) > MAX_STRUCTURE_TOKENS:
            raise ToolError(ErrorKind.REFUSED, _TOO_COMPLEX)
        statements = _parse(sql).stmts
    except postgast.PgQueryError as error:
        position = error.cursorpos - 1 if error.cursorpos else None
        raise ToolError(ErrorKind.SYNTAX, error.message[:300], sqlstate="42601", position=position) from None
    except UnicodeError:
        raise ToolError(ErrorKind.SYNTAX, "The SQL is not valid Unicode text.") from None
    if not statements:
        raise ToolError(ErrorKind.SYNTAX, "There is no statement to run.")
    if len(statements) > 1:
        raise ToolError(ErrorKind.REFUSED, "Send one statement at a time.")
    [only] = statements
    body = sql.encode()[: only.stmt_location + only.stmt_len].decode() if only.stmt_len else sql
    # The place of each character is kept, and `;WITH` loses its semicolon.
    before = len(sql.encode()[: only.stmt_location].decode())
    body = sql[:before].replace(";", " ") + body[before:]
    tree = unwrap(only.stmt)
    return Statement(sql, body, tree, index_nodes(tree))


def _parse(sql: str) -> Any:
    try:
        return postgast.parse(sql)
    except DecodeError:
        # Protobuf stops at 100 levels, 45 chained operators. Its switch is global, so it goes back at once.
        with _DEEP_DECODING:
            SetAllowOversizeProtos(True)
            try:
                return postgast.parse(sql)
            finally:
                SetAllowOversizeProtos(False)


def _count_structure(sql: str) -> int:
    return sum(token.token not in _FLAT_TOKENS for token in postgast.scan(sql).tokens)


def unwrap(node: Any) -> Any:
    """What a `Node` holds; None when it is empty."""
    field = node.WhichOneof("node")
    return getattr(node, field) if field else None


def names(nodes: Any) -> list[str]:
    """The parts of a dotted name; a star is the empty string."""
    return [node.string.sval for node in nodes]


def index_nodes(tree: Any) -> dict[str, list[Any]]:
    nodes: dict[str, list[Any]] = defaultdict(list)
    pending = [(tree, 0)]
    while pending:
        node, level = pending.pop()
        if level > MAX_TREE_LEVELS:
            raise ToolError(ErrorKind.REFUSED, _TOO_COMPLEX)
        if type(node) is not pg.Node:
            nodes[type(node).__name__].append(node)
        for field, value in node.ListFields():
            if field.message_type is None:
                continue
            if isinstance(value, Message):
                pending.append((value, level + 1))
            else:
                pending += [(child, level + 1) for child in value]
    return nodes
