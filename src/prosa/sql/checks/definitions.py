"""Ways past the notes: a column compared as it is stored, and rows that no filter reaches."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.catalog.references import table_references
from prosa.postgres.expressions import is_pattern_match, operands, operator, text_literal, uncast
from prosa.postgres.parsing import names
from prosa.sql.checks.review import Doubt, Review, quoted


def filters_skipped(review: Review) -> Iterator[Doubt]:
    catalog = review.binding.catalog
    if not catalog.skips_a_filter:
        return
    references = (one for one in table_references(review.binding.statement) if one.inh)
    tables = filter(None, (catalog.resolve(one.schemaname, one.relname) for one in references))
    calls = (names(call.funcname)[-1] for call in review.nodes("FuncCall"))
    read = {table.stored.key: table.sql_name for table in tables}
    read |= {(one.schema, name): f"{name}()" for name in calls for one in catalog.functions.get(name, ())}
    for key, name in read.items():
        if catalog.skips_a_filter(key):
            yield Doubt(
                "filter_skipped",
                f"{name} reads a table without its filter. Query the tables themselves if you can.",
            )


def stored_forms_compared(review: Review) -> Iterator[Doubt]:
    for operation in review.nodes("A_Expr") if review.binding.catalog.has_definitions else ():
        if operator(operation) not in ("=", "<>") and not is_pattern_match(operation):
            continue
        subject, values = operands(operation)
        if type(uncast(subject)) is not pg.ColumnRef or not (
            origin := review.binding.origin(uncast(subject))
        ):
            continue
        column, words = origin[1], dict(origin[1].values)
        for text in filter(None, map(text_literal, values)):
            if text in words and text not in words.values():
                detail = (
                    f"{quoted(subject)} shows a word in the place of each code. Compare it with the word."
                )
                yield Doubt("value_spelling", detail, text, (words[text],))
            elif (
                column.sql
                and column.kind == "date"
                and is_pattern_match(operation)
                and re.match(r"\d{5}", text)
            ):
                yield Doubt(
                    "date_form", f"{quoted(subject)} is a date here. Compare it with a range of dates."
                )
