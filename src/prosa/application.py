"""Where the parts are put together. The slow ones load when first needed."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from prosa.catalog.model import VerifiedQuestion
from prosa.catalog.notes.files import check_notes, notes_path
from prosa.core.errors import OutageError, SetupError, ToolError
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.core.support_log import keep_secret, open_support_log, record_failure, redact
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from prosa.query.sources import Sources

if TYPE_CHECKING:
    from prosa.chat import Chat
    from prosa.store import Store
    from prosa.tools.server import Identify, ToolServer
    from prosa.tools.tool import Call


class Application:
    def __init__(self, settings: Settings, sources: Sources, cleanup: ExitStack) -> None:
        self.settings = settings
        self.sources = sources
        self._cleanup = cleanup
        self._lock = threading.RLock()
        self._store: Store | None = None
        self._chat: Chat | None = None

    @property
    def store(self) -> "Store":
        with self._lock:
            if self._store is None:
                from prosa.store import open_store

                self._store = self._cleanup.enter_context(closing(open_store(self.settings)))
            return self._store

    @property
    def chat(self) -> "Chat":
        with self._lock:
            if self._chat is None:
                from prosa.chat import Chat

                chat = Chat(self.settings, self.sources, lambda: self.store)
                self._chat = self._cleanup.enter_context(closing(chat))
            return self._chat

    def mcp_server(self, identify: "Identify") -> "ToolServer":
        """For outside clients: every tool, with an audit trail."""
        from prosa.tools.changes import change_tool
        from prosa.tools.data import data_tools
        from prosa.tools.questions import question_tool
        from prosa.tools.server import ToolServer

        tools = [
            question_tool(lambda *question: self.chat.find_rows(*question), self.settings),
            *data_tools(self.sources, self.settings, lambda: self.store, self._examples),
            change_tool(self.sources, self.settings),
        ]
        return ToolServer(tools, identify, self.settings, self._audit, self.settings.prosa_mcp_max_bytes)

    def warm_up(self) -> None:
        """Load what the first call would wait for. A failure comes up again in that call."""
        with suppress(SetupError):
            self.store  # noqa: B018
            if self.settings.llm_model:
                self.chat.warm_up()

    def check_setup(self, *, outlast_outage: bool = False) -> list[str]:
        """Before the first question: raises what would stop them all, and returns warnings fit to print."""
        self.chat.check_model()
        return [redact(str(problem)) for problem in self.check_databases(outlast_outage=outlast_outage)]

    def check_databases(self, *, outlast_outage: bool = False) -> list[SetupError]:
        """Why each unreachable database is so. Raises when none can be reached, unless it may pass."""
        with ThreadPoolExecutor() as threads:
            problems = [problem for problem in threads.map(_connection_problem, self.sources) if problem]
        may_pass = outlast_outage and any(isinstance(problem, OutageError) for problem in problems)
        if len(problems) == len(self.sources.names) and not may_pass:
            raise problems[0]
        return problems

    def _examples(self, question: str, source: Source, call: "Call") -> list[VerifiedQuestion]:
        from prosa.team.examples import verified_like

        return verified_like(question, source, call, lambda: self.store)

    def _audit(self, call: "Call", tool: str, arguments: Mapping[str, Any], outcome: object) -> None:
        if tool not in ("executar_sql", "buscar_dados_sql", "explicar_variacao"):
            return
        if isinstance(outcome, dict):
            [outcome] = outcome["results"]
        question, sql, database = (_text(arguments.get(name)) for name in ("query", "sql", "database_name"))
        line: dict[str, Any] = {
            "question": question,
            "database": database or (self.sources.names[0] if len(self.sources.names) == 1 else None),
            "sql": outcome.sql if isinstance(outcome, Result) else sql,
            "row_count": len(outcome.rows) if isinstance(outcome, Result) else None,
            "outcome": outcome.kind.value if isinstance(outcome, ToolError) else "ok",
        }
        try:
            self.store.audit.record(call.caller, channel="mcp", **line)
        except Exception as error:
            record_failure("an audit line was not stored", error, user=call.caller.user, **line)


def _text(argument: object) -> str | None:
    return argument if isinstance(argument, str) else None


def _connection_problem(source: Source) -> SetupError | None:
    try:
        source.database.check_connection()
    except SetupError as problem:
        return problem
    return None


def _has_notes_for(settings: Settings, databases: Sequence[str]) -> bool:
    folder = settings.prosa_notes
    return folder is not None and any(notes_path(folder, name).exists() for name in databases)


@contextmanager
def open_application(
    settings: Settings, urls: Sequence[str] = (), demo: bool = False
) -> Iterator[Application]:
    keep_secret(settings.secrets())
    open_support_log(settings.private_home())
    with ExitStack() as cleanup:
        if demo:
            from prosa.demo import DATABASES, open_demo

            names = tuple(dict.fromkeys(urls)) or DATABASES
            databases = cleanup.enter_context(open_demo(settings, names))
            urls = databases.urls
            if not _has_notes_for(settings, names):
                settings = settings.model_copy(update={"prosa_notes": databases.notes})
        sources = cleanup.enter_context(closing(Sources(find_targets(settings, urls), settings)))
        check_notes(settings, sources.names)
        yield Application(settings, sources, cleanup)
