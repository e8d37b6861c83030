"""`prosa doctor`'s question to the model: a real one, whose answer is known."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from prosa.application import Application
from prosa.chat.scratch import scratch_chat
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError, ToolError
from prosa.core.results import Row
from prosa.events import Failure
from prosa.llm.choice import choose_model
from prosa.llm.habits import ToolHabit

Finding = tuple[Literal["ok", "warning", "error"], str]


def try_model(application: Application) -> Iterator[Finding]:
    """Raises `SetupError`."""
    settings, model = application.settings, f"The model {application.settings.llm_model}"
    choice = choose_model(settings)
    if not (trial := _trial(application)):
        application.chat.ping_model()
        yield "ok", f"{model} answers. With no table to ask about, it was not asked for a query."
        return
    database, question, expected = trial
    causes: list[SetupError] = []
    with scratch_chat(settings, application.sources) as chat:
        started = time.monotonic()
        ending = chat.ask(question, OWNER, lambda _: None, database=database, on_setup_error=causes.append)
    if causes:
        raise causes[0]
    if isinstance(ending, Failure):
        raise SetupError(f'{model} failed "{question}" See {ending.reference} in support.log, in PROSA_HOME.')
    if any(result.rows == expected for result in ending.results):
        yield "ok", f'{model} answers "{question}" rightly, in {time.monotonic() - started:.0f} s.'
    else:
        gave = "other rows than the right ones" if ending.results else "words and no rows"
        yield "warning", f'{model} answers, but "{question}" got {gave}. Try a stronger model.'
    if ToolHabit(choice, settings.prosa_home).writes_text:
        yield "ok", f"{model} is asked for its SQL as text, with a short prompt (LLM_TOOLS)."


def _trial(application: Application) -> tuple[str, str, list[Row]] | None:
    """The database, the question and its rows. It is about the table that is cheapest to count."""
    for source in application.sources:
        with suppress(SetupError, ToolError):
            tables = source.knowledge(OWNER).catalog.tables.values()
            if table := min(tables, key=lambda t: (t.kind != "table", t.estimated_rows or 0), default=None):
                rows = source.run(f"SELECT count(*) FROM {table.sql_name}", OWNER).rows
                return source.name, f"How many rows does {table.sql_name} have?", rows
    return None
