"""What a column's name says that it is: a key, a period or a measure, and whether a measure adds up.

These judge a result's columns. For a stored column, `Schema` adds what the catalog knows.
"""

import re
from collections.abc import Sequence

from prosa.core.results import ResultColumn
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import words
from prosa.language.identifiers import concepts_of
from prosa.language.word_lists import listed

NUMBER_TYPES = frozenset({"smallint", "integer", "bigint", "numeric", "real", "double precision"})
MOMENT_TYPES = frozenset({"date", "timestamp without time zone", "timestamp with time zone"})
_PERIOD_NAME = re.compile(
    r"(?i)(ano|year|m[eê]s|month|trimestre|quarter|semestre|semana|week|dia|day|hora|hour|d[eé]cada|decade)"
    r"([\W_].*)?|(?!.*(por|per|no|in|last|this)[\W_]).*[\W_](ano|year|m[eê]s|month)|extract|date_part"
)


def names_a_key(name: Sequence[str]) -> bool:
    """`matricula` identifies a pupil, and `valor_matricula` is a fee."""
    if names_a_record_number(name):
        return True
    return not listed("identifying").isdisjoint(name) and (
        name[-1] == "id" or name[0] in listed("identifying") or not _is_additive(name)
    )


def names_a_record_number(name: Sequence[str]) -> bool:
    """A counter of the storage engine's, which no other table refers to."""
    return "".join(name) in listed("record_numbers")


def adds_up(name: Sequence[str]) -> bool | None:
    """None where the name does not tell."""
    if not listed("never_summed").isdisjoint(name):
        return False
    return _is_additive(name) or (None if listed("seldom_summed").isdisjoint(name) else False)


def is_key(column: ResultColumn) -> bool:
    return names_a_key(words(column.name))


def is_period(column: ResultColumn) -> bool:
    """Whether it holds a year, a month or the like."""
    return _PERIOD_NAME.fullmatch(column.name) is not None


def is_money(column: ResultColumn) -> bool:
    return not CONCEPTS.kinds["money"].isdisjoint(concepts_of(words(column.name)))


def is_quantity(column: ResultColumn) -> bool:
    return column.type in NUMBER_TYPES and not is_key(column) and not is_period(column)


def _is_additive(name: Sequence[str]) -> bool:
    return not CONCEPTS.kinds["additive"].isdisjoint(concepts_of(name))
