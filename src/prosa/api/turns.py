"""Running each turn in a thread, with its events queued for the event loop."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from prosa.api.admission import Admission
from prosa.api.metrics import Metrics
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.messages.failures import TURN_FAILED
from prosa.core.resources import ChatRequest
from prosa.core.support_log import record_failure
from prosa.events import ChatResult, Event, Failure, Status, ToolFailed
from prosa.store.turns import Ending

EventQueue = asyncio.Queue[Event | None]
"""The last item is an `Ending`, and no other is."""


class Turns:
    def __init__(self, application: Application, admission: Admission, metrics: Metrics) -> None:
        self._application = application
        self._admission = admission
        self._metrics = metrics
        self._threads = ThreadPoolExecutor(application.settings.prosa_max_concurrent_turns, "prosa-turn")
        self._unsaved: dict[tuple[str, str], ChatResult] = {}
        self._under_way: dict[asyncio.Future[Ending], tuple[str, str, Cancellation]] = {}

    def start(self, asked: ChatRequest, caller: Caller, cancellation: Cancellation) -> EventQueue:
        self._admission.enter(caller.user)
        loop, events = asyncio.get_running_loop(), EventQueue()
        started = time.monotonic()
        shown: list[tuple[str, str]] = []

        def relay(event: Event) -> None:
            if isinstance(event, ChatResult):
                if not shown:
                    self._metrics.seconds_to_rows.observe(time.monotonic() - started)
                shown.append((caller.user, event.id))
                self._unsaved[shown[-1]] = event
            elif isinstance(event, Status):
                self._under_way[work] = (caller.user, event.conversation_id, cancellation)
            elif isinstance(event, ToolFailed):
                self._metrics.tool_errors.labels(event.kind).inc()
            events.put_nowait(event)

        def emit(event: Event) -> None:
            if not isinstance(event, Ending):
                loop.call_soon_threadsafe(relay, event)

        def run() -> Ending:
            try:
                return self._application.chat.ask(
                    asked.message,
                    caller,
                    emit,
                    conversation_id=asked.conversation_id or None,
                    database=asked.database or None,
                    cancellation=cancellation,
                    channel="api",
                )
            except CancelledError:
                return None
            except Exception as error:
                reference = record_failure("a turn failed", error, user=caller.user)
                return Failure(
                    message=TURN_FAILED.say(self._application.settings.prosa_lang), reference=reference
                )

        def finish(work: asyncio.Future[Ending]) -> None:
            self._admission.leave()
            self._under_way.pop(work, None)
            for key in shown:
                self._unsaved.pop(key, None)
            self._metrics.count_turn(work.result())
            events.put_nowait(work.result())

        work = loop.run_in_executor(self._threads, run)
        work.add_done_callback(finish)
        return events

    async def wait_for_stopped(self, user: str, conversation_id: str) -> None:
        """A turn that was just stopped is still being stored, and the next one may lean on it."""
        stopped = [
            work
            for work, (asker, conversation, cancellation) in self._under_way.items()
            if (asker, conversation) == (user, conversation_id) and cancellation.cancelled
        ]
        if stopped:
            await asyncio.wait(stopped)

    def unsaved_result(self, user: str, result_id: str) -> ChatResult | None:
        """Rows are shown, and may be exported, while the words of their turn are still being written."""
        return self._unsaved.get((user, result_id))

    async def finish_all(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
