"""A typed client of the HTTP API."""

import json
import socket
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import IO, Any, Self, get_args
from urllib.parse import quote

import httpx
from httpx_sse import EventSource

from prosa.core.cancellation import Cancellation
from prosa.core.messages import Language, Sentence
from prosa.core.messages.api import SERVER_UNREACHABLE
from prosa.core.messages.failures import STREAM_ENDED_EARLY, TURN_FAILED
from prosa.core.resources import (
    Conversation,
    ConversationSummary,
    ExportFormat,
    ExportLink,
    Feedback,
    Mark,
    MarkPreview,
    Me,
    Problem,
    Schema,
    Session,
)
from prosa.core.team import (
    Board,
    BoardSummary,
    Card,
    Frequency,
    ReportFormat,
    Review,
    Subscription,
    TeamQuestion,
)
from prosa.events import Answer, Chart, ChatResult, Event, Failure

_EVENT_TYPES = {event_type.event: event_type for event_type in get_args(Event)}
# The server sends a comment every 15 s while a turn is silent.
_TIMEOUT = httpx.Timeout(60, connect=5)
# For what runs queries, which the server bounds.
_UNHURRIED = httpx.Timeout(None, connect=5)


class ApiError(Exception):
    """`message` is fit to show to a user. `status` is None when the connection itself failed."""

    def __init__(self, message: str, *, status: int | None = None, reference: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.reference = reference


class Client:
    """Every method raises `ApiError`. `language` is that of the sentences the client words itself."""

    def __init__(self, url: str, token: str, *, language: Language = "pt-BR") -> None:
        self.language = language
        # Quoted, a mistyped token is refused by the server rather than by the header's encoder.
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {quote(token.strip(), errors='replace') or '-'}"},
            timeout=_TIMEOUT,
            # A proxy named in the environment would be handed the token of a server on this machine.
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def ask(self, message: str, *, conversation_id: str | None = None, database: str | None = None) -> Answer:
        with closing(self.stream(message, conversation_id=conversation_id, database=database)) as events:
            *_, last = events
        if isinstance(last, Failure):
            raise ApiError(last.message, status=500, reference=last.reference)
        assert isinstance(last, Answer)
        return last

    def stream(
        self,
        message: str,
        *,
        conversation_id: str | None = None,
        database: str | None = None,
        cancellation: Cancellation | None = None,
    ) -> Generator[Event, None, None]:
        """The events of one turn, ending in an `Answer` or a `Failure`.

        Closing the generator stops the turn. So does `cancellation`, from any thread, and the
        generator then raises `CancelledError`.
        """
        cancellation = cancellation or Cancellation()
        body = {"message": message, "conversation_id": conversation_id, "database": database, "stream": True}
        try:
            with (
                self._open("POST", "/v1/chat", body, when_cut=STREAM_ENDED_EARLY) as response,
                cancellation.calling(lambda: _hang_up(response)),
            ):
                for sent in EventSource(response).iter_sse():
                    if event_type := _EVENT_TYPES.get(sent.event):
                        yield event_type(**sent.json())
                        if event_type in (Answer, Failure):
                            return
            raise ApiError(STREAM_ENDED_EARLY.say(self.language))
        except ApiError:
            cancellation.check()
            raise

    def me(self) -> Me:
        return Me(**self._call("GET", "/v1/me"))

    def open_session(self) -> Session:
        """Trade this client's token or sign-in code for a session, to use as the token of another."""
        return Session(**self._call("POST", "/v1/session"))

    def close_session(self) -> None:
        self._call("DELETE", "/v1/session")

    def databases(self) -> list[str]:
        return list(self._call("GET", "/v1/databases")["databases"])

    def schema(self, database: str | None = None, *, search: str = "", limit: int = 200) -> Schema:
        return Schema(**self._call("GET", "/v1/schema", database=database, search=search, limit=limit))

    def starters(self, database: str | None = None) -> list[str]:
        """Questions to begin with: about one database, or about all of them."""
        return list(self._call("GET", "/v1/starters", database=database)["questions"])

    def memory(self) -> dict[str, str]:
        return dict(self._call("GET", "/v1/memory"))

    def update_memory(self, fields: Mapping[str, str | None]) -> dict[str, str]:
        return dict(self._call("PATCH", "/v1/memory", dict(fields)))

    def erase_memory(self) -> None:
        self._call("DELETE", "/v1/memory")

    def conversations(
        self, *, limit: int = 200, offset: int = 0, search: str = ""
    ) -> list[ConversationSummary]:
        listed = self._call("GET", "/v1/conversations", limit=limit, offset=offset, search=search or None)
        return [ConversationSummary(**summary) for summary in listed]

    def conversation(
        self, conversation_id: str, *, limit: int = 200, before: int | None = None
    ) -> Conversation:
        path = f"/v1/conversations/{_segment(conversation_id)}"
        return Conversation(**self._call("GET", path, limit=limit, before=before))

    def rename_conversation(self, conversation_id: str, title: str) -> ConversationSummary:
        path = f"/v1/conversations/{_segment(conversation_id)}"
        return ConversationSummary(**self._call("PATCH", path, {"title": title}))

    def set_conversation_database(self, conversation_id: str, database: str | None) -> ConversationSummary:
        """For its next questions. None is all of them."""
        path = f"/v1/conversations/{_segment(conversation_id)}"
        return ConversationSummary(**self._call("PATCH", path, {"database": database}))

    def delete_conversation(self, conversation_id: str) -> None:
        self._call("DELETE", f"/v1/conversations/{_segment(conversation_id)}")

    def marks(self) -> list[Mark]:
        return [Mark(**mark) for mark in self._call("GET", "/v1/verified")]

    def preview_mark(self, answer_id: str, question: str | None = None) -> MarkPreview:
        """What `mark` would do with this question. With none, one is proposed."""
        path = f"/v1/verified/{_segment(answer_id)}/preview"
        return MarkPreview(**self._call("POST", path, {"question": question}))

    def mark(self, result_id: str, question: str | None = None) -> Mark:
        """Mark as right this answer, or the one that this result is part of, as answering `question`."""
        return Mark(**self._call("PUT", f"/v1/verified/{_segment(result_id)}", {"question": question}))

    def unmark(self, mark_or_result_id: str) -> None:
        self._call("DELETE", f"/v1/verified/{_segment(mark_or_result_id)}")

    def result(self, result_id: str, *, sort: int | None = None, descending: bool = False) -> ChatResult:
        """`sort` is the position of a column. Where the rows were cut, the database sorts them all."""
        path = f"/v1/results/{_segment(result_id)}"
        return ChatResult(**self._call("GET", path, sort=sort, descending=descending))

    def choose_chart(self, result_id: str, chart: Chart) -> None:
        self._call("PUT", f"/v1/results/{_segment(result_id)}/chart", chart.model_dump())

    def give_feedback(self, answer_id: str, right: bool, comment: str | None = None) -> Feedback:
        path = f"/v1/answers/{_segment(answer_id)}/feedback"
        return Feedback(**self._call("PUT", path, {"right": right, "comment": comment}))

    def take_feedback_back(self, answer_id: str) -> None:
        self._call("DELETE", f"/v1/answers/{_segment(answer_id)}/feedback")

    def reviews(self) -> list[Review]:
        return [Review(**review) for review in self._call("GET", "/v1/reviews")["reviews"]]

    def close_review(self, review_id: str) -> None:
        self._call("DELETE", f"/v1/reviews/{_segment(review_id)}")

    def try_sql(self, sql: str, database: str | None = None) -> ChatResult:
        """For curators. The result is not kept, so it cannot be exported or pinned."""
        return ChatResult(**self._call("POST", "/v1/team/run", {"sql": sql, "database": database}, slow=True))

    def publish(
        self, question: str, sql: str, database: str | None = None, *, review_id: str | None = None
    ) -> TeamQuestion:
        body = {"question": question, "sql": sql, "database": database, "review_id": review_id}
        return TeamQuestion(**self._call("POST", "/v1/team/verified", body, slow=True))

    def team_questions(self) -> list[TeamQuestion]:
        return [TeamQuestion(**published) for published in self._call("GET", "/v1/team/verified")]

    def withdraw(self, team_question_id: str) -> None:
        self._call("DELETE", f"/v1/team/verified/{_segment(team_question_id)}")

    def colleagues(self) -> list[str]:
        return list(self._call("GET", "/v1/users")["users"])

    def boards(self) -> list[BoardSummary]:
        return [BoardSummary(**board) for board in self._call("GET", "/v1/boards")]

    def create_board(self, title: str) -> BoardSummary:
        return BoardSummary(**self._call("POST", "/v1/boards", {"title": title}))

    def share_answer(self, answer_id: str) -> BoardSummary:
        """A new board with that answer, for any user who has its id."""
        return BoardSummary(**self._call("POST", f"/v1/answers/{_segment(answer_id)}/share"))

    def board(self, board_id: str, *, run: bool = True) -> Board:
        return Board(**self._call("GET", _board(board_id), run=run, slow=True))

    def change_board(
        self,
        board_id: str,
        *,
        title: str | None = None,
        shared_with: Sequence[str] | None = None,
        shared_by_link: bool | None = None,
        card_order: Sequence[str] | None = None,
    ) -> BoardSummary:
        """What is None stays as it is."""
        body = {"title": title, "shared_with": shared_with, "shared_by_link": shared_by_link}
        return BoardSummary(**self._call("PATCH", _board(board_id), body | {"card_order": card_order}))

    def delete_board(self, board_id: str) -> None:
        self._call("DELETE", _board(board_id))

    def pin(self, board_id: str, result_id: str, question: str | None = None) -> Card:
        body = {"result_id": result_id, "question": question}
        return Card(**self._call("POST", _board(board_id, "cards"), body))

    def change_card(
        self, board_id: str, card_id: str, *, question: str | None = None, chart: Chart | None = None
    ) -> Card:
        body = {"question": question, "chart": chart and chart.model_dump()}
        return Card(**self._call("PATCH", _board(board_id, "cards", card_id), body))

    def unpin(self, board_id: str, card_id: str) -> None:
        self._call("DELETE", _board(board_id, "cards", card_id))

    def subscribe(self, board_id: str, frequency: Frequency) -> Subscription:
        return Subscription(**self._call("PUT", _board(board_id, "subscription"), {"frequency": frequency}))

    def unsubscribe(self, board_id: str) -> None:
        self._call("DELETE", _board(board_id, "subscription"))

    def export_board(self, board_id: str, format: ReportFormat, file: IO[bytes]) -> None:
        with self.download(f"{_board(board_id, 'export')}?format={format}") as response:
            file.writelines(response.iter_bytes())

    def board_link(self, board_id: str, format: ReportFormat) -> ExportLink:
        return ExportLink(**self._call("POST", _board(board_id, "link"), format=format))

    def export(
        self,
        result_id: str,
        format: ExportFormat,
        file: IO[bytes],
        *,
        sort: int | None = None,
        descending: bool = False,
    ) -> None:
        order = "" if sort is None else f"&sort={sort:d}&descending={descending}"
        with self.download(f"/v1/results/{_segment(result_id)}/export?format={format}{order}") as response:
            file.writelines(response.iter_bytes())

    def download(self, link_url: str) -> AbstractContextManager[httpx.Response]:
        """The open response to an export link, for relaying its bytes."""
        # Nothing is sent until the whole file is ready, which the server bounds.
        return self._open("GET", link_url, timeout=_UNHURRIED)

    def export_link(
        self, result_id: str, format: ExportFormat, *, sort: int | None = None, descending: bool = False
    ) -> ExportLink:
        return ExportLink(
            **self._call(
                "POST",
                f"/v1/results/{_segment(result_id)}/link",
                format=format,
                sort=sort,
                descending=descending,
            )
        )

    def _call(
        self, method: str, path: str, body: object = None, *, slow: bool = False, **params: object
    ) -> Any:
        given = {name: value for name, value in params.items() if value is not None}
        with self._open(
            method, path, body, params=given, timeout=_UNHURRIED if slow else _TIMEOUT
        ) as response:
            return response.json() if response.read() else None

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        body: object = None,
        when_cut: Sentence = SERVER_UNREACHABLE,
        **options: Any,
    ) -> Iterator[httpx.Response]:
        if body is not None:
            options |= {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ApiError(SERVER_UNREACHABLE.say(self.language)) from error
        except (httpx.RequestError, json.JSONDecodeError) as error:
            raise ApiError(when_cut.say(self.language)) from error

    def _refusal(self, response: httpx.Response) -> ApiError:
        try:
            problem = Problem.model_validate_json(response.read())
        except ValueError:
            # A proxy's own error page.
            problem = Problem(message=TURN_FAILED.say(self.language))
        return ApiError(problem.message, status=response.status_code, reference=problem.reference)


def _segment(identifier: str) -> str:
    return quote(identifier, safe="")


def _board(*segments: str) -> str:
    return "/".join(["/v1/boards", *map(_segment, segments)])


def _hang_up(response: httpx.Response) -> None:
    """Unlike closing, this wakes the thread that is reading."""
    with suppress(OSError):
        response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)
