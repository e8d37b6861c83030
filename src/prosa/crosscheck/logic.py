"""Not, and, or."""

from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.crosscheck.case import Case, Doubt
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
    if case.top.select.HasField("having_clause") or case.nodes("FuncCall"):
        return
    for condition in case.top.filters:
        is_list = operator(condition) == "=" and condition.kind == pg.AEXPR_IN
        if is_list or (type(condition) is pg.BoolExpr and condition.boolop == pg.OR_EXPR):
            detail = f'"{said}" needs each to hold, and {quoted(condition)} needs only one. Use INTERSECT.'
            yield Doubt("wrong_logic", detail, said)


def misplaced_negations(case: Case) -> Iterator[Doubt]:
    """Those who did not buy X are not those who bought something else."""
    asked = case.asked
    denials = [mark for mark in _denials(case) if mark.tag != "EXCEPT"]
    for test in case.filters:
        origin, text = case.binding.origin(test.subject), text_literal(test.value)
        if test.sign != "<>" or not origin or not text or not (places := asked.places_of(words(text))):
            continue
        # "Que não são de SP" denies the value itself; here a verb or a noun stands between.
        denial = next((m for m in reversed(denials) if m.end < places[0]), None)
        if (
            not denial
            or asked.after(denial.end, "BE", "OF", "IN")
            or (
                asked.before(denial.start, "BE")
                and asked.words[denial.start - 1] not in ("do", "does", "did")
            )
        ):
            continue
        scope, table = case.binding.scope_of(test.node), origin[0]
        shown = [case.binding.origin(unwrap(target.val)) for target in scope.targets]
        parents = {key.target for key in table.foreign_keys}
        keys = {key.columns for key in table.foreign_keys}
        if all(
            o and (o[0].key in parents - {table.key} or (o[0] is table and (o[1].name,) in keys))
            for o in shown
        ):
            said = asked.quote(denial.start, places[0] + len(words(text)))
            detail = (
                f"{quoted(test.node)} finds those with any other row. For those with none, use NOT EXISTS."
            )
            yield Doubt("wrong_logic", detail, said)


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
    asked = case.asked
    marks = asked.marks("NOT", "WITHOUT", "NONE", "EXCEPT")
    return [
        m
        for m in marks
        if m.start and asked.words[m.end : m.end + 1] not in ([], ["."], ["?"], [","], ["of"])
    ]
