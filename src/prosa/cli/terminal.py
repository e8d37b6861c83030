"""Showing a turn's events on a terminal: the answer on standard output, all else on standard error."""

import re
import sys
import textwrap
from typing import Self

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from prosa.core.messages import Language, terminal
from prosa.core.resources import TOPIC_FIELD
from prosa.events import Answer, ChatResult, Event, Failure, MemorySaved, Status, Token, ToolFailed
from prosa.presentation.definitions import definitions_line, definitions_text
from prosa.presentation.formats import format_cell, heading
from prosa.semantic.roles import NUMBER_TYPES

_ROWS_SHOWN = 100
# With no screen to fit, nothing is folded.
_PIPE_WIDTH = 100_000
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Stored text must not move the cursor, retitle the window or write to the clipboard."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n"))


class Progress:
    """Status, notices and failures."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._errors = Console(stderr=True, soft_wrap=True)
        self._spinner = self._errors.status(terminal.STARTING.say(language))

    def __enter__(self) -> Self:
        self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._spinner.stop()

    def notify(self, text: str, style: str = "dim") -> None:
        self._errors.print(Text(printable(text), style))

    def show(self, event: Event) -> None:
        match event:
            case Status():
                self._spinner.update(Text(printable(event.message)))
            case ToolFailed():
                self.notify(event.message)
            case MemorySaved() if event.field == TOPIC_FIELD:
                pass  # it only repeats the question
            case MemorySaved():
                self.notify(terminal.REMEMBERED.say(self._language, field=event.field, value=event.value))
            case Failure():
                self._spinner.stop()
                self.notify(terminal.REFERENCE.say(self._language, **event.model_dump()), "red")
            case _:
                self._spinner.stop()


class AnswerPrinter:
    """Each table with its SQL, then the words as they arrive."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
        self._streamed = ""

    def show(self, event: Event) -> None:
        try:
            self._print(event)
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            self._console.on_broken_pipe()

    def _print(self, event: Event) -> None:
        match event:
            case ChatResult():
                self._show_result(event)
            case Token():
                self._streamed += event.text
                print(printable(event.text), end="", flush=True)
            case Answer():
                continues = event.text.startswith(streamed := self._streamed.strip())
                print(printable(event.text.removeprefix(streamed) if continues else f"\n{event.text}"))
            case Failure() if self._streamed:
                print()

    def _show_result(self, result: ChatResult) -> None:
        language, rows = self._language, result.rows[:_ROWS_SHOWN]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for column in result.columns:
            # Folding keeps every digit, where an ellipsis would not.
            table.add_column(
                Text(printable(heading(column))),
                justify="right" if column.type in NUMBER_TYPES else "left",
                overflow="fold",
            )
        for row in rows:
            cells = (
                format_cell(*cell, language, result.sql) for cell in zip(row, result.columns, strict=True)
            )
            table.add_row(*(Text(printable(cell)) for cell in cells))
        # Tables are printed as they come, before it is known whether there will be several.
        if len(rows) > 1 or len(result.columns) > 1:
            self._console.print(Text(printable(result.title), "bold"))
        self._console.print(table)
        if not rows:
            self._console.print(terminal.NO_ROWS.say(language))
        notices = [terminal.WARNING.say(language, message=warning.message) for warning in result.warnings]
        if result.truncated or len(rows) < len(result.rows):
            notices.append(terminal.ROWS_LEFT_OUT.say(language, shown=len(rows)))
        for notice in notices:
            self._console.print(Text(printable(notice), "yellow"))
        self._console.print(Text(f"\n{printable(result.sql)}\n", "dim"), soft_wrap=True)
        if result.definitions:
            used = textwrap.indent(definitions_text(result, language), "  ")
            text = f"{definitions_line(result, language)}\n{used}\n"
            self._console.print(Text(printable(text), "dim"), soft_wrap=True)
