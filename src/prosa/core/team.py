"""What the HTTP API takes and returns for corrections and boards. The client shares these."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from prosa.core.resources import Query, QuestionText, Title
from prosa.events import Chart, ChatResult

MAX_CARDS = 50
Reason = Literal["wrong", "right", "declined", "failed", "warned"]
Frequency = Literal["daily", "weekly", "monthly"]
ReportFormat = Literal["html", "xlsx"]


class Review(BaseModel):
    """Like questions that ended the same way. It holds no row, no answer's text and no user's name."""

    id: str
    question: str = Field(description="The latest of them.")
    database: str | None
    reason: Reason
    count: int
    sql: str | None = Field(description="The last of `queries`.")
    comments: list[str]
    queries: list[Query] = Field(description="Of the latest answer that had any.")
    earlier: list[str] = Field(description="The questions just before it in its conversation.")
    last_at: datetime


class Reviews(BaseModel):
    reviews: list[Review] = Field(description="The commonest first.")


class Draft(BaseModel):
    sql: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    database: str | None = Field(None, description="May be left out when there is only one.")


class Publication(Draft):
    question: QuestionText
    review_id: str | None = Field(None, description="A review to close, besides those of this question.")


class TeamQuestion(BaseModel):
    id: str
    question: str
    database: str
    sql: str
    published_by: str
    published_at: datetime
    replays: bool = Field(True, description="Whether asking it runs this SQL.")
    message: str = Field("", description="What asking it will do, in words.")


class Colleagues(BaseModel):
    users: list[str]


class NewBoard(BaseModel):
    title: Title


class BoardChange(BaseModel):
    """What is left out stays as it is."""

    title: Title | None = None
    shared_with: list[str] | None = Field(None, max_length=10_000, description="Replaces the list.")
    shared_by_link: bool | None = None
    card_order: list[str] | None = Field(
        None, description="Ids of cards. Those left out follow, as they were."
    )


class Subscribing(BaseModel):
    frequency: Frequency


class Subscription(Subscribing):
    next_at: datetime
    sent_at: datetime | None
    error: str | None = Field(description="Why the last one did not go out.")


class BoardSummary(BaseModel):
    id: str
    title: str
    owner: str
    owned: bool = Field(description="Whether it is the caller's.")
    shared_with: list[str] = Field(description="Empty for all but the owner.")
    shared_by_link: bool = Field(description="Whether any user who has its id may open it.")
    subscription: Subscription | None = Field(description="The caller's own.")


class Pin(BaseModel):
    result_id: str
    question: QuestionText | None = Field(None, description="Left out, the one that was asked.")


class CardChange(BaseModel):
    question: QuestionText | None = None
    chart: Chart | None = None


class Card(BaseModel):
    """Once run, it has either `result` or `error`."""

    id: str
    question: str
    result: ChatResult | None = Field(None, exclude_if=lambda value: value is None)
    error: str | None = Field(None, exclude_if=lambda value: value is None)


class Board(BoardSummary):
    cards: list[Card]
