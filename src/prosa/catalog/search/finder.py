"""From a question to the tables that answer it."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Table, TableKey
from prosa.catalog.search.index import Scores, WordIndex
from prosa.catalog.search.matches import Matches, Relevance, merge, scaled
from prosa.catalog.search.meanings import Meanings
from prosa.catalog.search.preparation import Preparation
from prosa.catalog.search.question import Question
from prosa.catalog.search.ranking import Ranker
from prosa.catalog.search.spelling import Spelling
from prosa.text import fold

_NEAR_IN_MEANING = 0.65
_PHRASE = 0.5
_GUESS_FOR_A_KNOWN_WORD = 0.6
_NUMBER = 0.3
_MAX_VALUES = 8


@dataclass(frozen=True)
class Found:
    tables: list[Table]
    relevance: Relevance


class TableFinder:
    """Built from one role's catalog, so it knows no other names. It must not keep its `Knowledge` alive."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._joins = knowledge.joins
        self._values = knowledge.values
        self._index = WordIndex(knowledge.catalog)
        self._spelling = Spelling(self._index.vocabulary)
        self._ranker: Ranker | None = None
        self.preparation = Preparation(self._index.tables)

    def find(self, text: str, count: int, meanings: Meanings | None = None) -> Found:
        if not self._index.tables:
            return Found([], Relevance({}))
        question = Question(text)
        closeness, near = None, dict[str, Matches]()
        typed, phrases = question.as_typed(), question.phrases()
        if meanings and typed:
            untranslated = [word for term, word in typed.items() if not self._spelling.is_translated(term)]
            closeness, near = meanings.compare(question.text, untranslated + phrases)
        matches = {
            term: self._matches(term, near.get(typed.get(term, ""), {}))
            for term in question.terms(self._index.vocabulary)
        }
        matches |= {phrase: scaled(near[phrase], _PHRASE) for phrase in phrases if phrase in near}
        evidence = [*map(self._index.evidence, matches.values()), *self._stored_values(question)]
        best = self._current_ranker().best(evidence, closeness, count)
        return Found([self._index.tables[position] for position in best], Relevance(merge(matches.values())))

    def _matches(self, term: str, near_in_meaning: Matches) -> Matches:
        forms = self._spelling.forms(term)
        if not term.isalpha():
            return scaled(forms, _NUMBER if term.isdigit() else 1)
        guesses = merge([self._spelling.guesses(term), scaled(near_in_meaning, _NEAR_IN_MEANING)])
        return merge([forms, scaled(guesses, _GUESS_FOR_A_KNOWN_WORD if 1 in forms.values() else 1)])

    def _stored_values(self, question: Question) -> list[Scores]:
        """A question may name a table only by what it holds: "vendas em Curitiba"."""
        holders: dict[str, list[TableKey]] = defaultdict(list)
        for stored in self._values.mentioned_in(question.text):
            holders[fold(stored.value)].append(stored.table)
        return [self._index.evidence_of_value(tables) for tables in list(holders.values())[:_MAX_VALUES]]

    def _current_ranker(self) -> Ranker:
        if self._ranker is None or (not self._has_inferred_keys and self._joins.wait(0)):
            self._has_inferred_keys: bool = self._joins.wait(0)
            self._ranker = Ranker(self._index, self._joins)
        return self._ranker


_finders: WeakKeyDictionary[Knowledge, TableFinder] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Knowledge, threading.Lock] = WeakKeyDictionary()


def finder_of(knowledge: Knowledge) -> TableFinder:
    with _locks.setdefault(knowledge, threading.Lock()):
        if knowledge not in _finders:
            _finders[knowledge] = TableFinder(knowledge)
        return _finders[knowledge]
