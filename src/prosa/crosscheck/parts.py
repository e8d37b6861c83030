"""Questions that ask several things at once."""

from collections.abc import Iterator
from itertools import pairwise

from prosa.crosscheck.case import Case, Doubt
from prosa.crosscheck.wording import Wording
from prosa.language.terms import Tag
from prosa.postgres.expressions import is_aggregate

_ASKING: tuple[Tag, ...] = ("WHICH", "WHO", "WHEN", "HOWMUCH", "COUNT")


def parts_of(asked: Wording) -> list[tuple[int, int]]:
    """Where each starts and ends: "quantos clientes há e qual foi o maior pedido?" has two."""
    starts = {0}
    for mark in asked.marks(*_ASKING):
        # "Nome e número de pedidos" lists columns, and ", which" goes on about the same rows.
        is_a_question = mark.tag != "COUNT" or asked.words[mark.start].startswith(("quanto", "quanta", "how"))
        is_a_question = is_a_question and not (
            asked.after(mark.start, "THAT") and not asked.after(mark.end, "BE")
        )
        is_new = asked.before(mark.start, "STOP") or (is_a_question and asked.before(mark.start, "AND"))
        if is_new and _asks_before(asked, mark.start):
            starts.add(mark.start)
    return list(pairwise([*sorted(starts), len(asked.words)]))


def unanswered_parts(case: Case) -> Iterator[Doubt]:
    """Those that no result can be the answer to."""
    asked, results = case.asked, [*case.others, case.result]
    if len(parts := parts_of(asked)) <= len(results):
        return
    lost = [
        (start, end)
        for start, end in parts
        if (named := {c for c in asked.concepts[start:end] if c in case.tables_by_noun})
        and named.isdisjoint(case.covered)
    ]
    # Each part needs a column of its own, or a row where one figure is given for each.
    cells = sum(len(result.columns) for result in results)
    is_stacked = len(case.result.rows) > 1 and any(map(is_aggregate, case.nodes("FuncCall")))
    counts_a_list = len(case.result.rows) > 1 and any(m.tag == "COUNT" for m in asked.marks(*_ASKING))
    if not lost and cells < len(parts) and not (is_stacked or counts_a_list):
        lost = parts[-1:]
    for start, end in lost:
        end = min([end, *(mark.start for mark in asked.before(end, "AND"))])
        yield Doubt("partial", "", asked.quote(start, end))


def _asks_before(asked: Wording, place: int) -> bool:
    """Not after "Bom dia." or "E"."""
    return any(mark.start < place for mark in asked.marks(*_ASKING, "LIST", "AGGREGATE"))
