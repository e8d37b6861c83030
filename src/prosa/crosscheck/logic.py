"""Not, and, or."""

from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn
from prosa.catalog.model import Table
from prosa.crosscheck.case import Case, Doubt, Test
from prosa.crosscheck.wording import Mark, cues
from prosa.language.folding import words
from prosa.postgres.expressions import operator, text_literal
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.review import quoted


def either_for_both(case: Case) -> Iterator[Doubt]:
    """ "Tanto em 2025 quanto em 2026", answered with those of either year."""
    said = next((token.text for token in case.asked.tokens if token.word in cues("both")), "")
    if not said or case.asked.marks("OR") or len(case.nodes("SelectStmt")) > 1:
        return
    if case.binding.top.select.HasField("having_clause") or case.nodes("FuncCall"):
        return
    for condition in case.binding.top.filters:
        is_list = operator(condition) == "=" and condition.kind == pg.AEXPR_IN
        if is_list or (type(condition) is pg.BoolExpr and condition.boolop == pg.OR_EXPR):
            detail = f'"{said}" needs each to hold, and {quoted(condition)} needs only one. Use INTERSECT.'
            yield Doubt("wrong_logic", detail, said)


def misplaced_negations(case: Case) -> Iterator[Doubt]:
    """Those who did not buy X are not those who bought something else."""
    asked = case.asked
    for test in case.filters:
        origin, value = case.binding.origin(test.subject), words(text_literal(test.value) or "")
        if test.sign != "<>" or not origin or not value or not (places := asked.places_of(value)):
            continue
        denial = next((m for m in reversed(_denials(case)) if m.end < places[0] and m.tag != "EXCEPT"), None)
        if denial and _denies_an_action(case, denial) and _shows_only_owners(case, test, origin[0]):
            said = asked.quote(denial.start, places[0] + len(value))
            detail = f"{quoted(test.node)} finds those with any other row. Use NOT EXISTS."
            yield Doubt("wrong_logic", detail, said)


def filtered_absences(case: Case) -> Iterator[Doubt]:
    """After a LEFT JOIN, a row that is missing has no value either."""
    for condition in case.binding.top.filters:
        if type(condition) is not pg.NullTest or condition.nulltesttype != pg.IS_NULL:
            continue
        missing = case.binding.field(unwrap(condition.arg))
        origin = missing.origin if missing and missing.relation.optional else None
        if not missing or not origin or (origin[1].nullable and not _is_joined_on(case, missing)):
            continue
        for test in case.filters:
            tested = case.binding.field(test.subject)
            if (
                tested
                and tested.relation is missing.relation
                and any(test.node is c for c in case.binding.top.filters)
            ):
                yield Doubt("impossible_filter", f"Move {quoted(test.node)} from WHERE to the join's ON.")


def missing_negations(case: Case) -> Iterator[Doubt]:
    """ "Clientes sem pedidos", with nothing in the query that could leave any out."""
    asked = case.asked
    if (
        case.inquiry.earlier
        or "measure" in case.calls
        or case.has_word("dismissals")
        or not (denials := _denials(case))
    ):
        return
    signs = {operator(node) for node in case.all_nodes("A_Expr")}
    denies = (
        any(case.all_nodes(kind) for kind in ("NullTest", "BooleanTest", "CaseExpr", "CoalesceExpr"))
        or any(node.boolop == pg.NOT_EXPR for node in case.all_nodes("BoolExpr"))
        or any(select.op == pg.SETOP_EXCEPT for select in case.all_nodes("SelectStmt"))
        or any(node.HasField("boolval") for node in case.all_nodes("A_Const"))
        or signs - {"=", "~~", "~~*", "/", "*"}
    )
    # A constant that the question lacks may be the opposite of what it denies.
    if denies or any(not set(words(text)) <= set(asked.words) for text in case.constants):
        return
    for mark in denials:
        if not set(asked.words[mark.start : mark.end]) & {w for text in case.constants for w in words(text)}:
            said = asked.quote(mark.start, mark.end + 1)
            yield Doubt("wrong_logic", f'The question says "{said}", and the query leaves nothing out.', said)


def _denials(case: Case) -> list[Mark]:
    """Not the "não" that opens a reply or ends "ou não", nor the "no" of "reg no of"."""
    asked = case.asked
    return [
        mark
        for mark in asked.marks("NOT", "WITHOUT", "NONE", "EXCEPT")
        if mark.start and asked.words[mark.end : mark.end + 1] not in ([], ["."], ["?"], [","], ["of"])
    ]


def _denies_an_action(case: Case, denial: Mark) -> bool:
    """As "não compraram" does. "Não são de SP" denies the value itself."""
    asked = case.asked
    is_a_state = asked.before(denial.start, "BE") and asked.words[denial.start - 1] not in (
        "do",
        "does",
        "did",
    )
    return not is_a_state and not asked.after(denial.end, "BE", "OF", "IN")


def _shows_only_owners(case: Case, test: Test, table: Table) -> bool:
    """Whether the rows shown are those that the table's rows belong to."""
    owners = {key.target for key in table.foreign_keys} - {table.key}
    references = {key.columns for key in table.foreign_keys}
    shown = (case.binding.origin(unwrap(target.val)) for target in case.binding.scope_of(test.node).targets)
    return all(o and (o[0].key in owners or (o[0] is table and (o[1].name,) in references)) for o in shown)


def _is_joined_on(case: Case, column: BoundColumn) -> bool:
    return any(column in case.binding.top.fields_in(join.quals) for join, _, _ in case.binding.top.joins)
