"""Where each condition applies: to the row itself, to one related row, or to all of them."""

from dataclasses import replace

from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, entities_of, entity_of, meanings
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import (
    Absent,
    Check,
    Condition,
    Either,
    Entity,
    Field,
    LogicalQuery,
    Measure,
    Related,
)
from prosa.semantic.routes import Route, fans_out
from prosa.semantic.schema import Schema

_NOUNS: tuple[Tag, ...] = ("LISTED", "TABLE", "MEASURE", "SHOWN", "GROUP")


def with_conditions(query: LogicalQuery, terms: list[Term], context: Context) -> LogicalQuery:
    return replace(query, conditions=tuple(_Conditions(query, context).read(terms)))


class _Conditions:
    def __init__(self, query: LogicalQuery, context: Context) -> None:
        self._query = query
        self._schema = context.schema
        self._guess = context.guess
        self._found: list[Condition] = []
        self._is_absence_open = False

    def read(self, terms: list[Term]) -> list[Condition]:
        for index, term in enumerate(terms):
            if term.follows("AND", "STOP") or term.tag not in ("TEST", "TABLE", "EVENT"):
                self._is_absence_open = False
            if term.tag == "ABSENT":
                self._open(Absent(self._owner(term.means(Entity), terms[:index]), term.means(Entity)))
            elif term.tag == "TABLE" and not self._only_tells_of_what(term):
                self._add(Related(term.means(Entity)))
            elif term.tag == "TEST":
                self._add_test(term, terms[:index])
        return [*self._without_idle_mentions(), *self._undeleted(terms)]

    def _route(self, entity: Entity, start: Entity | None = None) -> Route:
        return self._schema.route(self._query, entity, start)

    def _only_tells_of_what(self, term: Term) -> bool:
        """ "As categorias de produtos" include those that have none."""
        is_bare = term.after == {"OF"} and not term.definite and not self._is_absence_open
        return is_bare and self._schema.is_a("sorts", self._query.base)

    def _open(self, absent: Absent) -> None:
        self._found.append(absent)
        self._is_absence_open = True

    def _add(self, condition: Check | Either | Related) -> None:
        last = self._found[-1] if self._is_absence_open else None
        if isinstance(last, Absent):
            branch = self._route(last.entity, last.owner)[:1]
            if self._route(condition.entity, last.owner)[:1] == branch:
                self._found[-1] = replace(last, conditions=(*last.conditions, condition))
                return
            self._found.insert(-1, condition)
        else:
            self._found.append(condition)

    def _add_test(self, term: Term, before: list[Term]) -> None:
        test = term.meaning if isinstance(term.meaning, Either) else term.means(Check)
        if before and self._names_one_of(before[-1], term):
            raise MisfitError("'os municípios de São Paulo' are not the one called so")
        shown = [self._route(field.entity) for field in self._query.fields]
        route = self._route(test.entity)
        is_of_many = fans_out(route) and not any(other[: len(route)] == route for other in shown)
        is_spoken_of = test.entity in [
            entity_of(t) for t in tagged(before, "TABLE", "ABSENT", "RANK", "THRESHOLD")
        ]
        if is_of_many and term.follows("BOTH"):
            self._guess("'A and B' may ask for a row of each")
        if is_of_many and term.totalled and not is_spoken_of:
            self._guess("the number may bound one row or a total")
        if isinstance(test, Check) and is_of_many and not is_spoken_of and _is_denial(test):
            if not term.follows("DENIED") or any(entity_of(t) == test.entity for t in tagged(before, "TEST")):
                raise DoubtError("none of its rows, or just one?")
            self._open(Absent(self._owner(test.entity, before), test.entity, (replace(test, negated=False),)))
        else:
            self._add(test)

    def _names_one_of(self, noun: Term, test: Term) -> bool:
        entity = entity_of(noun)
        if entity is None or test.follows("NAMED") or test.names - {entity.table}:
            return False
        is_count = noun.meaning == Measure("count", entity)
        is_owned = noun.tag in ("LISTED", "TABLE") and test.follows("OF", "POSSESSIVE")
        is_name = (
            isinstance(test.meaning, Check) and test.meaning.operator == "in" and not test.meaning.negated
        )
        return (is_count or is_owned) and is_name and test.means(Check).subject in self._schema.label(entity)

    def _owner(self, absent: Entity, before: list[Term]) -> Entity:
        nouns = entities_of(tagged(before, *_NOUNS))
        if len(nouns) > 1:
            nouns = [noun for noun in nouns if len(self._route(absent, noun)) == 1]
        if len(nouns) != 1 or nouns[0] == absent or fans_out(self._route(nouns[0])):
            raise DoubtError("who is without it?")
        return nouns[0]

    def _without_idle_mentions(self) -> list[Condition]:
        """A table that the query reaches anyway, or that every row has, is no condition."""
        query = self._query
        used = [c.entity for c in (*query.fields, *self._found) if not isinstance(c, Related | Absent)]
        used += [key if isinstance(key, Entity) else key.entity for key in query.groups]
        routes = [self._route(entity) for entity in used]

        def is_idle(route: Route) -> bool:
            return not any(step.optional for step in route) or any(r[: len(route)] == route for r in routes)

        kept = (c for c in self._found if not isinstance(c, Related) or not is_idle(self._route(c.entity)))
        return list(dict.fromkeys(kept))

    def _undeleted(self, terms: list[Term]) -> list[Check]:
        """Rows marked as deleted are gone, unless the question speaks of the mark."""
        schema, query = self._schema, self._query
        counted = [key for key in query.groups if query.summary and isinstance(key, Entity)]
        entities = dict.fromkeys([query.base, *meanings(terms, Entity, "LISTED"), *counted])
        marks = [
            f for e in entities for f in schema.fields(e) if schema.own_concepts(f) - {"data"} == {"exclusao"}
        ]
        spoken_of = {getattr(term.meaning, "subject", term.meaning) for term in terms}
        return [check for mark in marks if mark not in spoken_of and (check := _unmarked(mark, schema))]


def _is_denial(check: Check) -> bool:
    return check.negated != (check.operator == "missing")


def _unmarked(mark: Field, schema: Schema) -> Check | None:
    if mark.column.kind in ("date", "timestamp"):
        return Check(mark, "missing")
    flag = schema.flag(mark)
    return replace(flag, negated=True) if flag else None
