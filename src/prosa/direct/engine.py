"""From a question to its one reading, or to the reason why it has none."""

import time
from collections.abc import Sequence
from datetime import date

from prosa.catalog.knowledge import Knowledge
from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.direct.interpretation import Interpretation, interpret
from prosa.direct.outcomes import Declined, Reading
from prosa.direct.suggestions import answerable, nearby, typical
from prosa.direct.terms import entity_of
from prosa.language.detection import detect_language
from prosa.language.folding import words
from prosa.language.lexicon import lexicon_of
from prosa.language.terms import Term
from prosa.semantic.schema import Schema

_MAX_CHARACTERS = 400
_MAX_WORDS = 60
_MAX_EARLIER_QUESTIONS = 8
_MAX_UNKNOWN_WORDS_QUOTED = 6
_SUGGESTIONS = 3
_STARTERS = 4
_WAIT_SECONDS = 10
_OTHER: dict[Language, Language] = {"pt-BR": "en", "en": "pt-BR"}


def read_question(
    question: str,
    knowledges: Sequence[Knowledge],
    *,
    today: date,
    language: Language,
    previous: Sequence[str] = (),
) -> Reading | Declined:
    """`previous` holds the earlier questions, oldest first; `language` serves when this one's is unclear."""
    fallback = detect_language(previous[-1], language) if previous else language
    language = detect_language(question, fallback)
    if _is_too_long(question):
        return _declined(says.TOO_LONG.say(language), [], language)
    # With only a part of the values and keys, a second reading could go unseen.
    if not _wait_for(knowledges):
        return Declined(says.STILL_READING.say(language), [], language)
    schemas = [Schema(knowledge) for knowledge in knowledges]
    if _asks_for_a_change(question, language):
        return Declined(says.READ_ONLY.say(language), [], language)
    earlier: dict[Schema, list[Term]] = {}
    for asked in previous[-_MAX_EARLIER_QUESTIONS:]:
        found = _read_everywhere(asked, schemas, detect_language(asked, fallback), today, earlier)
        earlier = {i.schema: i.only.clauses for i in found if i.only and len(_contenders(found)) == 1}
    found = _read_everywhere(question, schemas, language, today, earlier)
    contenders = _contenders(found)
    if len(contenders) == 1 and (only := contenders[0].only):
        schema, language = contenders[0].schema, contenders[0].language
        return Reading(schema.catalog.database, only.sql, only.paraphrase, language, only.query, schema)
    return _explain(question, found, language, today)


def starter_questions(knowledge: Knowledge, language: Language) -> list[str]:
    _wait_for([knowledge])
    schema = Schema(knowledge)
    return answerable(typical(schema, language), schema, language, date.min, _STARTERS)


def _is_too_long(question: str) -> bool:
    return len(question) > _MAX_CHARACTERS or len(words(question)) > _MAX_WORDS


def _wait_for(knowledges: Sequence[Knowledge]) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    jobs = [job for knowledge in knowledges for job in (knowledge.values.wait, knowledge.joins.wait)]
    for start in jobs:
        start(0)
    return all(wait(deadline - time.monotonic()) for wait in jobs)


def _asks_for_a_change(question: str, language: Language) -> bool:
    """Whether it opens with an order such as "apague"."""
    lexicon = lexicon_of(language)
    courtesies = {
        word for phrase, senses in lexicon.keywords.items() if senses[0].tag == "NOISE" for word in phrase
    }
    first = next((word for word in words(question) if word not in courtesies), "")
    return first in lexicon.words["orders_to_change"]


def _read_everywhere(
    question: str, schemas: list[Schema], language: Language, today: date, earlier: dict[Schema, list[Term]]
) -> list[Interpretation]:
    found = []
    for schema in () if _is_too_long(question) else schemas:
        reading = interpret(question, schema, language, today, earlier.get(schema, ()))
        if reading.unknown and detect_language(question, _OTHER[language]) != language:
            other = interpret(question, schema, _OTHER[language], today, earlier.get(schema, ()))
            reading = reading if other.unknown else other
        found.append(reading)
    # A conversation stays with its database for as long as that one understands.
    return _contenders([i for i in found if i.schema in earlier]) or found


def _contenders(found: list[Interpretation]) -> list[Interpretation]:
    return [interpretation for interpretation in found if interpretation.candidates or interpretation.doubts]


def _explain(question: str, found: list[Interpretation], language: Language, today: date) -> Declined:
    contenders = _contenders(found)
    if len(contenders) > 1:
        names = [interpretation.schema.catalog.database for interpretation in contenders]
        suggestions = [
            suggestion
            for name, i in zip(names, contenders, strict=True)
            for suggestion in answerable(
                (says.IN_DATABASE.say(language, question=c.paraphrase, database=name) for c in i.candidates),
                i.schema,
                language,
                today,
                1,
            )
        ]
        return _declined(
            says.SEVERAL_DATABASES.say(language, databases=", ".join(names)), suggestions, language
        )
    closest = min(contenders or found, key=_distance)
    unknown = [f"“{question[part.start : part.end]}”" for part in closest.unknown]
    if unknown:
        reason = says.UNKNOWN_WORDS.say(
            language, words=", ".join(list(dict.fromkeys(unknown))[:_MAX_UNKNOWN_WORDS_QUOTED])
        )
    elif not any(entity_of(option[0]) for part in closest.segments for option in part.options):
        reason = says.GREETING.say(language)
    else:
        reason = (says.AMBIGUOUS if len(closest.candidates) > 1 else says.NOT_UNDERSTOOD).say(language)
    suggestions = answerable(
        nearby(question, closest, today), closest.schema, closest.language, today, _SUGGESTIONS
    )
    return _declined(reason, suggestions, language)


def _distance(found: Interpretation) -> tuple[int, int]:
    """How far a database's own words are from the question's."""
    return len(found.unknown), sum(part.options[0][0].cost for part in found.segments if part.options)


def _declined(reason: str, suggestions: list[str], language: Language) -> Declined:
    offers = "\n".join([says.SUGGESTIONS.say(language), *(f"- {suggestion}" for suggestion in suggestions)])
    paragraphs = [reason, *([offers] if suggestions else []), says.NEEDS_MODEL.say(language)]
    return Declined("\n\n".join(paragraphs), suggestions, language)
