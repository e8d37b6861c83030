"""`explicar_variacao`: where a metric changed between two periods."""

from datetime import date, datetime

from pydantic import Field

from prosa.core.errors import ErrorKind, ToolError
from prosa.core.settings import Settings
from prosa.query.sources import Sources
from prosa.tools.data import OnDatabase
from prosa.tools.tool import Call, Tool

_FIRST_YEAR = 1900


class ChangeArguments(OnDatabase):
    metric: str = Field(max_length=200, description="A metric's name, or a plain figure: 'number of orders'.")
    start: str = Field(description="ISO date.")
    end: str = Field(description="ISO date, not included.")
    baseline_start: str = Field("", description="By default the period just before, of the same length.")
    baseline_end: str = Field("", description="Not included.")


def change_tool(sources: Sources, settings: Settings) -> Tool:
    def explain_change(arguments: ChangeArguments, call: Call) -> object:
        from prosa.core.messages.comparisons import SAME_STRETCH
        from prosa.core.results import QueryWarning
        from prosa.direct.figures import read_figure
        from prosa.language.calendar import Period, period_before, same_stretch
        from prosa.presentation.changes import period_name
        from prosa.presentation.explanation import explain
        from prosa.semantic.comparisons import Change
        from prosa.semantic.errors import IndefiniteError

        source, language = sources.get(arguments.database_name), call.language or settings.prosa_lang
        today = datetime.now(source.database.zone).date()
        asked = Period(*_dates(arguments.start, arguments.end))
        if arguments.baseline_start or arguments.baseline_end:
            before, after = Period(*_dates(arguments.baseline_start, arguments.baseline_end)), asked
        else:
            before, after = same_stretch(period_before(asked), asked, today)
        try:
            query, schema = read_figure(
                arguments.metric, after, source.knowledge(call.caller), today, language
            )
            session = source.session(call.caller, call.cancellation)
            found = explain(Change(query, before, after), schema, session, language)
        except IndefiniteError as error:
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"metric: {error}") from None
        if after != asked:
            remark = SAME_STRETCH.say(
                language, before=period_name(before, language), after=period_name(after, language)
            )
            found.result.warnings.append(QueryWarning(kind="unfinished_period", message=remark))
        causes = [cause._asdict() for cause in found.causes]
        return {"before": found.before, "after": found.after, "causes": causes, "results": [found.result]}

    return Tool(
        "explicar_variacao",
        "Find in which customers, products or other parts a metric changed between two periods.",
        ChangeArguments,
        explain_change,
    )


def _dates(start: str, end: str) -> tuple[date, date]:
    try:
        first, last = date.fromisoformat(start), date.fromisoformat(end)
    except ValueError:
        raise ToolError(
            ErrorKind.INVALID_ARGUMENTS, "A period takes two dates, written as 2026-08-01."
        ) from None
    if not date(_FIRST_YEAR, 1, 1) <= first < last:
        raise ToolError(
            ErrorKind.INVALID_ARGUMENTS, f"A period starts in {_FIRST_YEAR} or later, and before it ends."
        )
    return first, last
