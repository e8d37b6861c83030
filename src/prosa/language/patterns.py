"""Grammar rules: regular expressions over tags, each with a function that joins the terms it matched."""

import re
from collections.abc import Callable
from typing import Generic, TypeVar

from prosa.language.terms import TAGS, Tag, Term, tagged

T = TypeVar("T")
C = TypeVar("C")

_MACROS = {
    "link": "(OF|IN|TO|WITH|BE|THAT|VERB)",
    "column": "(TEXT|AMOUNT|DATE)",
    "number": "(NUMBER|YEAR)",
    "conjunction": "(COMMA? (AND|OR)|COMMA)",
}
_LETTERS = {tag: chr(0x100 + place) for place, tag in enumerate(TAGS)}


class Match(list[Term]):
    def all(self, *tags: Tag) -> list[Term]:
        return tagged(self, *tags)

    def term(self, *tags: Tag) -> Term:
        return self.all(*tags)[0]

    def value(self, kind: type[T], *tags: Tag) -> T:
        return self.term(*tags).means(kind)

    def become(self, tag: Tag, meaning: object, *, like: Term | None = None, bonus: int = 0) -> Term:
        """One term for them all. `like` lends it number and verb, and `bonus` rewards words that agree."""
        return (like or Term(tag))._replace(
            tag=tag,
            meaning=meaning,
            cost=sum(term.cost for term in self) - bonus,
            definite=self[0].definite,
            names=frozenset().union(*(term.names for term in self)),
        )


Join = Callable[[Match, C], Term | list[Term] | None]
"""None leaves the terms as they are."""


class Rules(Generic[C]):
    """They apply in the order written, each all over the question before the next. `C` is their context."""

    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], Join[C]]] = []

    def __call__(self, *patterns: str) -> Callable[[Join[C]], Join[C]]:
        def add(join: Join[C]) -> Join[C]:
            self._rules += [(_compile(pattern), join) for pattern in patterns]
            return join

        return add

    def rewrite(self, *patterns: str, to: str = "") -> None:
        """`to` lists the terms that remain: by their place in the match, or as the tag of a new one."""

        def join(match: Match, context: C) -> list[Term]:
            return [
                match.become(TAGS[part], None) if part.isalpha() else match[int(part)] for part in to.split()
            ]

        self(*patterns)(join)

    def apply(self, terms: list[Term], context: C) -> list[Term]:
        text = _spell(terms)
        for pattern, join in self._rules:
            position = 0
            while found := pattern.search(text, position):
                start, end = found.span()
                joined = join(Match(terms[start:end]), context)
                position = start + 1
                if joined is not None:
                    new = joined if isinstance(joined, list) else [joined]
                    terms = [*terms[:start], *new, *terms[end:]]
                    text = _spell(terms)
                    # What shrank may match again, as the next "or" of a list does.
                    position = start if len(new) < end - start else start + len(new)
        return terms


def _spell(terms: list[Term]) -> str:
    return "".join(_LETTERS[term.tag] for term in terms)


def _compile(pattern: str) -> re.Pattern[str]:
    expanded = re.sub("[a-z]+", lambda macro: _MACROS[macro[0]], pattern)
    lettered = re.sub("[A-Z]+", lambda tag: _LETTERS[tag[0]], expanded)
    return re.compile(lettered.replace(" ", ""))
