"""Finding the SQL in a reply that should have been a tool call."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from postgast import pg_query_pb2 as pg

from prosa.core.errors import ToolError
from prosa.postgres.parsing import parse_statement
from prosa.sql.fences import fenced_blocks, unfence, without_fenced_blocks

_TAGGED = re.compile(r"<sql>(.*?)(?:</sql>|\Z)", re.DOTALL | re.IGNORECASE)
# In prose, "select" and "with" are also words: case, place and shape tell them from SQL.
_START = re.compile(
    r"""
      (?:\([ (]{0,9})?\bSELECT\b
    | (?i:\bwith\s+(?:recursive\s+)?(?:\w+|"[^"\n]{1,63}")\s*(?:\([^()]{0,500}\)\s*)?
         as\s*(?:(?:not\s+)?materialized\s*)?\()
    | (?:^[ \t]*+|(?<=:[ ])|(?<=`))(?:
          select\b(?![^\n'=(*]{0,300}\?)
        | Select\b(?=[^\n?]{0,300}(?:\*|\w\(|=|_|;))
      )
    | \A\s*+(?:INSERT|DELETE|UPDATE|DROP|TRUNCATE|ALTER|CREATE|VALUES|TABLE)\b
    """,
    re.VERBOSE | re.MULTILINE,
)
# An apostrophe between two letters is prose, unless it opens an E'' string.
_QUOTED_OR_END = re.compile(
    r"""(?:(?<!\w)|(?<=\b[eE]))'[^']*+'|"[^"]*+"|--[^\n]*|/\*.*?(?:\*/|\Z)|\$\$.*?(?:\$\$|\Z)|(;)""",
    re.DOTALL,
)
_CLAUSES = (
    "from|where|join|left|right|inner|full|cross|on|using|and|or|group|order|having|limit|offset|fetch"
    "|union|intersect|except|window|as|asc|desc|when|then|else|end|not|in|is|between|like|ilike"
)
_CLAUSE_LINE = re.compile(rf"^[ \t]*+(?:{_CLAUSES}|{_CLAUSES.upper()})\b", re.MULTILINE)
_PROSE = re.compile(
    rf"\n[ \t]*+(?=[*_#>]*+(?!(?i:{_CLAUSES}|select)\b)[^\W\d][^\n=<>]*+$)"
    r"|\.(?=\s|\Z)"
    r"|[ ](?=[A-ZÀ-Þ][a-zà-ÿ']*+,?[ ][^\n=<>]{0,300}[.!]$)",
    re.MULTILINE,
)
_SENTENCE_LINE = re.compile(r"\n[A-ZÀ-Þ][a-zà-ÿ']*+(?:,? [^\W_]++){3}[^\n]*[.!:]$", re.MULTILINE)
_READS_DATA = re.compile(r"(?i)\bfrom\b|[\d*']")
_MAX_TRIES = 30
# Room for the sentence that brings in a query, or the next part's.
_ASIDE_CHARS = 120


def find_sql(text: str) -> list[str]:
    """Each statement that the reply offers. One that is broken is returned whole, never a part of it."""
    return list(islice(filter(None, _offered(text)), _MAX_TRIES))


def has_ended(text: str) -> bool:
    """Whether a reply that is still coming has given its SQL, and has gone on to explain it."""
    lead_in, *blocks = text.split("```")
    closed = len(blocks) >= 2 and len(blocks) % 2 == 0
    # A long lead-in may be reasoning that no tag announced, with drafts in it.
    return closed and len(lead_in) < _ASIDE_CHARS < len(blocks[-1]) and bool(find_sql(text))


def _offered(text: str) -> Iterable[str]:
    if tagged := _TAGGED.findall(text):
        return [unfence(body.strip()) for body in tagged]
    fenced = [
        query
        for body, is_labelled in fenced_blocks(text)
        if is_labelled or _START.search(body)
        for query in _queries_in(body)
    ]
    return fenced or _statements_in(without_fenced_blocks(text).strip())


def _queries_in(block: str) -> list[str]:
    """One for each part of a question. With anything else among them it stays whole, to be refused."""
    queries: list[str] = []
    rest = block
    while rest and len(queries) < _MAX_TRIES:
        queries.append(_up_to_semicolon(rest))
        rest = rest[len(queries[-1]) + 1 :].lstrip()
    return queries if len(queries) > 1 and not rest and all(map(_is_query, queries)) else [block]


def _statements_in(prose: str) -> Iterator[str]:
    position = 0
    for _ in range(_MAX_TRIES):
        if not (start := _START.search(prose, position)):
            return
        before, rest = prose[: start.start()], prose[start.start() :]
        statement = _without_prose(_up_to_semicolon(rest.partition("`")[0] if before[-1:] == "`" else rest))
        position = start.start() + len(statement)
        # Else it is only mentioned, as in "I can only run SELECT queries".
        set_apart = before.rstrip(" \t")[-1:] in ("", "\n", ":", "`", ";")
        if len(statement.split()) > 1 and (
            set_apart or (_READS_DATA.search(statement) and _parses(statement))
        ):
            yield statement.strip()


def _up_to_semicolon(text: str) -> str:
    end = next((token for token in _QUOTED_OR_END.finditer(text) if token[1]), None)
    return text[: end.start()] if end else text


def _without_prose(text: str) -> str:
    whole = _parses(text)
    for prose in islice(_PROSE.finditer(text), _MAX_TRIES):
        head, tail = text[: prose.start()], text[prose.end() :]
        # Where it parses either way, only a capital at the start of a line is taken for prose.
        doubtful = whole and not (prose[0].startswith("\n") and tail[:2].istitle())
        continued = _CLAUSE_LINE.search(_START.split(tail, maxsplit=1)[0])
        # Another dialect does not parse, yet repair can mend it once the sentence after it is gone.
        if not doubtful and not continued and (_SENTENCE_LINE.match(text, prose.start()) or _parses(head)):
            return head
    return text


def _is_query(sql: str) -> bool:
    return _parses(sql) and isinstance(parse_statement(sql).tree, pg.SelectStmt)


def _parses(sql: str) -> bool:
    try:
        parse_statement(sql)
    except ToolError:
        return False
    return True
