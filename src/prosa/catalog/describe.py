"""The schema as text for a model: whole while it fits the budget, and searched above that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Catalog, Metric, Table, metric_key
from prosa.catalog.rendering import TableRenderer, remark_of
from prosa.catalog.search.finder import Found, finder_of
from prosa.catalog.search.matches import Relevance
from prosa.catalog.tokens import MAX_CHARS_PER_TOKEN, estimate_tokens
from prosa.core.settings import Settings
from prosa.core.text import one_line, shorten
from prosa.postgres.quoting import quote_name

_SEARCHED_TABLES = 25
# With less than this, a table would show next to no columns.
_USEFUL_TABLE_TOKENS = 60
_MIN_COLUMN_TOKENS = 3
# Enough for the names of a database's likeliest tables.
_GLIMPSE_TOKENS = 80
# Such a table seldom fits whole, so it is written column by column, as far as there is room.
_WIDE_COLUMNS = 150
_PARTIAL_NOTICE = "-- {shown} of {total} tables. For other tables or columns, search with descrever_schema."
_METRIC_NOTICE = "A metric is an aggregate. Write MEASURE(name), with its table in FROM, never your own sum."


@dataclass(frozen=True)
class SchemaText:
    tables: list[Table]
    """Those in the text; with a question, best first."""
    text: str
    complete: bool
    """Whether nothing is left out. The text is then the same for every question."""


def describe(
    knowledge: Knowledge,
    settings: Settings,
    question: str | None = None,
    *,
    with_labels: bool = True,
    limit: int | None = None,
    budget_tokens: int | None = None,
    rank_when_whole: bool = True,
) -> SchemaText:
    catalog = knowledge.catalog
    budget = settings.prosa_schema_tokens if budget_tokens is None else budget_tokens
    renderer = TableRenderer(knowledge, with_labels=with_labels)
    whole = _whole_text(catalog, renderer, budget)
    if whole is not None and (limit is None or limit >= len(catalog.tables)):
        tables = list(catalog.tables.values())
        ranked = (
            finder_of(knowledge).find(question, len(tables)).tables
            if question and rank_when_whole
            else tables
        )
        return SchemaText(ranked, whole, complete=True)

    count = min(_SEARCHED_TABLES, budget // _USEFUL_TABLE_TOKENS + 1) if limit is None else min(limit, budget)
    finder, meanings = finder_of(knowledge), None
    if count < len(catalog.tables):
        meanings = finder.preparation.meanings(settings, lambda: _is_large(knowledge, settings))
    found = finder.find(question or "", count, meanings)
    return _partial_text(catalog, renderer, found, budget, name_the_rest=limit is None)


def describe_several(
    databases: Mapping[str, Knowledge], settings: Settings, question: str, budget: int, *, with_labels: bool
) -> dict[str, SchemaText]:
    """One budget, shared by how much of the question each holds. Those that get none of it are left out."""

    def described(name: str, tokens: int) -> SchemaText:
        return describe(
            databases[name],
            settings,
            question,
            with_labels=with_labels,
            budget_tokens=tokens,
            rank_when_whole=False,
        )

    if len(databases) == 1:
        return {name: described(name, budget) for name in databases}
    needs = {name: _whole_cost(knowledge, budget, with_labels) for name, knowledge in databases.items()}
    if sum(needs.values()) <= budget:
        return {name: described(name, budget) for name in sorted(needs, key=lambda name: (needs[name], name))}
    scores = {name: finder_of(knowledge).coverage(question) for name, knowledge in databases.items()}
    names = sorted(scores, key=lambda name: -scores[name])[: max(budget // (2 * _GLIMPSE_TOKENS), 1)]
    weights = {name: (scores[name] / (scores[names[0]] or 1)) ** 4 + 0.01 for name in names}
    spare, texts = budget - _GLIMPSE_TOKENS * len(names), {}
    # What a small one leaves goes to the others.
    for name in sorted(names, key=lambda name: (needs[name] / weights[name], -scores[name])):
        texts[name] = described(name, _GLIMPSE_TOKENS + int(spare * weights[name] / sum(weights.values())))
        spare -= estimate_tokens(texts[name].text) - _GLIMPSE_TOKENS
        del weights[name]
    return texts


def _whole_cost(knowledge: Knowledge, budget: int, with_labels: bool) -> int:
    whole = _whole_text(knowledge.catalog, TableRenderer(knowledge, with_labels=with_labels), budget)
    return budget + 1 if whole is None else _cost(whole, budget)


def _is_large(knowledge: Knowledge, settings: Settings) -> bool:
    """Whether a prompt leaves tables out, so that the encoder is worth its download."""
    renderer = TableRenderer(knowledge, with_labels=False)
    return (
        len(knowledge.catalog.tables) > _SEARCHED_TABLES
        and _whole_text(knowledge.catalog, renderer, settings.prosa_schema_tokens) is None
    )


def _whole_text(catalog: Catalog, renderer: TableRenderer, budget: int) -> str | None:
    tables = catalog.tables.values()
    if len(tables) > budget or _MIN_COLUMN_TOKENS * sum(len(table.columns) for table in tables) > budget:
        return None
    text = "\n".join([*_notes(catalog, renderer), *map(renderer.whole, tables)])
    return text if _cost(text, budget) <= budget else None


def _partial_text(
    catalog: Catalog, renderer: TableRenderer, found: Found, budget: int, name_the_rest: bool
) -> SchemaText:
    room = budget - _cost(_PARTIAL_NOTICE, budget)
    notes = _fitting_notes(_notes(catalog, renderer), room // 3, found.relevance)
    room -= sum(_cost(line, budget) for line in notes)
    others = []
    if name_the_rest and 0 < len(catalog.tables) - len(found.tables) < room // 4:
        rest = (renderer.name(table.key) for table in catalog.tables.values() if table not in found.tables)
        others = _while_they_fit([f"-- The others: {', '.join(rest)}"], room // 4)
        room -= sum(_cost(line, budget) for line in others)
    lines = _fitting_tables(found, renderer, room)
    notice = _PARTIAL_NOTICE.format(shown=len(lines), total=len(catalog.tables))
    text = "\n".join([*notes, *lines, notice, *others]) if room >= 0 else ""
    return SchemaText(found.tables[: len(lines)], text, complete=False)


def _fitting_tables(found: Found, renderer: TableRenderer, room: int) -> list[str]:
    """Each gets its name. The rest is shared by rank, and what a small table leaves goes to the others."""
    names = _while_they_fit((renderer.shortened(table, 0, found.relevance) for table in found.tables), room)
    floors = [_cost(name, room) for name in names]
    spare = room - sum(floors)
    tables = found.tables[: len(names)]
    wholes = [renderer.whole(t) if len(t.columns) < _WIDE_COLUMNS else None for t in tables]
    costs = [_cost(whole, room) if whole else room + 1 for whole in wholes]
    weights = [1 / (rank + 2) for rank in range(len(tables))]
    weight_left = sum(weights)
    lines = list(names)
    for rank in sorted(range(len(tables)), key=lambda rank: (costs[rank] - floors[rank]) / weights[rank]):
        allowance = floors[rank] + int(spare * min(1, weights[rank] / weight_left))
        whole = wholes[rank] if costs[rank] <= allowance else None
        line = whole or renderer.shortened(tables[rank], allowance - 1, found.relevance)
        cost = costs[rank] if whole else _cost(line, room)
        if cost <= allowance:
            lines[rank] = line
            spare -= cost - floors[rank]
        weight_left -= weights[rank]
    return lines


def _notes(catalog: Catalog, renderer: TableRenderer) -> list[str]:
    return [
        *([f"About: {remark_of(catalog.description, ())}"] if catalog.description else []),
        *(f"Rule: {remark_of(rule, ())}" for rule in catalog.rules),
        *([_METRIC_NOTICE] if catalog.metrics else []),
        *(_metric(metric, catalog, renderer) for metric in catalog.metrics),
    ]


def _metric(metric: Metric, catalog: Catalog, renderer: TableRenderer) -> str:
    """Without its SQL, which reads the stored columns, and which a model would copy and get wrong."""
    text = f"Metric: SELECT MEASURE({quote_name(metric_key(metric.name))}) FROM {renderer.name(metric.table)}"
    definition = catalog.tables[metric.table].definition
    has_same_names = not (definition and definition.changes_columns)
    remarks = [
        remark_of(metric.description, metric.synonyms),
        one_line(metric.formula),
        f"counts only {one_line(metric.where)}" if metric.where and has_same_names else "",
        "a fraction" if metric.format == "percent" else "",
    ]
    return text + (f" -- {remark}" if (remark := "; ".join(filter(None, remarks))) else "")


def _fitting_notes(notes: Sequence[str], room: int, relevance: Relevance) -> list[str]:
    """A cut rule or metric would mislead, so each is kept or dropped whole."""
    if sum(_cost(note, room) for note in notes) <= room:
        return list(notes)
    notes = [shorten(note, room) if note.startswith("About: ") else note for note in notes]
    ranked = sorted(notes, key=lambda note: (note == _METRIC_NOTICE, relevance.of(note)), reverse=True)
    kept = set(_while_they_fit(ranked, room, skip_large=True))
    return [note for note in dict.fromkeys(notes) if note in kept]


def _while_they_fit(lines: Iterable[str], room: int, skip_large: bool = False) -> list[str]:
    kept = []
    for line in lines:
        if (cost := _cost(line, room)) <= room:
            kept.append(line)
            room -= cost
        elif not skip_large:
            break
    return kept


def _cost(line: str, at_most: int) -> int:
    """With its line break. Of a huge line, only enough is read to tell that it is too long."""
    return estimate_tokens(line[: int(MAX_CHARS_PER_TOKEN * max(at_most + 1, 1))]) + 1
