"""Rewriting SQL that failed, only where it has one possible meaning. The caller guards the outcome again."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from prosa.sql.repairs import (
    aliases,
    dialect_functions,
    dialect_meaning,
    dialect_syntax,
    grouping,
    markdown,
    metrics,
    names,
    quoting,
    split_tables,
    stored_values,
    types,
    values,
)
from prosa.sql.repairs.failed_query import FailedQuery, UnrepairableError
from prosa.sql.repairs.text import Edit, apply_edits

__all__ = ["FailedQuery", "Repairer", "with_stored_spellings"]

Rule = Callable[[FailedQuery], Iterable[Edit]]

MAX_REPAIRED_CHARACTERS = 20_000

_SYNTAX, _TABLE, _COLUMN, _FUNCTION = "42601", "42P01", "42703", "42883"
_SCHEMA, _TYPE, _AMBIGUOUS, _GROUPING, _DIVISION = "3F000", "42704", "42702", "42803", "22012"
_AMBIGUOUS_FUNCTION, _MANY_ROWS, _BAD_TEXT = "42725", "21000", "22P02"
# Foreign syntax often parses as something else, and then fails on a name.
_MISREAD = (_SYNTAX, _COLUMN, _FUNCTION, _TABLE, _TYPE)

# In order: the first rule with an edit has the round. No SQLSTATE here is a refusal's.
_RULES: dict[Rule, tuple[str, ...]] = {
    markdown.remove_fence: (_SYNTAX,),
    markdown.remove_escapes: (_SYNTAX,),
    quoting.requote_backticks: _MISREAD,
    dialect_syntax.turn_top_into_limit: _MISREAD,
    quoting.requote_square_brackets: (_SYNTAX,),
    dialect_syntax.split_limit_and_offset: (_SYNTAX,),
    quoting.requote_text_as_alias: (_SYNTAX,),
    quoting.quote_alias_after_digits: (_SYNTAX,),
    values.turn_empty_name_into_text: (_SYNTAX,),
    quoting.quote_names_with_symbols: _MISREAD,
    names.respell_tables: (_TABLE, _SCHEMA),
    dialect_functions.translate_functions: _MISREAD,
    dialect_syntax.respell: _MISREAD,
    dialect_syntax.rename_types: (_SYNTAX, _TYPE),
    dialect_syntax.cross_joins_without_condition: (_SYNTAX,),
    quoting.quote_reserved_words: (_SYNTAX,),
    names.respell_columns: (_COLUMN, _TABLE),
    metrics.measure_a_metric: (_COLUMN, _GROUPING),
    grouping.expand_output_alias: (_COLUMN,),
    values.turn_quoted_word_into_text: (_COLUMN,),
    aliases.move_column_to_its_table: (_COLUMN, _TABLE),
    dialect_syntax.turn_rownum_into_limit: (_COLUMN,),
    split_tables.join_the_other_half: (_COLUMN,),
    aliases.qualify_ambiguous_columns: (_AMBIGUOUS,),
    dialect_syntax.move_order_into_string_agg: (_FUNCTION,),
    types.cast_arguments: (_FUNCTION, _AMBIGUOUS_FUNCTION),
    types.reconcile_operands: (_FUNCTION,),
    stored_values.spell_yes_or_no: (_FUNCTION,),
    grouping.group_by_determined_column: (_GROUPING,),
    grouping.aggregate_over_the_groups: (_GROUPING,),
    values.match_any_key_of_a_lookup: (_MANY_ROWS,),
    values.respell_enum_label: (_BAD_TEXT,),
    stored_values.look_up_key_by_label: (_BAD_TEXT,),
    values.leave_undefined_ratios_empty: (_DIVISION,),
}
# Nobody who had PostgreSQL or Oracle in mind writes these.
_SIGNS_OF_ANOTHER_DIALECT = (
    quoting.requote_backticks,
    quoting.requote_square_brackets,
    dialect_syntax.turn_top_into_limit,
    dialect_syntax.split_limit_and_offset,
    values.turn_quoted_word_into_text,
)


class Repairer:
    """The rounds of one query."""

    def __init__(self, written: FailedQuery) -> None:
        self._written = written
        self._rules_used: set[Rule] = set()

    def next_attempt(self, failure: FailedQuery) -> str | None:
        """None when no rule is sure."""
        if len(failure.sql) > MAX_REPAIRED_CHARACTERS:
            return None
        for rule, sqlstates in _RULES.items():
            if failure.error.sqlstate in sqlstates and (sql := _apply(rule, failure)) != failure.sql:
                self._rules_used.add(rule)
                return self._with_the_meaning_of_its_dialect(replace(failure, sql=sql))
        return None

    def _with_the_meaning_of_its_dialect(self, attempt: FailedQuery) -> str | None:
        is_foreign = not self._rules_used.isdisjoint(_SIGNS_OF_ANOTHER_DIALECT)
        if not is_foreign and dialect_functions.translate_functions not in self._rules_used:
            return attempt.sql
        if dialect_meaning.has_no_one_meaning(self._written):
            return None
        rules: list[Rule] = [dialect_meaning.count_from_the_end]
        if is_foreign:
            rules.append(dialect_meaning.keep_case_and_null_rules)
        if dialect_meaning.truncates_in_a_cast(self._written):
            rules.append(dialect_meaning.truncate_casts)
        for rule in rules:
            attempt = replace(attempt, sql=_apply(rule, attempt))
        return attempt.sql


def with_stored_spellings(failure: FailedQuery) -> str:
    """The last step, for SQL that runs only since it was repaired."""
    return _apply(stored_values.respell_literals, failure)


def _apply(rule: Rule, failure: FailedQuery) -> str:
    try:
        return apply_edits(failure.sql, rule(failure))
    except UnrepairableError:
        return failure.sql
