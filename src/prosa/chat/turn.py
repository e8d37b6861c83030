"""Answering one question: from a verified answer, else with the agents, else with the direct engine."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from prosa.chat.briefing import Briefing
from prosa.chat.databases import Reachable
from prosa.chat.follow_ups import leans_on_conversation, may_point_at_a_row
from prosa.chat.progress import Progress
from prosa.chat.records import Records
from prosa.chat.services import Services
from prosa.chat.verified import Replay, Verified, VerifiedAnswers
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages import Language, chat
from prosa.core.messages.comparisons import CANNOT_SPLIT
from prosa.core.messages.failures import MEMORY_NOT_SAVED
from prosa.core.messages.results import CHART_DOES_NOT_FIT, REDRAWN
from prosa.core.messages.team import ADAPTED, WITHOUT_CONTEXT
from prosa.core.results import QueryWarning, Result
from prosa.core.support_log import record_failure
from prosa.crosscheck import Examiner
from prosa.direct import Declined, read_question
from prosa.direct.comparing import Compared, read_with_comparisons, with_empty_periods
from prosa.events import AnswerSource
from prosa.language.detection import detect_language
from prosa.presentation.changes import is_explanation
from prosa.presentation.chart_wishes import wish_in
from prosa.presentation.explanation import explain
from prosa.presentation.wording import word_results
from prosa.semantic.errors import IndefiniteError
from prosa.team.saved import SavedQuery, found_nothing, may_run
from prosa.tools.tool import Call

_SAYS_NOTHING_OF_THE_SQL = (ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT, ErrorKind.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Asked:
    question: str
    caller: Caller
    database: str | None
    conversation_id: str | None = None
    in_chat: bool = True
    """False for `buscar_dados_sql`, which has no memory and wants no words."""


@dataclass
class Responder:
    services: Services
    asked: Asked
    reachable: Reachable
    progress: Progress
    records: Records
    cancellation: Cancellation

    def __post_init__(self) -> None:
        wishes = (wish_in(turn.question, self.reachable.holds) for turn in self.records.conversation.recent)
        self._earlier_questions = [wish.question for wish in wishes if wish.question]
        self._language = self.services.settings.prosa_lang
        for question in [*self._earlier_questions, self.asked.question]:
            self._language = detect_language(question, self._language)

    def answer(self) -> AnswerSource:
        """The results and the text go to `progress`."""
        self.progress.asked_in = self._language
        if not self.asked.question:
            return self._redraw()
        marks, published = self.records.verified()
        verified = VerifiedAnswers(marks, published, self.reachable, cache(self._now), self._language)
        if not (self._earlier_questions and leans_on_conversation(self.asked.question)):
            for replay in verified.to_replay(self.asked.question):
                if self._replay(replay):
                    return "verified"
                verified.forget(replay.answer)
        if self.services.settings.llm_model:
            self._ask_agents(verified.examples(self.asked.question, self._may_run))
            return "model" if self.progress.results else "none"
        self._read_directly()
        return "direct" if self.progress.results else "none"

    def _replay(self, replay: Replay) -> bool:
        answer, results = replay.answer, []
        for query, filled in zip(answer.saved, replay.filled, strict=True):
            try:
                # What was checked is this SQL: a repair could read another column, as this role.
                result = self._run(query.database, filled.sql, repair=query.saved_at is None)
            except ToolError as error:
                if error.kind in _SAYS_NOTHING_OF_THE_SQL:
                    raise
                record_failure("a verified answer no longer runs", error, question=answer.question)
                if answer.mark_id and not replay.changes:
                    self.records.set_aside(answer.mark_id)
                return False
            if filled.may_contradict and found_nothing(result):
                self.progress.ran_unseen(query.database, filled.sql, len(result.rows), "ok")
                return False
            headings = len({column.name for column in result.columns})
            query.dress(result, filled, self._now(), self._language)
            # Causes were found for one question, and two periods cannot share a heading.
            is_muddled = len({column.name for column in result.columns}) < headings
            if replay.changes and (is_muddled or is_explanation(result)):
                self.progress.ran_unseen(query.database, filled.sql, len(result.rows), "ok")
                return False
            results.append((query.database, result))
        for database, result in results:
            self.progress.show(database, result)
        self.progress.mark_id, opening = answer.mark_id, chat.REPLAYED.say(self._language)
        if replay.changes:
            opening = ADAPTED.say(self._language, changes=", ".join(replay.changes))
        if self._earlier_questions:
            opening += f" {WITHOUT_CONTEXT.say(self._language)}"
        self._word_rows(opening, self._language)
        return True

    def _ask_agents(self, examples: list[Verified]) -> None:
        progress = self.progress
        self.reachable.start_value_indexes()
        model, bridge = self.services.model_and_bridge()
        from prosa.agents.analyst import Analyst
        from prosa.agents.toolbox import Toolbox
        from prosa.agents.writer import Writer

        self.reachable.wait_for_values()
        memory = self.records.memory() if self.asked.in_chat else {}
        history = self.records.conversation.recent
        briefing = Briefing(
            self.services.settings,
            self.services.sharing,
            self.reachable,
            self.asked.question,
            history,
            memory,
            self._now(),
            self.records.last_results() if history and may_point_at_a_row(self.asked.question) else (),
        )
        assignment = briefing.for_analyst(examples, self.asked.in_chat)
        services, caller = self.services, self.asked.caller
        inquiry = briefing.for_examiner(examples, self._language)
        examiner = Examiner(
            inquiry, services.sources, services.settings, caller, self.cancellation, self.reachable.knowledge
        )
        call = Call(caller, self.cancellation, self._language)
        toolbox = Toolbox(bridge, assignment, call, progress, examiner)
        findings = Analyst(model, toolbox, progress.usage).work()
        progress.partial = findings.partial
        if any(map(is_explanation, progress.results)):
            # A model would make a reason out of where the change is.
            progress.say(word_results(progress.results, self._language))
        elif findings.text:
            progress.say(findings.text)
        elif progress.results and self.asked.in_chat and self.services.sharing.shares_rows:
            progress.status(chat.WRITING)
            request, grounds = briefing.for_writer(progress.results, findings.partial, self._language)
            in_code = word_results(progress.results, self._language)
            writer = Writer(model, request, grounds, in_code, self.cancellation, progress.usage, progress.say)
            progress.text = writer.work()
        elif progress.results:
            progress.say(word_results(progress.results, self._language))
        elif not findings.memory_failed:
            progress.say(chat.NOTED.say(self._language))
        if findings.partial:
            progress.say_paragraph(chat.PART_UNANSWERED.say(self._language))
        if findings.memory_failed:
            progress.say_paragraph(MEMORY_NOT_SAVED.say(self.services.settings.prosa_lang))

    def _redraw(self) -> AnswerSource:
        """The user asked only for another kind of chart."""
        last = self.records.conversation.recent[-1]
        kept = {result.sql: result for result in self.records.last_results()}
        for query in last.queries:
            result = self._run(query.database, query.sql)
            # The doubts about how its question was read still hold, and so do its headings.
            if (shown := kept.get(query.sql)) and len(shown.columns) == len(result.columns):
                result.columns, result.warnings = shown.columns, shown.warnings
            self.progress.show(query.database, result)
        fits = any(result.chart.kind == self.progress.wished_chart for result in self.progress.results)
        self.progress.say((REDRAWN if fits else CHART_DOES_NOT_FIT).say(self._language))
        return last.source

    def _read_directly(self) -> None:
        question, today, earlier = self.asked.question, self._now().date(), self._earlier_questions
        read = partial(
            read_question,
            knowledges=list(self.reachable.knowledge.values()),
            today=today,
            language=self._language,
            confirmed=self.records.confirmed_reading,
        )
        outcome = read_with_comparisons(question, earlier, read, today, self._language)
        if isinstance(outcome, Compared):
            self._compare(outcome)
        elif isinstance(outcome, Declined):
            self.progress.suggestions = outcome.suggestions
            if self.reachable.down:
                self.progress.say(chat.SOME_DATABASE_DOWN.say(outcome.language))
            self.progress.say_paragraph(outcome.text)
        else:
            self.progress.show(outcome.database, self._run(outcome.database, with_empty_periods(outcome).sql))
            self.records.confirm_if_offered(self.asked.question)
            self._word_rows(
                chat.UNDERSTOOD.say(outcome.language, paraphrase=outcome.paraphrase), outcome.language
            )

    def _compare(self, compared: Compared) -> None:
        reading, language = compared.reading, compared.reading.language
        if compared.why:
            self.progress.querying()
            session = self.services.sources.get(reading.database).session(
                self.asked.caller, self.cancellation
            )
            try:
                result = explain(compared.why, reading.schema, session, language).result
            except IndefiniteError:
                remark = f"{compared.remark} {CANNOT_SPLIT.say(language)}".strip()
                self._compare(replace(compared, why=None, remark=remark))
                return
        else:
            result = self._run(reading.database, reading.sql)
        if compared.remark:
            result.warnings.append(QueryWarning(kind="comparison", message=compared.remark))
        self.progress.show(reading.database, result)
        self.progress.say_paragraph(chat.UNDERSTOOD.say(language, paraphrase=reading.paraphrase))
        self.progress.say_paragraph(
            " ".join(filter(None, [compared.remark, word_results([result], language)]))
        )

    def _run(self, database: str, sql: str, *, repair: bool = True) -> Result:
        self.progress.querying()
        try:
            return self.services.sources.get(database).run(
                sql, self.asked.caller, self.cancellation, repair=repair
            )
        except ToolError as error:
            self.progress.ran_unseen(database, sql, None, error.kind)
            raise

    def _may_run(self, query: SavedQuery) -> bool:
        return may_run(
            self.services.sources.get(query.database), query.sql, self.asked.caller, self.cancellation
        )

    def _word_rows(self, opening: str, language: Language) -> None:
        self.progress.say(f"{opening}\n\n{word_results(self.progress.results, language)}")

    def _now(self) -> datetime:
        return datetime.now(self.services.sources.get(next(iter(self.reachable.knowledge))).database.zone)
