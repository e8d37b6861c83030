"""The SQL of what the user sees: the figure in both periods, and each cause's part in the change."""

from collections.abc import Sequence
from typing import NamedTuple

from prosa.postgres.quoting import quote_name, quote_text
from prosa.semantic.change.queries import Part, Queries
from prosa.semantic.comparisons import stated_format


class Cause(NamedTuple):
    term: Queries
    part: Part
    label: str


class Words(NamedTuple):
    part: str
    effect: str
    mix: str
    rate: str
    total: str
    others: str
    periods: tuple[str, str]


class _Cells(NamedTuple):
    """Some rows of one term: those for which `condition` holds."""

    name: str
    condition: str
    sign: int

    def sums(self, column: str = "v") -> list[str]:
        """In each period."""
        return [
            f"(SELECT coalesce(sum({column}), 0) FROM {self.name} WHERE {side} AND {self.condition})"
            for side in ("NOT later", "later")
        ]

    def rates(self) -> list[str]:
        return _quotients(self.sums(), self.sums("w"))


def table_sql(terms: Sequence[Queries], causes: Sequence[Cause], words: Words, shown_as: str) -> str:
    """Several terms are those of a sum across tables. `shown_as` is the figure's format."""
    tables, wholes, rests, own, fresh = [], [], [], {}, {}
    for number, term in enumerate(terms, 1):
        name = f"cells_{number}"
        flags = {f"c{place}": cause for place, cause in enumerate(causes, 1) if cause.term is term}
        tables.append(f"{name} AS (\n{term.flagged({flag: one.part for flag, one in flags.items()})}\n)")
        every = [] if term.adds_up else [f"{flag} IS NULL" for flag in flags]
        wholes.append(_Cells(name, " AND ".join(every) or "true", term.sign))
        # Rows that two causes share count for the first.
        untold = ["true"]
        for flag, cause in flags.items():
            own[cause] = _Cells(name, flag, term.sign)
            fresh[cause] = _Cells(name, " AND ".join([flag, *untold[1:]]), term.sign)
            untold.append(f"NOT {flag}")
        rests.append(_Cells(name, " AND ".join(untold), term.sign))
    if terms[0].sums.weight:
        heads = [words.mix, words.rate]
        lines = [[words.total, *wholes[0].rates(), "NULL::numeric", "NULL::numeric"]]
        lines += [[one.label, *own[one].rates(), *_mix_and_rate(own[one], wholes[0])] for one in causes]
    elif not terms[0].adds_up:
        heads = []
        lines = [[words.total, *wholes[0].sums()], *([one.label, *own[one].sums()] for one in causes)]
    else:
        heads, (old, new) = [words.effect], _signed(wholes)
        lines = [
            [words.periods[0], "NULL", "NULL", old],
            *([one.label, *own[one].sums(), _effect([fresh[one]])] for one in causes),
            [words.others, *_signed(rests), _effect(rests)],
            [words.periods[1], "NULL", "NULL", new],
        ]
    values = ",\n".join(
        f"({place}, {quote_text(label)}, {', '.join(figures)})"
        for place, (label, *figures) in enumerate(lines)
    )
    part, *figures = map(
        quote_name, [words.part, *(name.replace(" ", "_") for name in words.periods), *heads]
    )
    outputs = ", ".join(name + stated_format(shown_as) for name in figures)
    return (
        f"WITH {', '.join(tables)}\nSELECT {part}, {outputs}\n"
        f"FROM (VALUES\n{values}\n) AS steps (place, {part}, {', '.join(figures)})\nORDER BY place"
    )


def names_causes(sql: str) -> bool:
    """Whether it is such a table's query, with a cause. That is written into it from someone's rows."""
    return sql.startswith("WITH cells_1 AS (") and ") IS TRUE AS c1" in sql


def _mix_and_rate(part: _Cells, whole: _Cells) -> list[str]:
    old, new = part.rates()
    share_before, share_after = _quotients(part.sums("w"), whole.sums("w"))
    return [
        f"({share_after} - {share_before}) * (coalesce({old}, {new}) - {whole.rates()[0]})",
        f"coalesce({share_after} * ({new} - {old}), 0)",
    ]


def _quotients(values: list[str], weights: list[str]) -> list[str]:
    return [f"{value} * 1.0 / nullif({weight}, 0)" for value, weight in zip(values, weights, strict=True)]


def _signed(some: list[_Cells]) -> list[str]:
    sides = ([f"{'+' if one.sign > 0 else '-'} {one.sums()[side]}" for one in some] for side in (0, 1))
    return [" ".join(side).removeprefix("+ ") for side in sides]


def _effect(some: list[_Cells]) -> str:
    return "({1}) - ({0})".format(*_signed(some))
