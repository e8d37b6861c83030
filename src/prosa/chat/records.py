"""One turn's use of the store. A store that fails costs the user their memory, never their answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from prosa.chat.progress import Progress
from prosa.core.caller import Caller
from prosa.core.errors import ErrorKind
from prosa.core.resources import Mark, Query
from prosa.core.support_log import record_failure
from prosa.core.team import TeamQuestion
from prosa.events import Answer, ChatResult, Failure
from prosa.language.folding import name_meant
from prosa.language.sameness import question_key
from prosa.store import OpenConversation, Store

T = TypeVar("T")


class Records:
    def __init__(self, get_store: Callable[[], Store], caller: Caller, progress: Progress) -> None:
        self._get_store, self._caller, self._progress = get_store, caller, progress
        self._reported = False
        self.conversation = OpenConversation.new()

    def resume(self, conversation_id: str) -> None:
        """A follow-up without its history would be answered wrongly, so here a failure is raised."""
        if not (conversation := self._get_store().conversations.open(self._caller.user, conversation_id)):
            raise LookupError("The user has no such conversation.")
        self.conversation = conversation

    def choose_database(self, named: str | None, served: Sequence[str]) -> str | None:
        """A conversation stays with the database last named in it."""
        if named and (meant := name_meant(named, served)):
            self.conversation = replace(self.conversation, database=meant)
        return named or self.conversation.database

    def last_results(self) -> list[ChatResult]:
        user, conversation = self._caller.user, self.conversation.id
        kept = self._try("a turn was not read", lambda store: store.conversations.get(user, conversation, 1))
        return [result for turn in (kept.turns if kept else ()) for result in turn.results]

    def memory(self) -> dict[str, str]:
        return self._try("memory was not read", lambda store: store.memory.read(self._caller.user)) or {}

    def verified(self) -> tuple[list[Mark], list[TeamQuestion]]:
        def read(store: Store) -> tuple[list[Mark], list[TeamQuestion]]:
            return store.verified.marks(self._caller.user), store.verified.of_team()

        return self._try("verified answers were not read", read) or ([], [])

    def set_aside(self, mark_id: str) -> None:
        self._try(
            "a mark was not set aside", lambda store: store.verified.set_aside(self._caller.user, mark_id)
        )

    def confirmed_reading(self, question: str) -> str | None:
        return self._try(
            "a reading was not read", lambda store: store.readings.of(self._caller.user, question)
        )

    def confirm_if_offered(self, question: str) -> None:
        """Asking what the last answer offered says what its question meant."""
        if not self.conversation.recent or (last := self.conversation.recent[-1]).source != "none":
            return
        offers = {
            question_key(line[2:]): line[2:] for line in last.text.splitlines() if line.startswith("- ")
        }
        if offer := offers.get(question_key(question)):
            user = self._caller.user
            self._try(
                "a reading was not kept", lambda store: store.readings.confirm(user, last.question, offer)
            )

    def save(self, question: str, ending: Answer | Failure | None, topic: str | None, channel: str) -> bool:
        shown, unseen = list(self._progress.results), list(self._progress.unseen)
        tried = [Query(database=line["database"], sql=line["sql"]) for line in unseen[-1:]]
        # A message that only tells something about its user is not a question that went unanswered.
        reviewed = bool(shown) or not self._progress.remembered_fields

        def write(store: Store) -> bool:
            for line in unseen:
                store.audit.record(self._caller, channel=channel, question=question, **line)
            store.save_turn(
                self._caller,
                self.conversation,
                question,
                ending,
                shown=shown,
                topic=topic,
                channel=channel,
                tried=tried,
                reviewed=reviewed,
            )
            return True

        queries = [result.sql for result in shown] + [line["sql"] for line in unseen]
        return bool(self._try("a turn was not stored", write, question=question, queries=queries))

    def _try(self, what: str, work: Callable[[Store], T], **context: object) -> T | None:
        try:
            return work(self._get_store())
        except Exception as error:
            reference = record_failure(what, error, user=self._caller.user, **context)
            if not self._reported:
                self._reported = True
                self._progress.tool_failed(ErrorKind.MEMORY, reference)
            return None
