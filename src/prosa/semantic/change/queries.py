"""The SQL that looks for a change: few passes over the rows, each serving many dimensions."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from prosa.language.calendar import Period
from prosa.postgres.quoting import quote_text
from prosa.semantic.change.dimensions import Dimension
from prosa.semantic.change.terms import Sums, sums_of
from prosa.semantic.logic import Field, LogicalQuery
from prosa.semantic.rows import Rows
from prosa.semantic.schema import Schema

SAMPLE_ROWS = 5000


class Part(NamedTuple):
    dimension: Dimension
    keys: tuple[str | None, ...]
    label: str | None


class Queries:
    def __init__(
        self, query: LogicalQuery, when: Field, before: Period, after: Period, schema: Schema, sign: int = 1
    ) -> None:
        """`query` has one measure, and the conditions that hold in both periods. `sign` is a formula's."""
        self.sign = sign
        self._query, self._when, self._schema = query, when, schema
        self._before, self._after = before, after
        rows = Rows(query, schema)
        self.sums: Sums = sums_of(query.measures[0], rows.measure(query.measures[0]), schema.catalog)
        self.adds_up = self.sums.add_up(schema.catalog)

    def sample(self, dimensions: Sequence[Dimension]) -> str:
        """One row: how many were read, and then the distinct values of each dimension among them."""
        rows = self._rows()
        keys = [f"{_key(rows, one)} AS k{place}" for place, one in enumerate(dimensions)]
        counts = ", ".join(f"count(DISTINCT k{place})" for place in range(len(keys)))
        sample = f"{rows.select(keys, self._within(rows))} LIMIT {SAMPLE_ROWS}"
        return f"SELECT count(*), {counts} FROM ({sample}) AS sample"

    def parts(self, dimensions: Sequence[Dimension], limit: int) -> str:
        """Rows of: the dimension's place, the keys, the label, how many parts it has, and the two amounts."""
        rows = self._rows()
        fields = {(one.route, field): None for one in dimensions for field in (*one.keys, *one.labels)}
        names = {key: f"k{place}" for place, key in enumerate(fields)}
        keys = [f"{rows.column(*key)} AS {name}" for key, name in names.items()]
        cells = self._cells(rows, [*keys, f"{self._is_later(rows)} AS later"], self._within(rows))
        amounts = ", ".join(
            f"sum({name}) FILTER (WHERE {side})"
            for side in ("NOT later", "later")
            for name in ("n", "v", "w")
        )
        size = "abs(sum(CASE WHEN later THEN {0} ELSE -{0} END))".format("w" if self.sums.weight else "v")
        order = f"sum(abs(w)) + {size}" if self.sums.weight else size
        branches = []
        for place, one in enumerate(dimensions):
            own, labels = ([names[one.route, field] for field in some] for some in (one.keys, one.labels))
            branches.append(
                f"(SELECT {place}, ARRAY[{', '.join(f'{name}::text' for name in own)}], "
                f"nullif(trim(concat_ws(' ', {', '.join(labels)})), ''), count(*) OVER (), "
                f"{amounts} FROM cells GROUP BY {', '.join(dict.fromkeys(own + labels))} "
                f"ORDER BY {order} DESC NULLS LAST LIMIT {limit})"
            )
        return f"WITH cells AS ({cells})\n" + "\nUNION ALL ".join(branches)

    def overlaps(self, parts: Sequence[Part], edges: Sequence[date], earliest: date) -> str:
        """Rows of: a bit for each part that holds them, then their amounts between each two edges."""
        rows = self._rows()
        bits = " + ".join(
            f"CASE WHEN {_holds(rows, part)} THEN {1 << n} ELSE 0 END" for n, part in enumerate(parts)
        )
        listed = ", ".join(f"'{edge}'" for edge in edges)
        stretch = f"width_bucket({self._day(rows)}::date, ARRAY[{listed}]::date[])"
        cells = self._cells(rows, [f"{bits} AS bits", f"{stretch} AS stretch"], self._within(rows, earliest))
        amounts = "json_agg(json_build_array(stretch, n, v, w))"
        return f"SELECT bits, {amounts} FROM ({cells}) AS cells GROUP BY bits ORDER BY sum(n) DESC"

    def flagged(self, parts: Mapping[str, Part]) -> str:
        """The amounts of each period, with a flag for each part. A null flag stands for all the rows."""
        rows = self._rows()
        keys = [f"{self._is_later(rows)} AS later"]
        keys += [f"({_holds(rows, part)}) IS TRUE AS {flag}" for flag, part in parts.items()]
        sets = ", ".join(["(1)", *(f"(1, {place + 2})" for place in range(len(parts)))])
        return self._cells(rows, keys, self._within(rows), "" if self.adds_up else f"GROUPING SETS ({sets})")

    def _rows(self) -> Rows:
        return Rows(self._query, self._schema)

    def _day(self, rows: Rows) -> str:
        return rows.field(self._when)

    def _is_later(self, rows: Rows) -> str:
        is_last = (self._after.start or date.min) > (self._before.start or date.min)
        sign, edge = (">=", self._after.start) if is_last else ("<", self._after.end)
        return f"({self._day(rows)} {sign} DATE '{edge}')"

    def _within(self, rows: Rows, earliest: date | None = None) -> str:
        spans = sorted(
            [(earliest or self._before.start, self._before.end), (self._after.start, self._after.end)]
        )
        if spans[0][1] == spans[1][0]:
            spans = [(spans[0][0], spans[1][1])]
        day = self._day(rows)
        return (
            "("
            + " OR ".join(f"{day} >= DATE '{start}' AND {day} < DATE '{end}'" for start, end in spans)
            + ")"
        )

    def _cells(self, rows: Rows, keys: list[str], where: str, groups: str = "") -> str:
        figures = ["count(*) AS n", f"{self.sums.value} AS v", f"{self.sums.weight or 0} AS w"]
        places = ", ".join(str(place) for place in range(1, len(keys) + 1))
        return f"{rows.select([*keys, *figures], where)}\nGROUP BY {groups or places}"


def _key(rows: Rows, dimension: Dimension) -> str:
    return f"concat_ws('|', {', '.join(rows.column(dimension.route, field) for field in dimension.keys)})"


def _holds(rows: Rows, part: Part) -> str:
    columns = [rows.column(part.dimension.route, field) for field in part.dimension.keys]
    tests = zip(columns, part.keys, strict=True)
    return " AND ".join(f"{c} IS NULL" if key is None else f"{c} = {quote_text(key)}" for c, key in tests)
