"""Verified answers: the same question runs their SQL again, and a similar one gets them as examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice

from rapidfuzz import fuzz, process

from prosa.chat.databases import Reachable
from prosa.core.errors import ToolError
from prosa.core.messages import Language
from prosa.core.resources import Mark
from prosa.core.team import TeamQuestion
from prosa.language.folding import words
from prosa.language.inflection import root
from prosa.language.sameness import question_key
from prosa.team.outlook import keeps_its_meaning, queries_of
from prosa.team.saved import SavedQuery
from prosa.team.templates import Filled
from prosa.team.tenancy import names_others_rows

_EXAMPLES = 3
_MIN_SIMILARITY = 60
# Only the most similar are read closely, so that thousands of them cost a question little.
_TRIED_AS_TEMPLATES = 20


@dataclass(frozen=True, slots=True)
class Verified:
    saved: tuple[SavedQuery, ...]
    mark_id: str | None = None
    """Set for the user's own."""
    by_curator: bool = False

    @property
    def question(self) -> str:
        return self.saved[0].question

    @property
    def queries(self) -> list[tuple[str, str]]:
        """Each with its database."""
        return [(query.database, query.sql) for query in self.saved]


@dataclass(frozen=True, slots=True)
class Replay:
    answer: Verified
    filled: list[Filled]
    """One for each of its queries."""

    @property
    def changes(self) -> list[str]:
        return list(dict.fromkeys(change for filled in self.filled for change in filled.changes))


class VerifiedAnswers:
    """Those that serve one turn: the user's marks, then the team's questions, then the notes'."""

    def __init__(
        self,
        marks: Sequence[Mark],
        published: Sequence[TeamQuestion],
        reachable: Reachable,
        now: Callable[[], datetime],
        language: Language,
    ) -> None:
        self._knowledge, self._now, self._language = reachable.knowledge, now, language
        known = [Verified(queries_of(mark), mark.id) for mark in marks if mark.confirmed]
        known += [Verified(queries_of(question), by_curator=True) for question in published]
        for name, knowledge in self._knowledge.items():
            known += [
                Verified((SavedQuery(v.question, name, v.sql, None),)) for v in knowledge.catalog.verified
            ]
        self._all = [answer for answer in known if all(q.database in self._knowledge for q in answer.saved)]

    def to_replay(self, question: str) -> Iterator[Replay]:
        """Those of this very question first, then those that it differs from in a value, number or period."""
        key = question_key(question)
        same = [answer for answer in self._all if question_key(answer.question) == key]
        yield from self._replays(same, question)
        if not same:
            alike = self._similar(question, _TRIED_AS_TEMPLATES, min_similarity=0)
            yield from self._replays([answer for answer in self._all if answer in alike], question)

    def examples(self, question: str, may_run: Callable[[SavedQuery], bool]) -> list[Verified]:
        """The most similar first. None may name what is gone, hidden, or closed to this user."""
        similar = self._similar(question, 3 * _EXAMPLES, _MIN_SIMILARITY)
        similar = [answer for answer in similar if answer.mark_id or not self._names_others_rows(answer)]
        return list(islice((answer for answer in similar if all(map(may_run, answer.saved))), _EXAMPLES))

    def forget(self, answer: Verified) -> None:
        self._all.remove(answer)

    def _names_others_rows(self, answer: Verified) -> bool:
        return any(names_others_rows(sql, self._knowledge[database]) for database, sql in answer.queries)

    def _similar(self, question: str, limit: int, min_similarity: int) -> list[Verified]:
        ranked = process.extract(
            question,
            [answer.question for answer in self._all],
            scorer=fuzz.token_set_ratio,
            processor=_roots,
            limit=limit,
            score_cutoff=min_similarity,
        )
        return [self._all[index] for _, _, index in ranked]

    def _replays(self, answers: Sequence[Verified], question: str) -> list[Replay]:
        replays = [replay for answer in answers if (replay := self._fill(answer, question))]
        # Where it is verified for two databases, the question does not say which is meant.
        ambiguous = len({r.answer.saved[0].database for r in replays if not r.answer.mark_id}) > 1
        return [replay for replay in replays if replay.answer.mark_id or not ambiguous]

    def _fill(self, answer: Verified, question: str) -> Replay | None:
        now, filled = self._now(), []
        for query in answer.saved:
            try:
                template = query.template(now, self._language)
            except ToolError:
                return None
            if not keeps_its_meaning(template, by_curator=answer.by_curator):
                return None
            if not (one := template.fill(question, now.date(), self._knowledge[query.database])):
                return None
            filled.append(one)
        return Replay(answer, filled)


@lru_cache(maxsize=8192)
def _roots(question: str) -> str:
    return " ".join(root(word) for word in words(question) if len(word) > 2)
