"""The way in: every turn ends in one answer or one fixed sentence, and leaves its trace in the store."""

from collections.abc import Callable
from dataclasses import replace

from prosa.agents.assignment import NoAnswerError
from prosa.chat.databases import Databases, Reachable
from prosa.chat.follow_ups import leans_on_conversation, topic_of
from prosa.chat.progress import Progress
from prosa.chat.records import Records
from prosa.chat.services import Services
from prosa.chat.supervision import Emit, Supervisor, in_background
from prosa.chat.turn import Asked, Responder
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind, SetupError, ToolError
from prosa.core.messages import Sentence
from prosa.core.messages.chat import ONE_PART_ONLY, READING
from prosa.core.messages.failures import (
    MEMORY_NOT_SAVED,
    MODEL_FAILED,
    TOOL_ERRORS,
    TURN_FAILED,
    TURN_TOO_LONG,
)
from prosa.core.resources import TOPIC_FIELD
from prosa.core.results import QueryWarning, Result
from prosa.core.settings import Settings
from prosa.core.support_log import record_failure
from prosa.events import Answer, Failure
from prosa.language.folding import normalised
from prosa.llm.choice import choose_model
from prosa.llm.errors import ModelError
from prosa.presentation.chart_wishes import wish_in
from prosa.presentation.charts import choose_chart
from prosa.query.sources import Sources
from prosa.store import Store


