"""The curators' list: flags on like questions as one entry, the commonest first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from prosa.core.team import Review
from prosa.language.inflection import noun_key
from prosa.language.lexicon import keywords
from prosa.language.sameness import question_key
from prosa.language.terms import Tag
from prosa.semantic.change.table import names_causes
from prosa.store.credentials import digest_of
from prosa.store.flags import Flag, Flags

_MAX_COMMENTS = 50
_ID_CHARS = 24
# "É" folds to "e".
_IDLE: tuple[Tag, ...] = ("THE", "BE", "AND", "NOISE", "LIST", "WHICH")

WholeQuestion = Callable[[str, Sequence[str]], str]
"""From a question and those before it, all that it asks."""


class Reviewing:
    def __init__(self, flags: Flags, databases: Sequence[str], whole_question: WholeQuestion) -> None:
        self._flags, self._whole_question = flags, whole_question
        self._only_database = databases[0] if len(databases) == 1 else None

    def reviews(self) -> list[Review]:
        reviews = [self._review(id, group) for id, group in self._groups().items()]
        return sorted(reviews, key=lambda review: -review.count)

    def close(self, review_id: str) -> bool:
        """The same question comes back if it is flagged again."""
        self._flags.close(group := self._groups().get(review_id, []))
        return bool(group)

    def close_answered(self, question: str, database: str) -> None:
        """Only those that the published question will now answer."""
        key = question_key(question)
        self._flags.close(
            [
                flag
                for flag in self._flags.still_open()
                if flag.database in (database, None) and question_key(flag.question) == key
            ]
        )

    def _groups(self) -> dict[str, list[Flag]]:
        groups = defaultdict(list)
        for flag in self._flags.still_open():
            gist = _gist(self._whole_question(flag.question, flag.earlier))
            subject = repr((gist, flag.database or self._only_database, flag.reason))
            groups[digest_of(subject)[:_ID_CHARS]].append(flag)
        return groups

    def _review(self, id: str, group: list[Flag]) -> Review:
        latest = next((flag for flag in group if flag.queries), group[0])
        queries = [query for query in latest.queries if not names_causes(query.sql)]
        return Review(
            id=id,
            question=latest.question,
            database=latest.database or self._only_database,
            reason=latest.reason,
            count=len(group),
            sql=queries[-1].sql if queries else None,
            comments=[flag.comment for flag in group if flag.comment][:_MAX_COMMENTS],
            queries=queries,
            earlier=latest.earlier,
            last_at=group[0].at,
        )


def _gist(question: str) -> list[str]:
    """Without articles, "please" and plurals. A negation, a number or a name makes another question."""
    idle = frozenset[str]().union(*map(keywords, _IDLE))
    said = question_key(question).split()
    return [noun_key(word) for word in said if word not in idle] or said
