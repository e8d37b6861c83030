"""Whatever is typed, there is a decline or SQL that runs."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prosa.direct import Declined, Reading
from prosa.language.lexicon import lexicon_of
from tests.direct.test_answers import AVIACAO, OFICINA

KEYWORDS = [" ".join(phrase) for language in ("pt-BR", "en") for phrase in lexicon_of(language).keywords]
ODDITIES = [
    "0",
    "-1",
    "1,5",
    "9" * 30,
    "31/12/9999",
    "01/0001",
    "0º",
    "99º",
    "'x'",
    "'\\'",
    "{a}",
    "%",
    ";",
    "\x00",
]


def mutate(question, others, chance):
    words = question.split()
    for _ in range(chance.randint(1, 2)):
        donor = chance.choice(others).split()
        start, place = chance.randrange(len(donor)), chance.randint(0, len(words))
        new = chance.choice(
            [donor[start : start + 3], donor[start:], [chance.choice(KEYWORDS + 20 * ODDITIES)], []]
        )
        words[place : place + chance.randint(0, 2)] = new
    return " ".join(words)


@pytest.mark.parametrize(("database", "questions"), [("oficina", [*OFICINA]), ("aviacao", [*AVIACAO])])
def test_mangled_questions_are_declined_or_give_sql_that_runs(request, database, questions):
    asker, chance, answered = request.getfixturevalue(database), random.Random(5), 0
    for _ in range(500):
        question = mutate(chance.choice(questions), questions, chance)
        reading = asker.read(question, *chance.sample(questions, chance.randint(0, 1)))
        if isinstance(reading, Reading):
            answered += 1
            assert asker.run(reading).sql == reading.sql, question
    assert answered > 50


@settings(max_examples=150)
@given(st.text(max_size=60))
def test_one_unknown_word_is_enough_to_decline_whatever_follows(oficina, text):
    assert isinstance(oficina.read(f"xyzzy {text}"), Declined)
