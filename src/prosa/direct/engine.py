"""From a question to its one reading, or to the reason why it has none."""

from collections.abc import Sequence
from datetime import date

from prosa.catalog.knowledge import Knowledge
from prosa.direct.outcomes import Declined, Reading
from prosa.language import detect_language
from prosa.messages import Language, Sentence
from prosa.text import words

_COUNT = Sentence("número de {table}", "number of {table}")
_DECLINED = Sentence("Não entendi. Configure LLM_MODEL.", "I did not understand. Set LLM_MODEL.")


def read_question(
    question: str,
    knowledges: Sequence[Knowledge],
    *,
    today: date,
    language: Language,
    previous: Sequence[str] = (),
) -> Reading | Declined:
    language = detect_language(question, language)
    for knowledge in knowledges:
        for table in knowledge.catalog.tables.values():
            phrase = _COUNT.say(language, table=table.name)
            if words(question) in (words(phrase), words(f"quantos {table.name}")):
                sql = f"SELECT count(*) FROM {table.sql_name}"
                return Reading(knowledge.catalog.database, sql, phrase, language)
    return Declined(_DECLINED.say(language), [], language)


def starter_questions(knowledge: Knowledge, language: Language) -> list[str]:
    return [_COUNT.say(language, table=table.name) for table in knowledge.catalog.tables.values()][:4]
