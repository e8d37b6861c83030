"""A question among those before it, any of which may have been a comparison."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.core.messages.comparisons import CANNOT_GO_ON, HOW_MANY, TAKINGS
from prosa.direct.comparing.changes import changes
from prosa.direct.comparing.cues import has, pieces, without
from prosa.direct.comparing.parts import ratios, side_by_side, tops_of_each
from prosa.direct.comparing.readings import Compared, Reader
from prosa.direct.outcomes import Declined, Reading
from prosa.semantic.errors import IndefiniteError, UnrelatedError

_MAX_CHARACTERS = 300
_OFFERS = 3

Read = Callable[..., Reading | Declined]
"""`read_question`, lacking only the question, `previous` and `offering`."""


def read_with_comparisons(
    question: str, previous: Sequence[str], read: Read, today: date, language: Language
) -> Reading | Compared | Declined:
    conversation = _Conversation(read, today, language)
    for asked in previous:
        conversation.remember(asked)
    outcome = conversation.answer(question, offering=True)
    if isinstance(outcome, Declined) and (offers := conversation.offers(question, outcome)):
        listed = "\n".join([says.DID_YOU_MEAN.say(language), *(f"- {offer}" for offer in offers)])
        return Declined(f"{says.UNSURE.say(language)}\n\n{listed}", offers, language)
    return outcome


@dataclass(slots=True)
class _Conversation:
    read: Read
    today: date
    language: Language
    plain: list[str] = field(default_factory=list)
    """The earlier questions, without their comparing words."""
    last: Compared | None = None

    def remember(self, asked: str) -> None:
        outcome = self.answer(asked, offering=False) if self.last or has(asked, "any") else None
        if isinstance(outcome, Compared):
            self.last = outcome
            # One that was read alone must not be read again as going on from the others.
            self.plain = [*(self.plain if outcome.goes_on else ()), *filter(None, [outcome.plain])]
        elif not (self.last and isinstance(outcome, Declined) and outcome.text == self._cannot_go_on):
            # After a question that went unanswered, a follow-up may still mean the comparison.
            self.last = None if isinstance(outcome, Reading) else self.last
            self.plain.append(asked)

    def answer(self, question: str, *, offering: bool) -> Reading | Compared | Declined:
        outcome = self.read(question, previous=self.plain, offering=offering)
        if isinstance(outcome, Declined):
            return self._comparison(question, self._alone) or self._of_the_last(question) or outcome
        if not self.last or ((alone := self._alone(question)) and alone.sql == outcome.sql):
            return outcome
        if compared := self._again(outcome):
            return replace(compared, plain=question, goes_on=True)
        return Declined(self._cannot_go_on, [], self.language)

    def offers(self, question: str, declined: Declined) -> list[str]:
        """The comparison with each guess at its figure, in words that are read back as that."""
        if has(question, "any"):
            found = self._guessed(question)
        elif self.last and has(question, "goes_on"):
            found = [self._again(reading) for reading in map(self._offered, declined.suggestions) if reading]
        else:
            return []
        offers = (
            said[0].upper() + said[1:]
            for compared in filter(None, found)
            if (again := self._comparison(said := compared.reading.paraphrase, self._alone))
            and again.reading.sql == compared.reading.sql
        )
        return list(dict.fromkeys(offers))[:_OFFERS]

    def _guessed(self, question: str) -> list[Compared | None]:
        @cache
        def guesses(text: str) -> list[Reading | None]:
            outcome = self.read(text) if text.strip() else None
            return (
                list(map(self._offered, outcome.suggestions)) if isinstance(outcome, Declined) else [outcome]
            )

        def guess(place: int) -> Callable[[str], Reading | None]:
            return lambda text: (guesses(text)[: place + 1] or [None])[-1]

        reads = [guess(place) for place in range(_OFFERS)]
        # "Qual cliente mais cresceu" and "por que os pedidos caíram" name no figure.
        if "group" in next(pieces(question, "movers"), {}):
            reads.insert(0, lambda text: self._alone(f"{TAKINGS.say(self.language)} {text}"))
        elif has(question, "why", "change"):
            reads.append(
                lambda text: self._alone(HOW_MANY.say(self.language, things=without(text, "leading")))
            )
        return [self._comparison(question, read) for read in reads]

    def _again(self, reading: Reading) -> Compared | None:
        with suppress(IndefiniteError, UnrelatedError):
            return self.last.again(reading) if self.last else None
        return None

    @property
    def _cannot_go_on(self) -> str:
        return CANNOT_GO_ON.say(self.language)

    def _alone(self, question: str) -> Reading | None:
        outcome = self.read(question, offering=False) if question.strip() else None
        return outcome if isinstance(outcome, Reading) else None

    def _offered(self, offer: str) -> Reading | None:
        """In the offer's own words, which may settle more than a paraphrase says."""
        reading = self._alone(offer)
        return replace(reading, paraphrase=offer[0].lower() + offer[1:]) if reading else None

    def _comparison(self, question: str, read: Callable[[str], Reading | None]) -> Compared | None:
        reader = Reader(read, self.today, self.language)
        for kind in (changes, ratios, side_by_side, tops_of_each) if len(question) <= _MAX_CHARACTERS else ():
            with suppress(IndefiniteError, UnrelatedError):
                if compared := next(kind(question.rstrip("?.! "), reader), None):
                    return compared
        return None

    def _of_the_last(self, question: str) -> Compared | None:
        """ "Por quê?" and "e contra o ano anterior?" are about the last figure, if that was no ratio."""
        if not self.plain or len(question) > _MAX_CHARACTERS or (self.last and not self.last.periods):
            return None

        def read(rest: str) -> Reading | None:
            *earlier, last = [*self.plain, rest] if rest else self.plain
            outcome = self.read(last, previous=earlier, offering=False)
            return outcome if isinstance(outcome, Reading) else None

        reader, periods = Reader(read, self.today, self.language), self.last.periods if self.last else None
        with suppress(IndefiniteError, UnrelatedError):
            if compared := next(changes(question.rstrip("?.! "), reader, periods), None):
                return replace(compared, goes_on=True)
        return None
