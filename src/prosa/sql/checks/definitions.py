"""A business column compared as if it still held what is stored."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.postgres.expressions import is_pattern_match, operands, operator, text_literal, uncast
from prosa.sql.checks.review import Doubt, Review, quoted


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
