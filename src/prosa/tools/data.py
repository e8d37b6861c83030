"""The tools over the data and the memory. Heavy imports wait for a call, so that listing them is quick."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from prosa.catalog.model import VerifiedQuestion
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.resources import MAX_MEMORY_CHARS, MEMORY_FIELDS
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.query.sharing import sharing_of
from prosa.query.source import Source
from prosa.query.sources import Sources
from prosa.tools.tool import Call, Tool

if TYPE_CHECKING:
    from prosa.store import Store

Examples = Callable[[str, Source, Call], list[VerifiedQuestion]]

TABLES_DESCRIBED = 15

_VALUES_SHOWN = 20
_LABEL_WAIT_SECONDS = 1


class NoArguments(BaseModel):
    pass


class OnDatabase(BaseModel):
    database_name: str = Field("", description="Needed only when there are several databases.")


class SchemaArguments(OnDatabase):
    query: str = Field("", max_length=8000, description="A question or keywords, to rank tables by.")
    limit: int = Field(
        TABLES_DESCRIBED, gt=0, description=f"Most tables to describe; {TABLES_DESCRIBED} by default."
    )


class ValueArguments(OnDatabase):
    text: str = Field(min_length=1, max_length=500)


class SqlArguments(OnDatabase):
    sql: str
    exploratory: bool = Field(False, description="True for a look at the data that the user should not see.")
    more_to_come: bool = Field(False, description="True if you will run another query after seeing this one.")


class MemoryArguments(BaseModel):
    field: Literal[*MEMORY_FIELDS]  # type: ignore[valid-type]
    value: str = Field(description=f"Replaces the field; at most {MAX_MEMORY_CHARS} characters.")


def data_tools(
    sources: Sources, settings: Settings, get_store: Callable[[], "Store"], examples: Examples | None = None
) -> list[Tool]:
    """The chat gives no `examples`: its analyst has them in its prompt."""
    sharing = sharing_of(settings)

    def list_databases(_arguments: NoArguments, _call: Call) -> object:
        return {"databases": sources.names}

    def describe_schema(arguments: SchemaArguments, call: Call) -> object:
        from prosa.catalog.describe import describe

        knowledge = sources.get(arguments.database_name).knowledge(call.caller)
        knowledge.values.wait(_LABEL_WAIT_SECONDS)
        schema = describe(
            knowledge,
            settings,
            arguments.query or None,
            with_labels=sharing.shares_rows,
            limit=arguments.limit,
        )
        reply = {"tables": [table.qualified_name for table in schema.tables], "schema": schema.text}
        found = examples(arguments.query, sources.get(arguments.database_name), call) if examples else []
        verified = [{"question": one.question, "sql": sharing.sql(one.sql, one.question)} for one in found]
        return reply | ({"verified": verified} if verified else {})

    def find_values(arguments: ValueArguments, call: Call) -> object:
        index = sources.get(arguments.database_name).knowledge(call.caller).values
        found = index.search(arguments.text, _VALUES_SHOWN, call.cancellation)
        return {"values": [{"table": ".".join(v.table), "column": v.column, "value": v.value} for v in found]}

    def run_sql(arguments: SqlArguments, call: Call) -> Result:
        return sources.get(arguments.database_name).run(arguments.sql, call.caller, call.cancellation)

    def save_memory(arguments: MemoryArguments, call: Call) -> object:
        from prosa.store import MemoryRefusedError

        try:
            get_store().memory.write(call.caller.user, {arguments.field: arguments.value})
        except MemoryRefusedError as error:
            raise ToolError(ErrorKind.MEMORY, str(error)) from None
        except Exception as error:
            raise ToolError(ErrorKind.MEMORY) from error
        return {"field": arguments.field, "saved": True}

    return [
        Tool("listar_databases", "List the databases.", NoArguments, list_databases),
        Tool(
            "descrever_schema",
            "Describe the tables that best match a query: columns, keys, comments and labels, "
            "with the rules, the metrics and verified queries.",
            SchemaArguments,
            describe_schema,
        ),
        Tool(
            "buscar_valores",
            "Find how a name or label is spelled in the data, and in which column.",
            ValueArguments,
            find_values,
        ),
        Tool("executar_sql", "Run one read-only PostgreSQL SELECT.", SqlArguments, run_sql),
        Tool(
            "gravar_memoria",
            "Remember something that the user said about themselves.",
            MemoryArguments,
            save_memory,
            read_only=False,
        ),
    ]
