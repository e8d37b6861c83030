"""Running each turn in a thread, with its events queued for the event loop."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from prosa.api.admission import Admission
from prosa.api.metrics import Metrics
from prosa.api.parcels import Parcel
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.messages.api import NOT_SIGNED_IN
from prosa.core.messages.failures import TURN_FAILED
from prosa.core.resources import ChatRequest
from prosa.core.support_log import record_failure
from prosa.events import ChatResult, Event, Failure, Status, ToolFailed
from prosa.store.credentials import digest_of
from prosa.store.turns import Ending

EventQueue = asyncio.Queue[Parcel | None]
"""The last item, and no other, is an answer, a failure, or None for a turn that was cancelled."""


class Turns:
    def __init__(self, application: Application, admission: Admission, metrics: Metrics) -> None:
        self._application = application
        self._admission = admission
        self._metrics = metrics
        self._threads = ThreadPoolExecutor(application.settings.prosa_max_concurrent_turns, "prosa-turn")
        self._unsaved: dict[tuple[str, str], ChatResult] = {}
        self._under_way: dict[
            asyncio.Future[tuple[Ending, Parcel | None]], tuple[str, str, Cancellation]
        ] = {}

    def start(self, asked: ChatRequest, caller: Caller, token: str, cancellation: Cancellation) -> EventQueue:
        self._admission.enter(caller.user)
        loop, events = asyncio.get_running_loop(), EventQueue()
        started = time.monotonic()
        shown: list[tuple[str, str]] = []

        store, settings = self._application.store, self._application.settings

        def is_signed_in() -> bool:
            return store.credentials.holder(digest_of(token)) is not None

        def relay(event: Event, parcel: Parcel) -> None:
            if isinstance(event, ChatResult):
                if not shown:
                    self._metrics.seconds_to_rows.observe(time.monotonic() - started)
                shown.append((caller.user, event.id))
                self._unsaved[shown[-1]] = event
            elif isinstance(event, Status):
                self._under_way[work] = (caller.user, event.conversation_id, cancellation)
            elif isinstance(event, ToolFailed):
                self._metrics.tool_errors.labels(event.kind).inc()
            events.put_nowait(parcel)

        def emit(event: Event) -> None:
            if isinstance(event, ChatResult) and not is_signed_in():
                raise CancelledError
            if not isinstance(event, Ending):
                loop.call_soon_threadsafe(relay, event, Parcel(event, settings.prosa_home))

        def answer() -> Ending:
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

        def run() -> tuple[Ending, Parcel | None]:
            try:
                ending = answer()
                if not is_signed_in():
                    store.users.erase_if_removed(caller.user)
                    ending = Failure(message=NOT_SIGNED_IN.say(settings.prosa_lang), reference="")
                return ending, Parcel(ending, settings.prosa_home) if ending else None
            except Exception as error:
                reference = record_failure("a turn failed", error, user=caller.user)
                ending = Failure(message=TURN_FAILED.say(settings.prosa_lang), reference=reference)
                return ending, Parcel(ending, settings.prosa_home)

        def finish(work: asyncio.Future[tuple[Ending, Parcel | None]]) -> None:
            ending, parcel = work.result()
            self._admission.leave()
            self._under_way.pop(work, None)
            for key in shown:
                self._unsaved.pop(key, None)
            self._metrics.count_turn(ending)
            events.put_nowait(parcel)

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
