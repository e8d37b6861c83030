"""What happens during one turn of a conversation. Every front end renders this one stream."""

from html import escape
from typing import ClassVar, Literal
from uuid import uuid4

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from prosa.core.errors import ErrorKind
from prosa.core.results import Result

AnswerSource = Literal["model", "verified", "direct", "none"]
ChartKind = Literal["number", "bar", "stacked", "line", "share", "scatter", "heatmap", "waterfall", "none"]


class Chart(BaseModel):
    """A description, never code. Columns are given by position, since their names may repeat."""

    kind: ChartKind = "none"
    x: int | None = None
    y: list[int] = Field(default_factory=list)
    series: int | None = None


class Usage(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Status(BaseModel):
    event: ClassVar[str] = "status"
    message: str
    conversation_id: str
    """Known from the first event, so that a turn that is stopped or fails can still be followed."""


class ToolFailed(BaseModel):
    """A tool call failed and the turn goes on."""

    event: ClassVar[str] = "tool_error"
    kind: ErrorKind
    message: str
    reference: str | None = None


class ChatResult(Result):
    event: ClassVar[str] = "result"
    id: str
    database: str
    title: str = ""
    chart: Chart = Field(default_factory=Chart)


class MemorySaved(BaseModel):
    event: ClassVar[str] = "memory"
    field: str
    value: str


class Token(BaseModel):
    event: ClassVar[str] = "token"
    text: str


class Answer(BaseModel):
    event: ClassVar[str] = "final"
    id: str = Field(default_factory=lambda: uuid4().hex)
    conversation_id: str
    text: str
    results: list[ChatResult]
    source: AnswerSource
    usage: Usage = Field(default_factory=Usage)
    suggestions: list[str] = Field(default_factory=list)
    """Questions that can be answered, offered when this one could not."""
    partial: bool = False
    """Whether a part of the question was left unanswered."""
    mark_id: str | None = None
    """The user's own mark, when that is what answered."""

    def _repr_html_(self) -> str:
        return "".join([f"<p>{escape(self.text)}</p>", *(result._repr_html_() for result in self.results)])


class Failure(BaseModel):
    event: ClassVar[str] = "error"
    message: str
    reference: str
    cause: SkipJsonSchema[str | None] = Field(None, exclude=True)
    """A fixed sentence that says why. It is kept with the turn, and is no part of the event."""


Event = Status | ToolFailed | ChatResult | MemorySaved | Token | Answer | Failure
