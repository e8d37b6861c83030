"""A result as people get it: with a title and a chart, and without what only a model needs."""

from prosa.core.messages import Language
from prosa.core.results import QueryWarning, Result
from prosa.events import Chart, ChatResult
from prosa.presentation.charts import choose_chart, fits
from prosa.presentation.wording import title_of


def as_shown(
    result: Result, id: str, database: str, language: Language, chart: Chart | None = None
) -> ChatResult:
    """With `chart`, if it still fits these rows."""
    warnings = [QueryWarning(kind=warning.kind, message=warning.message) for warning in result.warnings]
    return ChatResult(
        **{name: getattr(result, name) for name in Result.model_fields} | {"warnings": warnings},
        id=id,
        database=database,
        title=title_of(result, language),
        chart=chart if chart and fits(chart, result) else choose_chart(result),
    )
