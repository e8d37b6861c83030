"""What there is to ask about, seen through the caller's role."""

from functools import partial
from itertools import chain, zip_longest
from typing import Annotated

from fastapi import APIRouter, Query

from prosa.api.gate import SignedIn
from prosa.api.problems import documented
from prosa.application import Application
from prosa.catalog.model import Catalog, Table
from prosa.catalog.references import reads_secured_rows
from prosa.core.caller import Caller
from prosa.core.errors import ToolError
from prosa.core.resources import DatabaseNames, Schema, SchemaColumn, SchemaMetric, SchemaTable, Starters
from prosa.core.support_log import record_failure
from prosa.direct import starter_questions
from prosa.language.folding import fold
from prosa.query.source import Source

_STARTERS = 6


def database_routes(application: Application) -> APIRouter:
    router = APIRouter(tags=["databases"])
    sources = application.sources

    def starters_of(source: Source, caller: Caller) -> list[str]:
        try:
            knowledge = source.knowledge(caller)
        except ToolError as error:
            record_failure("no starter questions", error, database=source.name, user=caller.user)
            return []
        catalog = knowledge.catalog
        from_notes = [one.question for one in catalog.verified if not reads_secured_rows(one.sql, catalog)]
        return from_notes + starter_questions(knowledge, application.settings.prosa_lang)

    @router.get("/v1/databases")
    async def list_databases() -> DatabaseNames:
        return DatabaseNames(databases=sources.names)

    @router.get("/v1/schema", responses=documented(403, 503))
    def browse_schema(
        caller: SignedIn,
        database: str = "",
        search: Annotated[
            str, Query(max_length=200, description="Words in names, synonyms or comments.")
        ] = "",
        limit: Annotated[int, Query(ge=1, le=10_000)] = 200,
    ) -> Schema:
        catalog = sources.get(database).knowledge(caller).catalog
        terms = fold(search).split()
        tables = _matching(catalog, terms)
        return Schema(
            database=catalog.database,
            description=catalog.description,
            metrics=[
                SchemaMetric(name=metric.name, description=metric.description, synonyms=list(metric.synonyms))
                for metric in catalog.metrics
                if _has_terms(terms, metric.name, metric.description, *metric.synonyms)
            ],
            tables=[_describe(table) for table in tables[:limit]],
            total=len(tables),
        )

    @router.get("/v1/starters")
    def suggest_questions(caller: SignedIn, database: str = "") -> Starters:
        """The notes' verified questions, then some that need no model. With no database, a few of each."""
        chosen = [sources.get(database)] if database else list(sources)[:_STARTERS]
        in_turns = chain.from_iterable(zip_longest(*(starters_of(source, caller) for source in chosen)))
        return Starters(questions=list(dict.fromkeys(filter(None, in_turns)))[:_STARTERS])

    return router


def _has_terms(terms: list[str], *texts: str) -> bool:
    folded = fold(" ".join(texts))
    return all(term in folded for term in terms)


def _words_about(table: Table) -> list[str]:
    of_columns = (text for c in table.columns.values() for text in (c.name, c.comment, *c.synonyms))
    return [table.qualified_name, table.comment, *table.synonyms, *of_columns]


def _matching(catalog: Catalog, terms: list[str]) -> list[Table]:
    """Tables that match by their own name come first, the closest names before the others."""
    has_terms = partial(_has_terms, terms)
    tables = sorted(catalog.tables.values(), key=lambda t: (not t.on_search_path, fold(t.qualified_name)))
    if not terms:
        return tables
    found = [t for t in tables if has_terms(*_words_about(t))]
    return sorted(found, key=lambda t: (not has_terms(t.name), not has_terms(t.qualified_name), len(t.name)))


def _describe(table: Table) -> SchemaTable:
    targets = {
        column: key.target[1] if key.target[0] == table.schema else ".".join(key.target)
        for key in table.foreign_keys
        for column in key.columns
    }
    return SchemaTable(
        name=table.short_name,
        kind=table.kind,
        comment=table.comment,
        synonyms=list(table.synonyms),
        estimated_rows=table.estimated_rows,
        columns=[
            SchemaColumn(
                name=column.name,
                type=column.type,
                comment=column.comment,
                synonyms=list(column.synonyms),
                primary_key=column.name in table.primary_key,
                references=targets.get(column.name),
            )
            for column in table.columns.values()
        ],
    )
