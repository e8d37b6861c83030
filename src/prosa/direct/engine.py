"""From a question to its one certain reading, or to the readings that it may have."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Table
from prosa.catalog.references import tables_read
from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.direct.followups import Earlier
from prosa.direct.interpretation import Candidate, Interpretation, interpret
from prosa.direct.offers import likely_readings
from prosa.direct.outcomes import Declined, Reading
from prosa.direct.starters import typical
from prosa.direct.terms import named_tables
from prosa.language.detection import detect_language
from prosa.language.folding import normalised, words
from prosa.language.lexicon import lexicon_of
from prosa.semantic.schema import Schema

_MAX_CHARACTERS = 400
_MAX_WORDS = 60
_MAX_UNKNOWN_WORDS_QUOTED = 6
_OFFERS = 3
_STARTERS = 4
_MAX_WORDINGS_TRIED = 8
_BRIEF_WAIT_SECONDS = 1
_WAIT_SECONDS = 10
_OTHER: dict[Language, Language] = {"pt-BR": "en", "en": "pt-BR"}

Conversation = dict[Schema, Earlier]


def read_question(
    question: str,
    knowledges: Sequence[Knowledge],
    *,
    today: date,
    language: Language,
    previous: Sequence[str] = (),
    confirmed: Callable[[str], str | None] = lambda question: None,
    offering: bool = True,
) -> Reading | Declined:
    """`previous` holds the earlier questions, oldest first; `language` serves when this one's is unclear.

    `confirmed` gives the offer that the user once took for a question. Without `offering`, none is sought.
    """
    question = normalised(question)
    language = detect_language(question, detect_language(previous[-1], language) if previous else language)
    if _is_too_long(question):
        return Declined(f"{says.TOO_LONG.say(language)}\n\n{says.NEEDS_MODEL.say(language)}", [], language)
    if _asks_for_a_change(question, language):
        return Declined(says.READ_ONLY.say(language), [], language)

    def read() -> tuple[_Reader, list[Interpretation]]:
        reader = _Reader([Schema(knowledge) for knowledge in knowledges], today, language, confirmed)
        return reader, reader.read(question, reader.conversation(previous))

    is_all_read = _wait_for(knowledges, _BRIEF_WAIT_SECONDS)
    reader, found = read()
    if not is_all_read:
        # Without the values of the tables around it, a second reading could go unseen.
        for knowledge in knowledges:
            knowledge.prepare(
                t for i in found if i.schema.catalog is knowledge.catalog for t in _tables_of(i)
            )
        reader, found = read()
        lacks_keys = not all(knowledge.joins.wait(0) for knowledge in knowledges)
        if not reader.settle(found) and (lacks_keys or all(i.unknown for i in found)):
            is_all_read = _wait_for(knowledges, _WAIT_SECONDS)
            reader, found = read()
            if not is_all_read and not any(i.candidates for i in found):
                return Declined(says.STILL_READING.say(language), [], language)
    if settled := reader.settle(found):
        where, best = settled
        return Reading(
            where.schema.catalog.database, best.sql, best.paraphrase, where.language, best.query, where.schema
        )
    return reader.explain(found) if offering else Declined(says.NOT_UNDERSTOOD.say(language), [], language)


def starter_questions(knowledge: Knowledge, language: Language) -> list[str]:
    _wait_for([knowledge], _BRIEF_WAIT_SECONDS)
    return _Reader([Schema(knowledge)], date.min, language, lambda question: None).starters()


@dataclass(frozen=True, slots=True)
class _Reader:
    schemas: list[Schema]
    today: date
    language: Language
    confirmed: Callable[[str], str | None]

    def read(self, question: str, conversation: Conversation) -> list[Interpretation]:
        """On the databases that have its very words, else on those with any reading, else on all."""
        language = detect_language(question, self.language)
        may_be_other = detect_language(question, _OTHER[language]) != language
        found = []
        for schema in self.schemas:
            reading = interpret(question, schema, language, self.today, conversation.get(schema))
            if reading.unknown and may_be_other:
                other = interpret(question, schema, _OTHER[language], self.today, conversation.get(schema))
                reading = reading if other.unknown else other
            found.append(reading)
        readable = [i for i in found if i.candidates or i.doubts]
        literal = [i for i in readable if i.certain or not any(part.is_guess for part in i.segments)]
        # A conversation stays with its database for as long as that one understands.
        likely = literal or readable or found
        return [i for i in likely if i.earlier and i in readable] or likely

    def settle(self, found: list[Interpretation]) -> tuple[Interpretation, Candidate] | None:
        """The certain reading, or the one that the user chose before, while it is still on offer."""
        if not (settled := _certain(found)):
            choice = self.confirmed(found[0].question)
            if choice and choice in self._offers(found):
                return _certain(self.read(choice, {}))
        return settled

    def conversation(self, previous: Sequence[str]) -> Conversation:
        """What was last answered."""
        previous = [normalised(asked) for asked in previous if not _is_too_long(asked)]
        conversation: Conversation = {}
        for asked in previous:
            found = self.read(asked, conversation)
            if settled := self.settle(found):
                conversation = {settled[0].schema: settled[1].said}
            elif any(named_tables(option) for i in found for part in i.segments for option in part.options):
                likeliest = {i.schema: i.candidates[0].said for i in found if i.candidates} or conversation
                conversation = {schema: said._replace(is_sure=False) for schema, said in likeliest.items()}
        return conversation

    def explain(self, found: list[Interpretation]) -> Declined:
        closest = min(found, key=_distance)
        language, question = closest.language, closest.question
        unknown = dict.fromkeys(f"“{question[part.start : part.end]}”" for part in closest.unknown)
        is_small_talk = not unknown and all(
            option[0].tag in ("NOISE", "STOP", "COMMA")
            for part in closest.segments
            for option in part.options[:1]
        )
        has_readings = bool(closest.candidates)
        offers = self.starters()[:_OFFERS] if is_small_talk else self._offers(found)
        if unknown:
            reason = says.UNKNOWN_WORDS.say(
                language, words=", ".join(islice(unknown, _MAX_UNKNOWN_WORDS_QUOTED))
            )
        elif has_readings and len(found) > 1:
            names = ", ".join(i.schema.catalog.database for i in found)
            reason = says.SEVERAL_DATABASES.say(language, databases=names)
        else:
            reason = (
                says.GREETING if is_small_talk else says.UNSURE if has_readings else says.NOT_UNDERSTOOD
            ).say(language)
        heading = (says.SUGGESTIONS if is_small_talk else says.DID_YOU_MEAN).say(language)
        paragraphs = [reason, *["\n".join([heading, *(f"- {offer}" for offer in offers)])] * bool(offers)]
        paragraphs += [] if has_readings and offers else [says.NEEDS_MODEL.say(language)]
        return Declined("\n\n".join(paragraphs), offers, language)

    def starters(self) -> list[str]:
        questions = dict.fromkeys(islice(typical(self.schemas[0], self.language), 3 * _STARTERS))
        return list(islice((_sentence(q) for q in questions if _certain(self.read(q, {}))), _STARTERS))

    def _offers(self, found: list[Interpretation]) -> list[str]:
        ranked = [(place, c, i) for i in found for place, c in enumerate(likely_readings(i))]
        ranked.sort(key=lambda entry: (entry[1].cost, entry[0]))
        worded = (next(self._wordings(c, i), None) for _, c, i in ranked[:_MAX_WORDINGS_TRIED])
        return list(dict.fromkeys(islice(filter(None, worded), _OFFERS)))

    def _wordings(self, candidate: Candidate, where: Interpretation) -> Iterator[str]:
        """Those that are read back as this very reading, in any conversation."""
        database = where.schema.catalog.database
        placed = says.IN_DATABASE.say(where.language, question=candidate.paraphrase, database=database)
        for text in (candidate.paraphrase, placed)[: len(self.schemas)]:
            again = None if _is_too_long(text) else _certain(self.read(text, {}))
            is_alike = again and (
                again[1].sql == candidate.sql or again[1].paraphrase == candidate.paraphrase
            )
            if again and is_alike and again[0].schema is where.schema:
                yield _sentence(text)


def _certain(found: list[Interpretation]) -> tuple[Interpretation, Candidate] | None:
    return (found[0], best) if len(found) == 1 and (best := found[0].certain) else None


def _sentence(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def _is_too_long(question: str) -> bool:
    return len(question) > _MAX_CHARACTERS or len(words(question)) > _MAX_WORDS


def _tables_of(found: Interpretation) -> Iterator[Table]:
    yield from (table for part in found.segments for option in part.options for table in named_tables(option))
    for candidate in found.candidates:
        yield from filter(None, tables_read(candidate.sql, found.schema.catalog))


def _wait_for(knowledges: Sequence[Knowledge], seconds: float) -> bool:
    """The seconds count from when each job began, so a slow one delays only its first questions."""
    jobs = [job for knowledge in knowledges for job in (knowledge.values.wait, knowledge.joins.wait)]
    for start in jobs:
        start(0)
    return all(wait(seconds) for wait in jobs)


def _asks_for_a_change(question: str, language: Language) -> bool:
    """Whether it opens with an order such as "apague"."""
    lexicon = lexicon_of(language)
    courtesies = {
        word for phrase, senses in lexicon.keywords.items() if senses[0].tag == "NOISE" for word in phrase
    }
    first = next((word for word in words(question) if word not in courtesies), "")
    return first in lexicon.words["orders_to_change"]


def _distance(found: Interpretation) -> tuple[int, int]:
    """How far a database's own words are from the question's."""
    return len(found.unknown), sum(part.options[0][0].cost for part in found.segments if part.options)