class Chat:
    """Safe to share between threads."""

    def __init__(self, settings: Settings, sources: Sources, get_store: Callable[[], Store]) -> None:
        self._settings, self._sources, self._get_store = settings, sources, get_store
        self._databases = Databases(sources)
        self._services = Services(settings, sources, get_store)

    def ask(
        self,
        message: str,
        caller: Caller,
        emit: Emit,
        *,
        conversation_id: str | None = None,
        database: str | None = None,
        cancellation: Cancellation | None = None,
        channel: str = "chat",
        on_setup_error: Callable[[SetupError], None] | None = None,
    ) -> Answer | Failure:
        """Calls `emit` on this thread for each event, the ending included. Raises only `CancelledError`."""
        question = normalised(message)
        progress = Progress(self._settings.prosa_lang, Supervisor(emit))
        records = Records(self._get_store, caller, progress)
        progress.conversation_id = conversation_id or records.conversation.id
        ending: Answer | Failure | None = None
        topic = None
        try:
            asked = Asked(question, caller, database, conversation_id)
            ending = self._run(asked, progress, records, cancellation or Cancellation())
            if ending.results and TOPIC_FIELD not in progress.remembered_fields:
                topic = topic_of(question, [turn.question for turn in records.conversation.recent])
        except CancelledError:
            raise
        except Exception as error:
            ending = self._fail(error, asked, progress, on_setup_error)
        finally:
            saved = records.save(question, ending, topic, channel)
        if saved and topic:
            progress.remembered(TOPIC_FIELD, topic)
        elif not saved and isinstance(ending, Answer):
            if (sentence := MEMORY_NOT_SAVED.say(self._settings.prosa_lang)) not in ending.text:
                progress.say_paragraph(sentence)
            ending.text = progress.text
        emit(ending)
        return ending

    def find_rows(
        self, question: str, database: str | None, caller: Caller, cancellation: Cancellation
    ) -> Result:
        """For `buscar_dados_sql`. Its client wrote no SQL, so a `ToolError` tells it nothing of any."""
        progress = Progress(self._settings.prosa_lang, Supervisor(lambda _: None))
        if database:
            self._sources.get(database)
        try:
            asked = Asked(normalised(question), caller, database, in_chat=False)
            answer = self._run(asked, progress, Records(self._get_store, caller, progress), cancellation)
        except (ToolError, NoAnswerError) as error:
            raise ToolError(error.kind) from error
        except TimeoutError as error:
            raise ToolError(ErrorKind.TIMEOUT) from error
        except (ModelError, SetupError) as error:
            raise ToolError(ErrorKind.UNKNOWN) from error
        if not answer.results:
            raise ToolError(ErrorKind.NO_ANSWER, answer.text)
        result = Result(**{name: getattr(answer.results[-1], name) for name in Result.model_fields})
        if len(answer.results) > 1 or progress.partial:
            result.warnings.append(QueryWarning(kind="partial", message=ONE_PART_ONLY.say(progress.language)))
        return result

    def check_model(self) -> None:
        """With no network. Raises `SetupError`."""
        if self._settings.llm_model:
            choose_model(self._settings)

    def ping_model(self) -> None:
        """One tiny call. Raises `SetupError`."""
        model, _ = self._services.model_and_bridge()
        model.ping()

    def warm_up(self) -> None:
        """Start loading, in the background, what the first question would wait for."""
        if self._settings.llm_model:
            in_background(self._services.model_and_bridge)

    def close(self) -> None:
        self._services.close()

    def _run(self, asked: Asked, progress: Progress, records: Records, cancellation: Cancellation) -> Answer:
        if not 0 < len(asked.question) <= self._settings.prosa_max_question_chars:
            raise ValueError("The question is empty, or longer than PROSA_MAX_QUESTION_CHARS.")
        progress.status(READING)

        def work(abandoned: Cancellation) -> Answer:
            if asked.conversation_id:
                records.resume(asked.conversation_id)
            database = records.choose_database(asked.database, self._sources.names)
            reachable = self._databases.reach(database, asked.caller)
            source = Responder(
                self._services,
                _without_wish(asked, reachable, progress, records),
                reachable,
                progress,
                records,
                abandoned,
            ).answer()
            return Answer(
                conversation_id=records.conversation.id,
                text=progress.text,
                results=progress.results,
                source=source,
                usage=progress.usage,
                suggestions=progress.suggestions,
                partial=progress.partial,
                mark_id=progress.mark_id,
            )

        return progress.supervisor.run(work, cancellation, self._settings.prosa_turn_timeout_seconds)

    def _fail(
        self,
        error: Exception,
        asked: Asked,
        progress: Progress,
        on_setup_error: Callable[[SetupError], None] | None,
    ) -> Failure:
        reference = record_failure("a turn failed", error, user=asked.caller.user, question=asked.question)
        if isinstance(error, ToolError) and error.kind is not ErrorKind.UNKNOWN:
            progress.tool_failed(error.kind, reference)
        cause = error.setup_error if isinstance(error, ModelError) else error
        if on_setup_error and isinstance(cause, SetupError):
            on_setup_error(cause)
        language, why = self._settings.prosa_lang, _cause_of(error)
        return Failure(
            message=TURN_FAILED.say(language), reference=reference, cause=why.say(language) if why else None
        )


def _cause_of(error: Exception) -> Sentence | None:
    if isinstance(error, ToolError | NoAnswerError):
        return None if error.kind is ErrorKind.UNKNOWN else TOOL_ERRORS[error.kind]
    if isinstance(error, ModelError):
        return MODEL_FAILED
    return TURN_TOO_LONG if isinstance(error, TimeoutError) else None


def _without_wish(asked: Asked, reachable: Reachable, progress: Progress, records: Records) -> Asked:
    """A kind of chart is no part of the question. Asked for alone, it is for the last answer."""
    kind, question = wish_in(asked.question, reachable.holds)
    if not kind and records.conversation.recent and leans_on_conversation(question):
        # A follow-up keeps the kind that the user chose, in words or in the page.
        chosen = (
            one.chart.kind for one in records.last_results() if one.chart.kind != choose_chart(one).kind
        )
        progress.wished_chart = next(chosen, None)
    if not (kind and (question or any(turn.queries for turn in records.conversation.recent[-1:]))):
        return asked
    progress.wished_chart = kind
    return replace(asked, question=question)
