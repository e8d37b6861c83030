"""What the HTTP API takes and returns, besides the events of a turn. The client shares these."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from prosa.core.messages import Language
from prosa.events import AnswerSource, ChatResult

MAX_MEMORY_CHARS = 2000
MAX_TITLE_CHARS = 120
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TITLE_CHARS)]
QuestionText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]
ExportFormat = Literal["csv", "xlsx"]


class Problem(BaseModel):
    """The body of every response that is not a success."""

    message: str
    reference: str | None = Field(
        None, description="Where support.log has the detail.", exclude_if=lambda value: value is None
    )


class ChatRequest(BaseModel):
    message: str = Field(min_length=1, examples=["quais os 3 produtos mais vendidos?"])
    conversation_id: str | None = Field(None, description="Left out, a new conversation starts.")
    database: str | None = Field(None, description="Left out, the conversation's; with none, Prosa chooses.")
    stream: bool = Field(False, description="Answer with server-sent events.")


class MemoryFields(BaseModel):
    """All that is remembered about a user. In a change, null or an empty text erases the field."""

    model_config = ConfigDict(extra="forbid")

    nome_tratamento: str | None = Field(None, max_length=MAX_MEMORY_CHARS)
    cargo: str | None = Field(None, max_length=MAX_MEMORY_CHARS)
    estilo_resposta: str | None = Field(None, max_length=MAX_MEMORY_CHARS)
    preferencias: str | None = Field(None, max_length=MAX_MEMORY_CHARS)
    ultimo_tema: str | None = Field(None, max_length=MAX_MEMORY_CHARS)


MEMORY_FIELDS = tuple(MemoryFields.model_fields)
TOPIC_FIELD = "ultimo_tema"
"""The one that each answered turn writes by itself."""


class Me(BaseModel):
    user: str
    role: str | None
    language: Language
    has_model: bool = Field(description="False when only the direct engine answers.")
    max_question_chars: int
    curator: bool = False
    email: str | None = None
    sends_mail: bool = Field(False, description="Whether a mail server is set, so that boards can be sent.")


class Session(BaseModel):
    token: str
    expires_at: datetime


class DatabaseNames(BaseModel):
    databases: list[str]


class SchemaColumn(BaseModel):
    name: str
    type: str
    comment: str
    synonyms: list[str]
    primary_key: bool
    references: str | None = Field(description="The table that a foreign key on this column points to.")


class SchemaTable(BaseModel):
    name: str = Field(description="With its schema, unless the bare name reaches it.")
    kind: str
    comment: str
    synonyms: list[str]
    estimated_rows: int | None
    columns: list[SchemaColumn]


class SchemaMetric(BaseModel):
    name: str
    description: str
    synonyms: list[str]


class Schema(BaseModel):
    database: str
    description: str
    metrics: list[SchemaMetric]
    tables: list[SchemaTable]
    total: int = Field(description="How many tables match, listed or not.")


class Starters(BaseModel):
    questions: list[str]


class Feedback(BaseModel):
    right: bool
    comment: str | None = Field(None, max_length=2000)


class Turn(BaseModel):
    id: str
    asked_at: datetime
    question: str
    text: str = Field(description="For a turn that failed, the failure's sentence. Empty if it was stopped.")
    source: AnswerSource
    results: list[ChatResult]
    suggestions: list[str]
    reference: str | None = Field(description="Set when the turn failed.")
    cause: str | None = Field(None, description="Why it failed, in a fixed sentence, when that is known.")
    verified: bool = Field(description="Whether the user has marked it as right.")
    mark_id: str | None = Field(None, description="The user's mark of it, or the one that it replayed.")
    feedback: Feedback | None = None
    partial: bool = Field(False, description="Whether a part of the question was left unanswered.")


class ConversationSummary(BaseModel):
    id: str
    title: str
    updated_at: datetime
    database: str | None = Field(None, description="The one last named in it. Null is all of them.")


class ConversationChange(BaseModel):
    """What is left out stays as it is."""

    title: Title = ""
    database: str | None = None


class Conversation(ConversationSummary):
    turns: list[Turn] = Field(description="Oldest first.")
    earlier: int = Field(description="How many turns come before these. Send it as `before` to get them.")


class Query(BaseModel):
    database: str
    sql: str


class Mark(BaseModel):
    """An answer that its user marked as right."""

    id: str = Field(description="The id of its turn.")
    question: str
    queries: list[Query]
    follow_up: bool = Field(description="Whether other questions came before it in its conversation.")
    set_aside: bool = Field(description="Whether it stopped running, and so is no longer used.")
    confirmed: bool = Field(True, description="Whether the question is known to say all that the SQL does.")
    asked_at: datetime | None = None
    replays: bool = Field(True, description="Whether asking the question runs this SQL.")
    message: str = Field("", description="What asking it will do, in words.")


class Marking(BaseModel):
    question: QuestionText | None = Field(
        None, description="The whole question that the answer answers. Needed for one asked after others."
    )


class MarkPreview(BaseModel):
    question: str
    replays: bool
    message: str
    earlier: list[str] = Field(description="The questions just before it in its conversation.")


class ExportLink(BaseModel):
    url: str = Field(description="Relative to the API's address. It needs no token.")
    expires_at: datetime
