"""Reasons to doubt a result: queries that run, and still give a wrong number."""

from collections.abc import Callable, Iterator, Sequence

from prosa.core.cancellation import CancelledError
from prosa.core.messages import Language
from prosa.core.messages.warnings import STORED_AS, WARNINGS
from prosa.core.results import QueryWarning
from prosa.core.support_log import record_failure
from prosa.postgres.quoting import quote_text
from prosa.sql.checks import (
    counts,
    dates,
    definitions,
    filters,
    floats,
    joins,
    literals,
    marks,
    nested,
    nulls,
    numbers,
    repetition,
    stored_dates,
)
from prosa.sql.checks.review import Doubt, Review
from prosa.sql.checks.views import through_views
from prosa.sql.probes import Reveal

__all__ = ["Review", "check"]

MAX_WARNINGS = 8
_MAX_SHOWN_CHARACTERS = 100

Rule = Callable[[Review], Iterator[Doubt]]

# Each with the type of node that it needs, so that a plain query pays for almost none.
_RULES: Sequence[tuple[Rule, str]] = (
    (joins.unrelated_keys, "RangeVar"),
    (joins.missing_joins, "RangeVar"),
    (joins.captured_columns, "SubLink"),
    (repetition.inflated_aggregates, "FuncCall"),
    (repetition.repeated_rows, "JoinExpr"),
    (counts.unmatched_rows_counted, "JoinExpr"),
    (counts.counts_of_one, "SortBy"),
    (numbers.integer_divisions, "A_Expr"),
    (numbers.numbers_sorted_as_text, "RangeVar"),
    (nulls.nulls_ranked_first, "SortBy"),
    (nulls.not_in_over_null, "SubLink"),
    (dates.last_day_cut_off, "A_Expr"),
    (dates.ambiguous_dates, "A_Const"),
    (filters.comparisons_with_null, "A_Expr"),
    (filters.contradictions, "BoolExpr"),
    (marks.deleted_rows, "RangeVar"),
    (definitions.filters_skipped, "SelectStmt"),
    (marks.polymorphic_keys, "ColumnRef"),
    (stored_dates.misread_dates, "ColumnRef"),
    (stored_dates.utc_read_as_local, "ColumnRef"),
    (floats.inexact_reals, "ColumnRef"),
    (nested.misread_contents, "A_Expr"),
    (definitions.stored_forms_compared, "A_Expr"),
    (literals.misspelled_literals, "A_Const"),
)
# A view hides from these what they go by.
_RULES_THROUGH_VIEWS: Sequence[tuple[Rule, str]] = (
    (repetition.inflated_aggregates, "FuncCall"),
    (stored_dates.utc_read_as_local, "ColumnRef"),
)
# These come to a verdict of their own when the data does not answer in time.
_DECIDING_ALONE = (nulls.nulls_ranked_first, nulls.not_in_over_null)


def check(review: Review, language: Language, reveal: Reveal) -> list[QueryWarning]:
    doubts = list(dict.fromkeys(_doubts(review, (*_RULES, (_beneath_views, "RangeVar")))))[:MAX_WARNINGS]
    by_message: dict[str, QueryWarning] = {}
    for warning in (_word(doubt, language, reveal) for doubt in doubts):
        # The user reads each sentence once; the author needs every place.
        if (first := by_message.setdefault(warning.message, warning)) is not warning:
            first.detail = f"{first.detail} {warning.detail}"
    return list(by_message.values())


def _beneath_views(review: Review) -> Iterator[Doubt]:
    if opened := through_views(review):
        yield from _doubts(opened, _RULES_THROUGH_VIEWS)


def _doubts(review: Review, rules: Sequence[tuple[Rule, str]]) -> Iterator[Doubt]:
    nodes = review.binding.statement.nodes
    for rule, needed in rules:
        try:
            unanswered = review.probe.unanswered
            found = list(rule(review)) if nodes.get(needed) else []
            yield from found
            if review.probe.unanswered > unanswered and not found and rule not in _DECIDING_ALONE:
                suspicion = rule.__name__.replace("_", " ").strip()
                yield Doubt(
                    "unchecked", f"The check for {suspicion} ran out of time. Look for that yourself."
                )
        except CancelledError:
            raise
        except Exception as bug:
            # The rows are there, and are no worse for a check that broke.
            record_failure(f"checking a result for {rule.__name__}", bug, sql=review.result.sql)


def _word(doubt: Doubt, language: Language, reveal: Reveal) -> QueryWarning:
    message, detail = WARNINGS[doubt.kind].say(language), doubt.detail
    if stored := reveal(value[:_MAX_SHOWN_CHARACTERS] for value in doubt.stored):
        written = doubt.written[:_MAX_SHOWN_CHARACTERS]
        message += " " + STORED_AS.say(
            language, written=f"“{written}”", stored=", ".join(f"“{v}”" for v in stored)
        )
        detail += f" Written: {quote_text(written)}. Stored: {', '.join(map(quote_text, stored))}."
    return QueryWarning(kind=doubt.kind, message=message, detail=detail)
