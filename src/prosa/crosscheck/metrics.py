"""A metric that the question names, and a query that works out something else in its place."""

import re
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Scope
from prosa.catalog.model import Metric
from prosa.crosscheck.case import Case, Doubt
from prosa.language.folding import words
from prosa.language.inflection import noun_key, stems
from prosa.language.word_lists import listed
from prosa.postgres.expressions import arguments, call_name, expression_sql, has_aggregate, is_aggregate, walk
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_name
from prosa.sql.probes import over_groups, with_ctes

_MAX_CANDIDATES = 8
_VERB = re.compile(r"(ou|eu|[ae]mos|[ae]ram|[ai]d[ao]s?)$")
_QUERY = re.compile(r"\bSELECT\b", re.IGNORECASE)
_MEASURE = re.compile(r"\bMEASURE\s*\(([^()]+)\)", re.IGNORECASE)
_ARITHMETIC = (pg.FuncCall, pg.A_Expr)


def replaced_metrics(case: Case) -> Iterator[Doubt]:
    named = (_named(case) or _carried_over(case)) if case.knowledge.catalog.metrics else {}
    used = {metric.name for metric in case.metrics}
    used |= {part.name for metric in case.metrics if metric in named for part in metric.parts}
    for metric, said in named.items():
        if metric.name in used:
            continue
        if _has_a_stand_in(metric, named, case) and not _is_written_out(metric, used, case):
            table = case.knowledge.catalog.tables[metric.table].sql_name
            detail = (
                f'"{said}" is a metric, and the query works out something else. '
                f"Write MEASURE({quote_name(metric.name)}), with {table} in FROM."
            )
            yield Doubt("other_metric", detail, said)


def _named(case: Case) -> dict[Metric, str]:
    """The longest name wins: "faturamento líquido" is not faturamento, nor a column's "custo total" custo."""
    stop, catalog = listed("stop"), case.knowledge.catalog
    places = [place for place, word in enumerate(case.asked.words) if word not in stop]
    asked = [case.asked.words[place] for place in places]
    names: list[tuple[str, Metric | None]] = [
        *((metric.name, metric) for metric in catalog.metrics),
        *((name, metric) for metric in catalog.metrics for name in metric.synonyms),
        *((name, None) for table in case.tables for name in case.names_used & table.columns.keys()),
    ]
    phrases = [([word for word in words(name) if word not in stop], metric) for name, metric in names]
    found: dict[Metric, str] = {}
    taken: set[int] = set()
    for phrase, metric in sorted(phrases, key=lambda pair: -len(pair[0])):
        for start in range(len(asked) - len(phrase) + 1) if phrase else ():
            span = range(start, start + len(phrase))
            if taken.isdisjoint(span) and all(map(_is_a_form_of, asked[start:], phrase)):
                taken.update(span)
                if metric:
                    found.setdefault(metric, case.asked.quote(places[start], places[span[-1]] + 1))
    return found


def _is_a_form_of(word: str, noun: str) -> bool:
    """Its plural, or its verb: "faturamos". One who sells, "vendedor", is neither."""
    return noun_key(word) == noun_key(noun) or (
        bool(_VERB.search(word)) and _VERB.sub("-", word) in stems(noun)
    )


def _carried_over(case: Case) -> dict[Metric, str]:
    """ "E em 2025?" asks for what the last query measured."""
    queries = [text for text in case.inquiry.earlier if case.inquiry.follows_up and _QUERY.search(text)]
    metrics = map(case.knowledge.catalog.metric, _MEASURE.findall(queries[-1]) if queries else ())
    return {metric: metric.name for metric in filter(None, metrics)}


def _has_a_stand_in(metric: Metric, named: dict[Metric, str], case: Case) -> bool:
    """A figure of the same sort that nothing else in the question accounts for."""
    counts = not metric.formula and metric.parts[0].sql.startswith("count(")
    accounted = {part.name for other in named if other is not metric for part in other.parts}
    for call in case.nodes("FuncCall"):
        if other := case.binding.metric(call):
            is_alike = not (other.format and metric.format) or other.format == metric.format or metric.formula
            if is_alike and other not in named and other.name not in accounted:
                return True
        elif call_name(call) == "count":
            if counts:
                return True
        elif call_name(call) in ("sum", "avg") and not _is_asked_for(call, metric, named[metric], case):
            return True
    return False


