"""Answering one question: from a verified answer, else with the agents, else with the direct engine."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from prosa.chat.briefing import Briefing
from prosa.chat.databases import Reachable
from prosa.chat.follow_ups import leans_on_conversation
from prosa.chat.progress import Progress
from prosa.chat.records import Records
from prosa.chat.verified import Verified, VerifiedAnswers
from prosa.chat.wording import word_results
from prosa.direct import Declined, read_question
from prosa.errors import ErrorKind, ToolError
from prosa.events import AnswerSource
from prosa.language import detect_language
from prosa.messages import Language, chat
from prosa.messages.failures import MEMORY_NOT_SAVED
from prosa.query.sources import Sources
from prosa.results import Result
from prosa.settings import Settings
from prosa.support_log import record_failure
from prosa.tools.tool import Call

if TYPE_CHECKING:
    from prosa.agents.team import Team

_SAYS_NOTHING_OF_THE_SQL = (ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT, ErrorKind.UNKNOWN)


@dataclass
class Turn:
    settings: Settings
    sources: Sources
    get_team: Callable[[], "Team"]
    reachable: Reachable
    question: str
    call: Call
    progress: Progress
    records: Records
    in_chat: bool
    """False for `buscar_dados_sql`, which has no memory and wants no words."""
    suggestions: list[str] = field(default_factory=list)

    def answer(self) -> AnswerSource:
        """The results and the text go to `progress`."""
        verified = VerifiedAnswers(self.records.marks(), self.reachable)
        if not (self._earlier_questions and leans_on_conversation(self.question)):
            for known in verified.to_replay(self.question):
                if self._replay(known):
                    return "verified"
                verified.forget(known)
        if self.settings.llm_model:
            self._ask_agents(verified.examples(self.question))
            return "model" if self.progress.results else "none"
        self._read_directly()
        return "direct" if self.progress.results else "none"

    @property
    def _earlier_questions(self) -> list[str]:
        return [turn.question for turn in self.records.conversation.recent]

    @property
    def _language(self) -> Language:
        language = self.settings.prosa_lang
        for question in [*self._earlier_questions, self.question]:
            language = detect_language(question, language)
        return language

    def _replay(self, known: Verified) -> bool:
        try:
            results = [(database, self._run(database, sql)) for database, sql in known.queries]
        except ToolError as error:
            if error.kind in _SAYS_NOTHING_OF_THE_SQL:
                raise
            record_failure("a verified answer no longer runs", error, question=known.question)
            if known.mark_id:
                self.records.set_aside(known.mark_id)
            return False
        for database, result in results:
            self.progress.show(database, result)
        self._word_rows(chat.REPLAYED.say(self._language), self._language)
        return True

    def _ask_agents(self, examples: list[Verified]) -> None:
        progress = self.progress
        self.reachable.start_value_indexes()
        team = self.get_team()
        self.reachable.wait_for_values()
        memory = self.records.memory() if self.in_chat else {}
        history = self.records.conversation.recent
        briefing = Briefing(self.settings, self.reachable, self.question, history, memory, self._now())
        assignment = briefing.for_analyst(examples, self.in_chat)
        findings = team.analyse(assignment, self.call, progress, progress.usage)
        progress.partial = findings.partial
        if findings.text:
            progress.say(findings.text)
        elif progress.results and self.in_chat and self.settings.prosa_share_rows:
            progress.status(chat.WRITING)
            request = briefing.for_writer(progress.results, findings.partial)
            # What was streamed may have turned out to be reasoning.
            progress.text = team.write(request, self.call.cancellation, progress.usage, progress.say)
        elif progress.results:
            progress.say(word_results(progress.results, self._language))
        elif not findings.memory_failed:
            progress.say(chat.NOTED.say(self._language))
        if findings.partial:
            progress.say_paragraph(chat.PART_UNANSWERED.say(self._language))
        if findings.memory_failed:
            progress.say_paragraph(MEMORY_NOT_SAVED.say(self.settings.prosa_lang))

    def _read_directly(self) -> None:
        outcome = read_question(
            self.question,
            list(self.reachable.knowledge.values()),
            today=self._now().date(),
            language=self._language,
            previous=self._earlier_questions,
        )
        if isinstance(outcome, Declined):
            self.suggestions = outcome.suggestions
            if self.reachable.down:
                self.progress.say(chat.SOME_DATABASE_DOWN.say(outcome.language))
            self.progress.say_paragraph(outcome.text)
        else:
            self.progress.show(outcome.database, self._run(outcome.database, outcome.sql))
            self._word_rows(
                chat.UNDERSTOOD.say(outcome.language, paraphrase=outcome.paraphrase), outcome.language
            )

    def _run(self, database: str, sql: str) -> Result:
        self.progress.querying()
        try:
            return self.sources.get(database).run(sql, self.call.caller, self.call.cancellation)
        except ToolError as error:
            self.progress.ran_unseen(database, sql, None, error.kind)
            raise

    def _word_rows(self, opening: str, language: Language) -> None:
        self.progress.say(f"{opening}\n\n{word_results(self.progress.results, language)}")

    def _now(self) -> datetime:
        return datetime.now(self.sources.get(next(iter(self.reachable.knowledge))).database.zone)
