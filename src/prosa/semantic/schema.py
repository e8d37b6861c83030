"""One database's meaning: what its columns are for, and how its tables relate."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import Literal
from weakref import WeakKeyDictionary

from prosa.catalog.forms.dates import is_named_as_date
from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import ForeignKey, Metric, Table
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, fold, words
from prosa.language.identifiers import concepts_of
from prosa.language.inflection import looks_plural
from prosa.semantic import roles
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure, Value
from prosa.semantic.naming import Naming
from prosa.semantic.routes import Route, Routes
from prosa.semantic.stored import as_read

_namings: WeakKeyDictionary[Knowledge, Naming] = WeakKeyDictionary()
_earners: WeakKeyDictionary[Naming, tuple[int, list[Entity]]] = WeakKeyDictionary()
_MAX_TAKINGS = 4
_NUMBERS = ("integer", "number")
_NAME_PARTS = ({"primeiro", "nome"}, {"ultimo", "nome"}, {"sobrenome"})
_WHOLE_NAMES = [set(concepts_of(name.split())) for name in ("nome completo", "razao social", "nome fantasia")]


class Schema:
    """Made for one question. Only what the names and keys say is kept between two."""

    def __init__(self, knowledge: Knowledge) -> None:
        if knowledge not in _namings:
            _namings[knowledge] = Naming(knowledge.catalog)
        self.naming = _namings[knowledge]
        self.catalog = knowledge.catalog
        self.values = knowledge.values
        self.forms = knowledge.forms
        self.routes = Routes(knowledge.catalog, knowledge.joins)
        self._joins = knowledge.joins
        self._amounts: dict[Entity, list[Field]] = {}
        self._takings: list[Measure] | None = None

    def route(self, query: LogicalQuery, entity: Entity, start: Entity | None = None) -> Route:
        """By default from the query's base."""
        return self.routes.find(start or query.base, entity, query.named)

    def fields(self, entity: Entity) -> list[Field]:
        return [Field(entity, column) for column in entity.table.columns.values()]

    def overview(self, entity: Entity) -> list[Field]:
        """What a whole row shows. Of a business table, not the columns that its notes pass over."""
        fields = self.fields(entity)
        noted = [
            field for field in fields if field.column.sql or field.column.comment or field.column.synonyms
        ]
        is_renamed = entity.table.name != entity.table.stored.name
        return noted if is_renamed and len(noted) > 1 and set(self.label(entity)) <= set(noted) else fields

    def stock(self, entity: Entity) -> Field | None:
        """How many there are, in a table of stock."""
        return self.quantity(entity) if "estoque" in self.concepts(entity) else None

    def words(self, field: Field) -> Phrase:
        return self.naming.columns(field.entity.table)[field.column.name].whole

    def concepts(self, named: Field | Entity) -> set[str]:
        if isinstance(named, Entity):
            return set(concepts_of(self.naming.table_words[named.table]))
        return {"idade"} if named.part == "age" else set(concepts_of(self.words(named)))

    def own_concepts(self, field: Field) -> set[str]:
        return set(concepts_of(self.naming.columns(field.entity.table)[field.column.name].own))

    def is_a(self, kind: str, named: Field | Entity) -> bool:
        """`kind` is one of those in concepts.toml."""
        return not CONCEPTS.kinds[kind].isdisjoint(self.concepts(named))

    def key_of(self, field: Field) -> ForeignKey | None:
        keys = (step.key for step in self.routes.parents(field.entity.table))
        return next((key for key in keys if key.columns == (field.column.name,)), None)

    def is_identifier(self, field: Field) -> bool:
        is_primary = field.entity.table.primary_key == (field.column.name,)
        return is_primary or "id" in self.concepts(field) or self.key_of(field) is not None

    def is_amount(self, field: Field) -> bool:
        field = as_read(field, self.forms) if is_named_as_date(field.column.name) else field
        is_number = field.column.kind in _NUMBERS and not self.is_year(field)
        is_key = self.is_identifier(field) or roles.names_a_key(self.words(field))
        return field.part == "age" or (is_number and not is_key)

    def is_additive(self, field: Field) -> bool:
        """Whether adding it up is what people mean by asking for it per group."""
        if field.part or not self.is_amount(field):
            return False
        by_name = roles.adds_up(self.words(field))
        return self.counts_things(field) if by_name is None else by_name

    def counts_things(self, field: Field) -> bool:
        """Like "vagas", "qtd_itens" or "number_of_seats"."""
        own = self.naming.columns(field.entity.table)[field.column.name].own
        is_plural = looks_plural(own[0]) and not self.is_a("ratings", field)
        is_tally = len(own) > 1 and CONCEPTS.of(own[0]) == "numero"
        return is_plural or is_tally or self.is_a("tallies", field)

    def is_year(self, field: Field) -> bool:
        phrase = self.words(field)
        is_named_so = any(word == "ano" or word.endswith("year") for word in phrase) and "por" not in phrase
        return is_named_so and field.column.kind in (*_NUMBERS, "text")

    def dates(self, entity: Entity) -> list[Field]:
        """Years included."""
        fields = (as_read(field, self.forms) for field in self.fields(entity))
        return [f for f in fields if f.column.kind in ("date", "timestamp") or self.is_year(f)]

    def amounts(self, entity: Entity) -> list[Field]:
        if entity not in self._amounts:
            self._amounts[entity] = [field for field in self.fields(entity) if self.is_amount(field)]
        return list(self._amounts[entity])

    def worth(self, entity: Entity) -> list[Field]:
        """The fields that may be what one row is worth in money: one, if its name leaves no doubt."""
        money = [
            f for f in self.amounts(entity) if self.is_a("money", f) and "quantidade" not in self.concepts(f)
        ]
        for plain in ({"valor", "total"}, {"total"}, {"valor"}, {"preco"}, {"preco", "venda"}):
            if found := [field for field in money if self.own_concepts(field) == plain]:
                return found
        # An order is not worth its freight, though a freight is.
        return [
            f for f in money if self.concepts(f).isdisjoint(CONCEPTS.kinds["extras"] - self.concepts(entity))
        ]

    def takings(self) -> list[Measure]:
        """The figures that may be the money taken in, the likeliest first."""
        noted = [m for m in self.catalog.metrics if concepts_of(words(m.name)) == ("faturamento",)]
        noted = noted or [
            m for m in self.catalog.metrics if "faturamento" in concepts_of(map(fold, m.synonyms))
        ]
        if noted:
            return [Measure("metric", Entity(self.catalog.tables[m.table]), metric=m) for m in noted]
        if self._takings is None:
            figures = (figure for entity in self._earners() for figure in self._sums_of_worth(entity)[:1])
            self._takings = list(islice(figures, _MAX_TAKINGS))
        return self._takings

    def _earners(self) -> list[Entity]:
        """The tables that may hold takings, the likeliest first."""
        version, known = self._joins.version, _earners.get(self.naming)
        if not known or known[0] != version:
            ranks = {
                entity: rank
                for entity in map(Entity, self.catalog.tables.values())
                if (rank := self._rank(entity))
            }
            known = _earners[self.naming] = version, sorted(ranks, key=ranks.__getitem__)
        return known[1]

    def _rank(self, entity: Entity) -> tuple[int, ...] | None:
        said = self.concepts(entity)
        is_thing = self.is_a("people", entity) or (self.is_a("goods", entity) and "item" not in said)
        if entity.table.kind != "table" or is_thing or said & CONCEPTS.names["outgoings"]:
            return None
        if not any(
            self.is_a("money", field) for field in self.fields(entity) if field.column.kind in _NUMBERS
        ):
            return None
        has_client = any(
            "cliente" in self.concepts(Entity(s.target)) for s in self.routes.parents(entity.table)
        )
        return (
            *(not said & CONCEPTS.names[kind] for kind in ("sales", "receipts")),
            not has_client,
            len(said),
        )

    def is_money(self, figure: Measure) -> bool:
        if not (metric := figure.metric):
            return figure in self.takings()
        if metric.format:
            return metric.format not in ("integer", "percent")
        is_count = metric.sql.lower().startswith("count")
        return not is_count and any(field.column.name in metric.sql for field in self.worth(figure.entity))

    def tallies(self, takings: Measure, function: Literal["sum", "count"]) -> list[Measure]:
        """The units sold, or the number of sales, behind a sum of money: the notes' own first."""
        entity, quantity = takings.entity, self.quantity(takings.entity)
        noted = [
            Measure("metric", entity, metric=metric)
            for metric in self.catalog.metrics
            if metric.table == entity.table.key and metric.sql.lower().startswith(function)
            if function == "count"
            or metric.format == "integer"
            or (quantity and _adds_only(metric, quantity))
        ]
        if function == "count":
            return noted or [Measure("count", entity)] * (not takings.is_filtered and not takings.times)
        return noted or ([quantity.measured("sum")] if quantity else [])

    def _sums_of_worth(self, entity: Entity) -> list[Measure]:
        worth, quantity = self.worth(entity), self.quantity(entity)
        prices = [field for field in worth if self.concepts(field) & {"preco", "unitario"}]
        totals = [
            field for field in worth if field not in prices and self.concepts(field) & {"valor", "total"}
        ]
        lines = [Measure("sum", entity, quantity, times=price) for price in prices if quantity]
        return [*(field.measured("sum") for field in totals), *lines]

    def quantity(self, entity: Entity) -> Field | None:
        return next((f for f in self.amounts(entity) if self.own_concepts(f) == {"quantidade"}), None)

    def label(self, entity: Entity) -> list[Field]:
        """What people call a row by. Empty if it has no name."""
        texts = [field for field in self.fields(entity) if field.column.kind in ("text", "enum")]
        if len(key := entity.table.primary_key) > 1:
            texts = [field for field in texts if field.column.name not in key]
        parts = [field for field in texts if self.own_concepts(field) in _NAME_PARTS]
        # A person's title is their job.
        titles = [] if parts or self.is_a("people", entity) else [{"titulo"}]
        if entity.table.label in entity.table.columns:
            return [Field(entity, entity.table.columns[entity.table.label])]
        for wanted in ({"nome"}, *_WHOLE_NAMES, *titles, {"nome", "empresa"}, self.concepts(entity)):
            if found := [field for field in texts if self.own_concepts(field) == wanted]:
                return found[:1] + (parts if wanted == {"nome"} and len(parts) == 1 else [])
        unique = [
            f for f in texts if (f.column.name,) in entity.table.unique_keys and not self.is_identifier(f)
        ]
        return parts or unique[:1] or [field for field in texts if self.own_concepts(field) == {"descricao"}]

    def identity(self, entity: Entity) -> list[Field]:
        """The fields that tell its rows apart. Empty if none is known to."""
        table = entity.table
        targets = (step.key.target_columns for step in self.routes.children(table))
        names = table.primary_key or next(targets, ())
        return [Field(entity, table.columns[name]) for name in names]

    def singles_out(self, field: Field) -> bool:
        """Whether people take one value of it for one row."""
        return field in self.label(field.entity) or [field] == self.identity(field.entity)

    def flag(self, field: Field) -> Check | None:
        """The check that a yes-or-no field says yes."""
        yes: Iterable[Value] = ()
        if field.column.kind == "boolean":
            yes = [True]
        elif field.column.kind == "integer":
            is_flag = _is_marked_as_flag(field) or self.concepts(field) in ({"ativo"}, {"exclusao"})
            yes = [Decimal(1)] if is_flag else []
        elif field.column.kind == "text" and "sexo" not in self.concepts(field):
            answers = [
                stored.value
                for word in CONCEPTS.names["yes"] | CONCEPTS.names["no"]
                for stored in self.values.exact(word)
                if (stored.table, stored.column) == (field.entity.table.key, field.column.name)
            ]
            labels = self.values.labels(field.entity.table.key, field.column.name)
            if labels and set(labels) <= set(answers) and (len(labels) > 1 or _is_marked_as_flag(field)):
                yes = sorted(answer for answer in answers if fold(answer) in CONCEPTS.names["yes"])
        return Check(field, "in", tuple(yes)) if yes else None

    def role_words(self, role: ForeignKey) -> Phrase:
        return self.naming.columns(self.holder(role))[role.columns[0]].whole

    def holder(self, role: ForeignKey) -> Table:
        return self.catalog.tables[role.table]


def _adds_only(metric: Metric, field: Field) -> bool:
    return all(len(part.columns) == 1 and field.column.is_stored_as(part.columns[0]) for part in metric.parts)


def _is_marked_as_flag(field: Field) -> bool:
    first, *_, last = (words(field.column.name) or [""]) * 2
    return first in CONCEPTS.names["flag_prefixes"] or last in CONCEPTS.names["flag_suffixes"]
