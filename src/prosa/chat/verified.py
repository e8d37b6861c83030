"""Verified answers: the same question runs their SQL again, and a similar one gets them as examples."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from prosa.catalog.references import tables_read
from prosa.chat.databases import Reachable
from prosa.chat.follow_ups import leans_on_conversation
from prosa.core.errors import ToolError
from prosa.core.resources import Mark, Query
from prosa.language.folding import fold, words
from prosa.language.inflection import root
from prosa.sql.guard import guard
from prosa.sql.literals import states_its_dates, states_its_filters

# Signs stay: "> 10" is not "< 10", nor "1,5" "1.5", nor ".5" "5".
_TOKEN = re.compile(r"(?:(?<!\w)[.,])?\d+(?:[.,]\d+)*|\w+|!=|[^\w\s?!.,;:¿¡\"'“”‘’«»]")
# Folding takes the stroke of "≠" for an accent.
_STROKE = "\u0338"
_EXAMPLES = 3
_MIN_SIMILARITY = 60


@dataclass(frozen=True, slots=True)
class Verified:
    question: str
    queries: tuple[tuple[str, str], ...]
    """Each with its database."""
    mark_id: str | None = None
    """None for one from the notes."""
    came_later: bool = False
    """Whether other questions came before it in its conversation."""


class VerifiedAnswers:
    """Those that serve one turn: the user's marks, latest first, and then the notes'."""

    def __init__(self, marks: Sequence[Mark], reachable: Reachable) -> None:
        self._knowledge = reachable.knowledge
        self._all = [
            Verified(mark.question, _pairs(mark.queries), mark.id, mark.follow_up)
            for mark in marks
            if all(query.database in self._knowledge for query in mark.queries)
        ]
        for name, knowledge in self._knowledge.items():
            self._all += [
                Verified(noted.question, ((name, noted.sql),)) for noted in knowledge.catalog.verified
            ]

    def to_replay(self, question: str) -> list[Verified]:
        tokens = _tokens(question)
        same = [
            answer for answer in self._all if _tokens(answer.question) == tokens and self._replays(answer)
        ]
        noted = [answer for answer in same if not answer.mark_id]
        # Where the notes of two databases answer it, the question does not say which is meant.
        ambiguous = len({answer.queries[0][0] for answer in noted}) > 1
        return [answer for answer in same if answer.mark_id or not ambiguous]

    def examples(self, question: str) -> list[Verified]:
        """The most similar first."""
        ranked = process.extract(
            question,
            [answer.question for answer in self._all],
            scorer=fuzz.token_set_ratio,
            processor=lambda text: " ".join(root(word) for word in words(text) if len(word) > 2),
            limit=3 * _EXAMPLES,
            score_cutoff=_MIN_SIMILARITY,
        )
        similar = (self._all[index] for _, _, index in ranked)
        usable = [answer for answer in similar if self._may_run(answer) and self._stands_alone(answer)]
        return usable[:_EXAMPLES]

    def forget(self, answer: Verified) -> None:
        self._all.remove(answer)

    def _replays(self, answer: Verified) -> bool:
        try:
            dated = all(states_its_dates(answer.question, sql) for _, sql in answer.queries)
        except ToolError:
            return False
        return dated and self._stands_alone(answer)

    def _may_run(self, answer: Verified) -> bool:
        """An example must not name a table that is gone, hidden, or closed to this user."""
        try:
            for database, sql in answer.queries:
                guard(sql, self._knowledge[database].catalog)
        except ToolError:
            return False
        return True

    def _stands_alone(self, answer: Verified) -> bool:
        """In mid-conversation, a question must name its own subject and every filter."""
        if not answer.came_later:
            return True
        said = {root(word) for word in words(answer.question)}
        for database, sql in answer.queries:
            tables = filter(None, tables_read(sql, self._knowledge[database].catalog))
            names = words(" ".join(name for table in tables for name in (table.name, *table.synonyms)))
            if said.isdisjoint(map(root, names)):
                return False
            if not states_its_filters(answer.question, sql):
                return False
        return not leans_on_conversation(answer.question)


def _pairs(queries: Sequence[Query]) -> tuple[tuple[str, str], ...]:
    return tuple((query.database, query.sql) for query in queries)


def _tokens(question: str) -> list[str]:
    return _TOKEN.findall(fold(unicodedata.normalize("NFD", question).replace(_STROKE, "/")))
