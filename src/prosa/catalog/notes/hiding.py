"""Taking hidden tables out of a catalog. Whatever is in doubt is hidden."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from rapidfuzz.distance import OSA

from prosa.catalog.model import Catalog, TableKey
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.names import NoteError, plain, spellings
from prosa.core.errors import SetupError


def hide(
    catalog: Catalog, names: Sequence[Text], unreadable: Collection[TableKey], closed: Collection[TableKey]
) -> tuple[Catalog, list[NoteError]]:
    """The catalog without them or those `closed`, and the problems found."""
    if not names and not closed:
        return catalog, []
    relations = by_spelling([*catalog.tables, *catalog.partitions, *unreadable])
    hidden = set(closed)
    problems = []
    for name in names:
        if not (found := _matching(plain(name.text), relations)):
            _refuse_column(name, catalog, relations)
            found = _misspelt(plain(name.text), relations)
            cause = f'There is no table "{name.text}" to hide. Correct the name.'
            if found:
                cause += f" Until then these are hidden: {', '.join(sorted({key[1] for key in found}))}."
            problems.append(NoteError(name.place, cause))
        hidden.update(found)
    # A child holds rows of a hidden parent, and a parent shows the rows of a hidden child.
    hidden |= {key for key, table in catalog.tables.items() if not hidden.isdisjoint(table.ancestors)}
    hidden |= {parent for key, table in catalog.tables.items() if key in hidden for parent in table.ancestors}
    hidden |= {parent for partition, parent in catalog.partitions.items() if partition in hidden}
    hidden |= {partition for partition, parent in catalog.partitions.items() if parent in hidden}
    tables = {
        key: replace(table, foreign_keys=tuple(k for k in table.foreign_keys if k.target not in hidden))
        for key, table in catalog.tables.items()
        if key not in hidden
    }
    partitions = {key: parent for key, parent in catalog.partitions.items() if key not in hidden}
    return replace(catalog, tables=tables, partitions=partitions, hidden=frozenset(hidden)), problems


def by_spelling(keys: Iterable[TableKey]) -> dict[str, list[TableKey]]:
    relations: dict[str, list[TableKey]] = {}
    for key in keys:
        for spelling in spellings(key):
            relations.setdefault(spelling, []).append(key)
    return relations


def may_have_meant(name: str, relations: dict[str, list[TableKey]]) -> list[TableKey]:
    """Unlike a name in `hidden`, this one stands for one table, so a slip in a digit counts too."""
    near = (keys for spelling, keys in relations.items() if OSA.distance(plain(name), spelling) <= 1)
    return _matching(plain(name), relations) or [*_misspelt(plain(name), relations), *chain(*near)]


def _matching(name: str, relations: dict[str, list[TableKey]]) -> list[TableKey]:
    if "*" not in name:
        return relations.get(name, [])
    pattern = re.compile("[^.]*".join(map(re.escape, re.split(r"\*+", name))))
    return [key for spelling, keys in relations.items() if pattern.fullmatch(spelling) for key in keys]


def _misspelt(name: str, relations: dict[str, list[TableKey]]) -> list[TableKey]:
    """What a name that matches nothing may have meant: a schema, two names run together, or a typo."""
    parts = [f"{name}.*", name.rpartition(".")[2], *re.split(r"[\s,;]+", name)]
    typos = 1 if len(name) < 6 else 2
    return [
        *(key for part in parts if part.strip("*") for key in _matching(part, relations)),
        *(key for spelling, keys in relations.items() if _is_near(name, spelling, typos) for key in keys),
    ]


def _is_near(name: str, spelling: str, typos: int) -> bool:
    if name.endswith(".*"):
        spelling = spelling.partition(".")[0] + ".*"
    # `vendas_2024`, once dropped, does not mean `vendas_2025`.
    return OSA.distance(name, spelling, score_cutoff=typos) <= typos and _digits(name) == _digits(spelling)


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def _refuse_column(name: Text, catalog: Catalog, relations: dict[str, list[TableKey]]) -> None:
    table, _, column = plain(name.text).rpartition(".")
    for key in relations.get(table, ()):
        if key in catalog.tables and column in map(plain, catalog.tables[key].columns):
            raise SetupError(
                f'{name.place}: "{name.text}" is a column, and this list takes only tables. '
                "Write `hidden: true` under the column."
            )
