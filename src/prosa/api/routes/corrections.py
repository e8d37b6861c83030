"""Users' verdicts and marks, the curators' list, and the questions that curators verify for the team."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request

from prosa.api.gate import SignedIn, cancellation_of
from prosa.api.problems import RefusalError, documented
from prosa.application import Application
from prosa.chat.follow_ups import whole_question
from prosa.core.caller import Caller
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages import Sentence
from prosa.core.messages.api import NOT_FOUND, QUESTION_TOO_LONG
from prosa.core.messages.failures import TOOL_ERRORS
from prosa.core.messages.team import CHECK_IT_IS_WHOLE, CURATORS_ONLY
from prosa.core.resources import Feedback, Mark, Marking, MarkPreview
from prosa.core.team import Draft, Publication, Reviews, TeamQuestion
from prosa.events import ChatResult
from prosa.presentation.shown import as_shown
from prosa.store import new_id
from prosa.store.verified import mark_of
from prosa.team.outlook import Outlook
from prosa.team.reviews import Reviewing

_NOT_THE_QUERYS_FAULT = (ErrorKind.UNAVAILABLE, ErrorKind.UNKNOWN)
MaybeMarking = Annotated[Marking | None, Body()]


def verdict_routes(application: Application) -> APIRouter:
    router = APIRouter(tags=["corrections"], responses=documented(404))
    store, language = application.store, application.settings.prosa_lang
    outlook = Outlook(application.sources, language)

    @router.put("/v1/answers/{id}/feedback")
    def give_feedback(id: str, feedback: Feedback, caller: SignedIn) -> Feedback:
        """Curators see the question, the SQL and the comment. A wrong answer loses the caller's mark."""
        if not store.flags.judge(caller.user, id, feedback):
            raise RefusalError(404, NOT_FOUND)
        return feedback

    @router.delete("/v1/answers/{id}/feedback", status_code=204)
    def take_feedback_back(id: str, caller: SignedIn) -> None:
        if not store.flags.take_back(caller.user, id):
            raise RefusalError(404, NOT_FOUND)

    @router.get("/v1/verified")
    def list_marks(caller: SignedIn) -> list[Mark]:
        return [outlook.of_mark(mark) for mark in store.verified.marks(caller.user, with_set_aside=True)]

    @router.post("/v1/verified/{id}/preview")
    def preview_mark(id: str, caller: SignedIn, marking: MaybeMarking = None) -> MarkPreview:
        """What marking with this question would do; with none, one is proposed. Nothing is saved."""
        if not (turn := store.flags.turn(caller.user, id)) or not turn.queries:
            raise RefusalError(404, NOT_FOUND)
        proposed = (
            turn.question if turn.partial or turn.replayed else whole_question(turn.question, turn.earlier)
        )
        question = _question(marking, application) or proposed
        mark = outlook.of_mark(mark_of(turn, question), half_answer=turn.partial)
        caution = (
            [CHECK_IT_IS_WHOLE.say(language)] if turn.earlier and mark.replays and not turn.replayed else []
        )
        message = " ".join([mark.message, *caution])
        return MarkPreview(question=question, replays=mark.replays, message=message, earlier=turn.earlier)

    @router.put("/v1/verified/{id}")
    def mark_as_right(id: str, caller: SignedIn, marking: MaybeMarking = None) -> Mark:
        """`id` is that of the answer or of any of its results. See `replays` and `message`."""
        if not (mark := store.verified.mark(caller.user, id, _question(marking, application))):
            raise RefusalError(404, NOT_FOUND)
        turn = store.flags.turn(caller.user, id)
        return outlook.of_mark(mark, half_answer=bool(turn and turn.partial))

    @router.delete("/v1/verified/{id}", status_code=204)
    def unmark(id: str, caller: SignedIn) -> None:
        """`id` is that of the mark, or of an answer or result that was marked or that replayed it."""
        if not store.verified.unmark(caller.user, id):
            raise RefusalError(404, NOT_FOUND)

    return router


def curator_routes(application: Application) -> APIRouter:
    store, sources, language = application.store, application.sources, application.settings.prosa_lang
    outlook, reviewing = Outlook(sources, language), Reviewing(store.flags, sources.names, whole_question)

    def require_curator(caller: SignedIn) -> None:
        if not store.users.is_curator(caller.user):
            raise RefusalError(403, CURATORS_ONLY)

    router = APIRouter(tags=["curators"], dependencies=[Depends(require_curator)], responses=documented(403))

    def run(draft: Draft, caller: Caller, request: Request) -> ChatResult:
        source, rows, outcome = sources.get(draft.database), None, "cancelled"
        try:
            result = source.run(draft.sql, caller, cancellation_of(request))
            rows, outcome = len(result.rows), "ok"
        except ToolError as error:
            outcome = error.kind
            if error.kind in _NOT_THE_QUERYS_FAULT:
                raise
            # A curator wrote this SQL, and so is told what any of its authors is.
            cause = TOOL_ERRORS[error.kind]
            raise RefusalError(
                422, Sentence(f"{cause.pt} {error.detail}", f"{cause.en} {error.detail}")
            ) from None
        finally:
            store.audit.record(
                caller, channel="review", database=source.name, sql=draft.sql, row_count=rows, outcome=outcome
            )
        return as_shown(result, new_id(), source.name, language)

    @router.get("/v1/reviews")
    def list_reviews() -> Reviews:
        return Reviews(reviews=reviewing.reviews())

    @router.delete("/v1/reviews/{id}", status_code=204, responses=documented(404))
    def close_review(id: str) -> None:
        """It comes back if its question is flagged again."""
        if not reviewing.close(id):
            raise RefusalError(404, NOT_FOUND)

    @router.post("/v1/team/run", responses=documented(503))
    def try_query(draft: Draft, caller: SignedIn, request: Request) -> ChatResult:
        """Guarded, and through the curator's own role. Nothing is kept."""
        return run(draft, caller, request)

    @router.post("/v1/team/verified", status_code=201, responses=documented(503))
    def publish(publication: Publication, caller: SignedIn, request: Request) -> TeamQuestion:
        """It runs once first. It replaces the team's SQL for that question, and closes its reviews."""
        _refuse_too_long(publication.question, application)
        result = run(publication, caller, request)
        published = store.verified.publish(caller.user, publication.question, result.database, result.sql)
        if (published := outlook.of_team_question(published)).replays:
            if publication.review_id:
                reviewing.close(publication.review_id)
            reviewing.close_answered(published.question, published.database)
        return published

    @router.get("/v1/team/verified")
    def list_published() -> list[TeamQuestion]:
        return [outlook.of_team_question(published) for published in store.verified.of_team()]

    @router.delete("/v1/team/verified/{id}", status_code=204, responses=documented(404))
    def withdraw(id: str) -> None:
        if not store.verified.withdraw(id):
            raise RefusalError(404, NOT_FOUND)

    return router


def _question(marking: Marking | None, application: Application) -> str | None:
    if marking and marking.question:
        _refuse_too_long(marking.question, application)
    return marking.question if marking else None


def _refuse_too_long(question: str, application: Application) -> None:
    if len(question) > (limit := application.settings.prosa_max_question_chars):
        raise RefusalError(413, QUESTION_TOO_LONG, limit=limit)
