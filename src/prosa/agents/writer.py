"""The writer: a few sentences from the rows. It has no tool and never sees a schema or an error."""

import re
from collections.abc import Callable

from prosa.agents import prompts
from prosa.agents.kickoff import Run, kick_off
from prosa.core.cancellation import Cancellation
from prosa.core.support_log import record_failure
from prosa.crosscheck.claims import Grounds
from prosa.events import Usage
from prosa.language.detection import detect_language
from prosa.llm.attempt import Message
from prosa.llm.model import Model, Reply
from prosa.llm.reasoning import sounds_like_reasoning

# Before the space that follows a sentence. "Dr. Silva", "jan. de 2026" and a list's "1. " end none.
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[A-Z].)(?<!\b[DSM]r.)(?<!\b[DS]ra.)(?<!\n\d.)(?<!^\d.)(?= +[^\sa-z])"
    r"|(?<=\S)(?= *\n\s*\S)"
)
_WORDS_TO_TELL = 3


class Writer(Run):
    """Each sentence is shown once it is whole and its figures are checked."""

    def __init__(
        self,
        model: Model,
        request: str,
        grounds: Grounds,
        in_code: str,
        cancellation: Cancellation,
        usage: Usage,
        show: Callable[[str], None],
    ) -> None:
        """`in_code` takes the place of the first sentence that fails. Others that fail are left out."""
        super().__init__(prompts.WRITER, "", request)
        self._model, self._cancellation, self._usage, self._show = model, cancellation, usage, show
        self._grounds, self._in_code = grounds, in_code
        self._read = ""
        """The start of the reply, as far as it has been dealt with."""
        self._shown: list[str] = []

    def work(self) -> str:
        """Raises `ModelError` or `CancelledError`."""
        kick_off(self)
        return "".join(self._shown).strip()

    def ask_model(self, messages: list[Message], tools: list[Message]) -> Reply:
        reply = self._model.complete(messages, (), self._cancellation, self._usage, self._watch)
        if not reply.text.startswith(self._read):
            # A closing tag came after all.
            self._read, self._shown = "", []
        self._pass_on(_SENTENCE_END.split(reply.text[len(self._read) :]))
        return reply

    def _watch(self, text: str) -> bool:
        if text.startswith(self._read):
            *whole, rest = _SENTENCE_END.split(text[len(self._read) :])
            if whole and (self._read or self._is_the_answer(whole, rest)):
                self._pass_on(whole)
        return bool(self._read)

    def _is_the_answer(self, sentences: list[str], rest: str) -> bool:
        """Some models reason with no opening tag. Words that could be such reasoning wait for the end."""
        language = self._grounds.language
        return (
            len(rest.split()) >= _WORDS_TO_TELL
            and not any(map(sounds_like_reasoning, [*sentences, rest]))
            and detect_language(sentences[0], language) == language
            and self._grounds.are_cited_by(sentences[0])
        )

    def _pass_on(self, sentences: list[str]) -> None:
        for sentence in filter(None, sentences):
            self._read += sentence
            if figures := self._grounds.unfounded(sentence):
                record_failure("the writer gave figures that the rows do not", figures=figures)
                sentence, self._in_code = self._in_code and f" {self._in_code}", ""
            if sentence := sentence if self._shown else sentence.lstrip():
                self._shown.append(sentence)
                self._show(sentence)
