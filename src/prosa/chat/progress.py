"""What has happened so far in one turn."""

from dataclasses import dataclass, field
from typing import Any

from prosa.chat.supervision import Supervisor
from prosa.core.errors import ErrorKind
from prosa.core.messages import Language, Sentence, chat
from prosa.core.messages.failures import TOOL_ERRORS
from prosa.core.results import Result
from prosa.events import ChartKind, ChatResult, MemorySaved, Status, Token, ToolFailed, Usage
from prosa.presentation.charts import as_kind
from prosa.presentation.shown import as_shown
from prosa.store import new_id


@dataclass
class Progress:
    """Turns each happening into an event, and is the analyst's `Observer`."""

    language: Language
    supervisor: Supervisor
    conversation_id: str = ""
    asked_in: Language | None = None
    """The language of the answer. Fixed sentences follow `language`."""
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

    def show(self, database: str, result: Result) -> None:
        shown = as_shown(result, new_id(), database, self.asked_in or self.language)
        if self.wished_chart:
            shown.chart = as_kind(result, shown.chart, self.wished_chart) or shown.chart
        self.results.append(shown)
        self.supervisor.send(shown)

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
