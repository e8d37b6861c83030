"""What has happened so far in one turn."""

from dataclasses import dataclass, field
from typing import Any

from prosa.chat.supervision import Supervisor
from prosa.core.errors import ErrorKind
from prosa.core.messages import Language, Sentence, chat
from prosa.core.messages.failures import TOOL_ERRORS
from prosa.core.results import QueryWarning, Result
from prosa.events import Chart, ChartKind, ChatResult, MemorySaved, Status, Token, ToolFailed, Usage
from prosa.presentation.charts import as_kind, choose_chart
from prosa.presentation.wording import title_of
from prosa.store import new_id


@dataclass
class Progress:
    """Turns each happening into an event, and is the analyst's `Observer`."""

    language: Language
    supervisor: Supervisor
    conversation_id: str = ""
    usage: Usage = field(default_factory=Usage)
    results: list[ChatResult] = field(default_factory=list)
    unseen: list[dict[str, Any]] = field(default_factory=list)
    """Audit lines for the queries whose rows the user was not shown."""
    remembered_fields: set[str] = field(default_factory=set)
    suggestions: list[str] = field(default_factory=list)
    wished_chart: ChartKind | None = None
    partial: bool = False
    """Whether a part of the question was left with no result."""
    mark_id: str | None = None
    """The user's own mark, when that is what answered."""
    text: str = ""

    def status(self, sentence: Sentence) -> None:
        message = sentence.say(self.language)
        self.supervisor.send(Status(message=message, conversation_id=self.conversation_id))

    def querying(self) -> None:
        self.status(chat.QUERYING)

    def show(self, database: str, result: Result, chart: Chart | None = None) -> None:
        warnings = [QueryWarning(kind=warning.kind, message=warning.message) for warning in result.warnings]
        shown = ChatResult(
            **{name: getattr(result, name) for name in Result.model_fields} | {"warnings": warnings},
            id=new_id(),
            database=database,
            title=title_of(result, self.language),
            chart=chart or self._chart_for(result),
        )
        self.results.append(shown)
        self.supervisor.send(shown)

    def _chart_for(self, result: Result) -> Chart:
        chart = choose_chart(result)
        return (self.wished_chart and as_kind(result, chart, self.wished_chart)) or chart

    def ran_unseen(self, database: str, sql: str, row_count: int | None, outcome: str) -> None:
        self.unseen.append({"database": database, "sql": sql, "row_count": row_count, "outcome": outcome})

    def tool_failed(self, kind: ErrorKind, reference: str | None) -> None:
        self.supervisor.send(
            ToolFailed(kind=kind, message=TOOL_ERRORS[kind].say(self.language), reference=reference)
        )

    def remembered(self, field: str, value: str) -> None:
        self.remembered_fields.add(field)
        self.supervisor.send(MemorySaved(field=field, value=value))

    def say(self, text: str) -> None:
        self.text += text
        self.supervisor.send(Token(text=text))

    def say_paragraph(self, text: str) -> None:
        self.say(f"\n\n{text}" if self.text else text)
