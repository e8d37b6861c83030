"""Who the caller is, their sessions, and what is remembered about them."""

from fastapi import APIRouter, Request

from prosa.api.gate import SignedIn, bearer
from prosa.api.problems import RefusalError
from prosa.application import Application
from prosa.core.messages.api import NOT_SIGNED_IN
from prosa.core.resources import Me, MemoryFields, Session
from prosa.store.credentials import digest_of


def account_routes(application: Application) -> APIRouter:
    router = APIRouter(tags=["account"])
    settings, store = application.settings, application.store

    @router.get("/v1/me")
    def who_am_i(caller: SignedIn) -> Me:
        user = store.users.get(caller.user)
        return Me(
            user=caller.user,
            role=caller.role,
            language=settings.prosa_lang,
            has_model=settings.llm_model is not None,
            max_question_chars=settings.prosa_max_question_chars,
            curator=store.users.is_curator(caller.user),
            email=user.email if user else None,
            sends_mail=settings.prosa_smtp_url is not None,
        )

    @router.post("/v1/session", status_code=201)
    def open_session(request: Request) -> Session:
        """Trade a token, or a sign-in code, for a token that expires and can be closed."""
        if not (session := store.credentials.open_session(bearer(request))):
            raise RefusalError(401, NOT_SIGNED_IN)
        return session

    @router.delete("/v1/session", status_code=204)
    def close_session(request: Request) -> None:
        """Sign out. A user's own token is not affected."""
        store.credentials.close_session(digest_of(bearer(request)))

    @router.get("/v1/memory", response_model_exclude_none=True)
    def read_memory(caller: SignedIn) -> MemoryFields:
        """The fields that hold something."""
        return MemoryFields(**store.memory.read(caller.user))

    @router.patch("/v1/memory", response_model_exclude_none=True)
    def change_memory(fields: MemoryFields, caller: SignedIn) -> MemoryFields:
        """Save all the given fields, or none."""
        store.memory.write(caller.user, fields.model_dump(exclude_unset=True))
        return read_memory(caller)

    @router.delete("/v1/memory", status_code=204)
    def erase_memory(caller: SignedIn) -> None:
        store.memory.erase(caller.user)

    return router
