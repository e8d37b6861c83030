"""Columns that the question names."""

from collections.abc import Iterator

from prosa.crosscheck.case import Case, Doubt
from prosa.crosscheck.wording import cues
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import fold, words
from prosa.language.identifiers import concepts_of
from prosa.language.word_lists import listed
from prosa.postgres.parsing import unwrap


def missing_columns(case: Case) -> Iterator[Doubt]:
    """The question names a column of a table that is read, and nothing in the queries speaks of it."""
    if "" in case.names_used:
        return
    asked = case.asked
    plain = set(concepts_of(listed("stop", "never_names", "never_values", "key_markers")))
    for table in case.tables:
        for column in table.columns.values():
            own = [c for c in case.concepts_in(column.name) if c not in (*case.concepts_in(table.name), "is")]
            lacking = [c for c in own if c not in case.covered and c not in plain and c not in case.spelled]
            if column.name in case.names_used or not lacking or not set(own) <= set(asked.concepts):
                continue
            places = [asked.concepts.index(concept) for concept in own]
            start, end = min(places), max(places) + 1
            if end - start <= len(own) + 1 and start and _stands_alone(case, start, end, plain):
                said = asked.quote(start, end)
                detail = f'Use {table.sql_name}.{column.sql_name}: the question says "{said}".'
                yield Doubt("missing_column", detail, said)


def near_columns(case: Case) -> Iterator[Doubt]:
    """`nome` where the question asks for the "nome da mãe", and there is a `nome_mae`."""
    asked = case.asked
    for target in case.binding.top.targets:
        if not (origin := case.binding.origin(unwrap(target.val))):
            continue
        table, shown = origin[0], set(case.concepts_in(origin[1].name))
        owners = set(case.concepts_in(table.name))
        for column in table.columns.values():
            name = set(case.concepts_in(column.name)) - owners
            if column.name in case.names_used or not shown < name <= set(asked.concepts) or "id" in name:
                continue
            # The noun nearest to the shared word says whose it is.
            place = min(map(asked.concepts.index, shown))
            nearest = min(
                (p for p, concept in enumerate(asked.concepts) if concept in (name - shown) | owners),
                key=lambda p: (p != place - 1 or asked.lexicon.head_first, p < place, abs(p - place)),
            )
            if asked.concepts[nearest] not in owners and not case.others:
                detail = f"The question seems to mean {column.sql_name}, not {origin[1].sql_name}."
                yield Doubt(
                    "missing_column", detail, asked.quote(min(place, nearest), max(place, nearest) + 1)
                )


def missing_flags(case: Case) -> Iterator[Doubt]:
    """ "Clientes ativos", where `ativo` is a yes or a no that no query looks at."""
    for table in case.tables:
        for column in table.columns.values():
            labels = case.knowledge.values.labels(table.key, column.name)
            is_flag = column.kind == "boolean" or (
                len(labels) == 2 and any(fold(x) in cues("yes") for x in labels)
            )
            if not is_flag or not case.names_used.isdisjoint({column.name, ""}):
                continue
            name = {*case.concepts_in(column.name)[-1:], CONCEPTS.of(column.name.removeprefix("is"))}
            # The notes may define the word otherwise.
            name -= case.covered | set(concepts_of(words(" ".join(case.knowledge.catalog.rules))))
            for place, concept in enumerate(case.asked.concepts):
                if concept in name and not case.inquiry.earlier:
                    said = case.asked.quote(place, place + 1)
                    detail = f'The question says "{said}", and the query does not use {column.sql_name}.'
                    yield Doubt("missing_filter", detail, said)


def _stands_alone(case: Case, start: int, end: int, plain: set[str]) -> bool:
    """Not as a part of another name, "population density", nor as a topic, "gasto com combustível"."""
    asked = case.asked
    beside = [asked.concepts[place] for place in (start - 1, end) if 0 <= place < len(asked.words)]
    is_compound = not asked.lexicon.head_first and any(c.isalpha() and c not in plain for c in beside)
    tables = (concepts_of(words(table.name)) for table in case.knowledge.catalog.tables.values())
    owner = asked.concepts[end + 1 : end + 2] if asked.after(end, "OF") else []
    is_compound = is_compound or not (case.covered | plain).issuperset(owner)
    return not (is_compound or asked.before(start, "WITH") or any(asked.concepts[start] in t for t in tables))