def _is_asked_for(call: Any, metric: Metric, said: str, case: Case) -> bool:
    """The freight in "frete das vendas", the units in "vendas em caixas", or "média das vendas"."""
    if not has_aggregate(call) or any(case.binding.metric(part) for part in walk(call)):
        return True
    if call_name(call) == "avg" and case.asked.says("AGGREGATE", "avg") and not metric.formula:
        return True
    if not (origin := case.column_of(arguments(call)[0])):
        return False
    column = origin[1]
    is_units = column.format == "integer" or "quantidade" in case.concepts_in(column.name)
    if is_units and metric.format != "integer" and "quantidade" not in case.concepts_in(metric.sql):
        return True
    rest = (
        set(map(noun_key, case.asked.words)) - set(map(noun_key, words(said))) - {"total", "valor", "value"}
    )
    return any(set(map(noun_key, words(name))) <= rest for name in (column.name, *column.synonyms))


def _is_written_out(metric: Metric, used: set[str], case: Case) -> bool:
    """Whether the query's own arithmetic comes to the same numbers, as a whole or part by part."""
    if _is_matched(metric.name, metric.format == "percent", case):
        return True
    # Parts that meet only outside their own SELECT cannot be held against the formula.
    meet_elsewhere = len(case.all_nodes("SelectStmt")) > 1
    return (
        bool(metric.formula)
        and meet_elsewhere
        and all(part.name in used or _is_matched(part.name, False, case) for part in metric.parts)
    )


def _is_matched(name: str, is_percent: bool, case: Case) -> bool:
    for scope in map(case.binding.scope_of, case.nodes("SelectStmt")):
        figures = _figures(scope)[:_MAX_CANDIDATES]
        if not figures or not any(relation.table for relation in scope.relations):
            continue
        labels = [f"same_{place}" for place in range(len(figures))]
        groups = over_groups(scope, ", ".join(_agreement(node, name, is_percent) for node in figures))
        verdicts = ", ".join(f"coalesce(bool_and({label}), true)" for label in labels)
        found = case.peek(with_ctes(scope, f"SELECT {verdicts} FROM ({groups}) AS g({', '.join(labels)})"))
        # A part may agree by chance where the whole, a sum of the same thing, does not.
        by_subject: dict[str, bool] = {}
        for node, agrees in zip(figures, found.rows[0] if found else (), strict=False):
            subject = expression_sql(arguments(node)[0] if call_name(node) == "sum" else node)
            by_subject[subject] = by_subject.get(subject, True) and agrees
        if any(by_subject.values()):
            return True
    return False


def _figures(scope: Scope) -> list[Any]:
    """Sums, averages and counts, and the arithmetic over them."""
    select = scope.select
    clauses = filter(None, map(unwrap, (*select.target_list, *select.sort_clause, select.having_clause)))
    nodes = (node for clause in clauses for node in walk(clause) if type(node) in _ARITHMETIC)
    return list({expression_sql(node): node for node in nodes if _is_a_number(node)}.values())


def _is_a_number(node: Any) -> bool:
    if type(node) is pg.A_Expr:
        is_windowed = any(type(part) is pg.WindowDef for part in walk(node))
        calls = {call_name(part) for part in walk(node) if is_aggregate(part)}
        is_arithmetic = node.kind == pg.AEXPR_OP and node.name[-1].string.sval in ("+", "-", "*", "/")
        return (
            is_arithmetic and not is_windowed and bool(calls) and calls <= {"sum", "avg", "count", "measure"}
        )
    return is_aggregate(node) and call_name(node) in ("sum", "avg", "count")


def _agreement(node: Any, name: str, is_percent: bool) -> str:
    """To within the cents that rounding each row may lose. A figure for some rows is held against those."""
    call = next(filter(is_aggregate, walk(node)))
    if (only := unwrap(call.agg_filter)) is None and call.args:
        branches = arguments(call)[0]
        if type(branches) is pg.CaseExpr and len(branches.args) == 1 and not branches.HasField("arg"):
            only = unwrap(arguments(branches)[0].expr)
    figure = f"coalesce(({expression_sql(node)})::numeric, 0)"
    filters = ["", f" FILTER (WHERE {expression_sql(only)})"] if only is not None else [""]
    measures = [f"coalesce((MEASURE({quote_name(name)}){where})::numeric, 0)" for where in filters]
    scaled = [*measures, *(f"100 * {measure}" for measure in measures if is_percent)]
    return " OR ".join(f"abs({figure} - {value}) <= 0.00001 * abs({value})" for value in scaled)
