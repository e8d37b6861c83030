"""Ways in which a word could be about another thing than was meant."""

from prosa.direct.terms import entities_of, entity_of, meanings
from prosa.direct.vetoes.draft import Draft, doubt, veto
from prosa.language.concepts import CONCEPTS
from prosa.language.terms import tagged
from prosa.semantic.logic import Absent, Check, Entity, Field
from prosa.semantic.routes import fans_out

_MAX_UNNAMED_STEPS = 3


@veto
def a_personal_column_is_borrowed(draft: Draft) -> bool:
    """A pupil's phone is not their guardian's."""
    schema, terms = draft.schema, draft.terms
    fields: list[Field] = [
        *meanings(terms, Field, "SHOWN"),
        *(m.field for m in draft.query.measures if m.field),
    ]
    tested = {entity.table for entity in entities_of(tagged(terms, "TEST"))}
    owners = draft.query.named or tested
    return any(
        owners
        and field.entity.table not in owners
        and schema.own_concepts(field) - {"data", "descricao"} <= CONCEPTS.kinds["personal"]
        for field in fields
        if schema.is_a("personal", field)
    )


@doubt
def a_second_thing_is_asked_for(draft: Draft) -> bool:
    """As in "quantos clientes e produtos"."""
    joined = [term for term in tagged(draft.terms, "TABLE") if term.follows("AND", "COMMA")]
    joined = [term for term in joined if not term.follows("WITH", "THAT", "IN", "OF")]
    others = tagged(draft.terms[1:], "TEST", "RANK", "TABLE", "ABSENT")
    asks_again = any(term.follows("WHICH", "WHO") and term.follows("AND") for term in others)
    has_effect = {part.entity for part in (*draft.query.fields, *draft.query.conditions)}
    return asks_again or any(draft.query.measures or term.meaning not in has_effect for term in joined)


@doubt
def a_named_table_has_no_effect(draft: Draft) -> bool:
    """Whatever the question says of it was taken for another table's."""
    query = draft.query
    absent = [c for c in query.conditions if isinstance(c, Absent)]
    reached = {query.base.table, *(step.target for route in draft.routes for step in route)}
    reached |= {m.field.entity.table for m in query.measures if m.field} | {
        s.key.entity.table for s in query.order
    }
    nouns = [
        t for t in tagged(draft.terms, "TABLE") if not t.verb and (draft.checks or t.follows("AND", "COMMA"))
    ]
    return not absent and any(noun.means(Entity).table not in reached for noun in nouns)


@doubt
def the_ranking_is_of_another_noun(draft: Draft) -> bool:
    """In "os pedidos do cliente com mais compras", clients are ranked and orders are listed."""
    ranks = tagged(draft.terms, "RANK", "THRESHOLD")
    if not ranks:
        return False
    before = draft.terms[: draft.terms.index(ranks[0])]
    subjects = {entity_of(term) for term in tagged(before, "LISTED", "SHOWN", "MEASURE", "GROUP")}
    nouns = [term for term in tagged(before, "TABLE") if not term.verb and term.meaning not in subjects]
    functions = {measure.function for measure in draft.query.measures}
    if draft.query.limit == 1 and functions in ({"min"}, {"max"}):  # "The brand of the cheapest product".
        nouns = [noun for noun in nouns if noun.plural or entity_of(noun) != entity_of(ranks[0])]
    return bool(subjects) and any(
        noun.follows("OF") or entity_of(noun) != entity_of(ranks[0]) for noun in nouns
    )


@veto
def a_table_is_reached_twice(draft: Draft) -> bool:
    """In "o faturamento dos clientes que compraram X", these are other orders than those summed."""
    base, terms = draft.query.base, draft.terms
    for index, term in enumerate(terms):
        is_again = term.follows("THAT", "WITH") or base in meanings(terms[:index], Entity, "LISTED")
        if term.tag == "TABLE" and term.meaning == base and is_again:
            nouns = [entity_of(t) for t in tagged(terms[:index], "TABLE", "MEASURE", "LISTED")]
            if base in nouns and nouns[-1] != base:
                return True
    return False


@doubt
def one_person_is_described_by_another(draft: Draft) -> bool:
    """ "Os médicos de Campinas" are not those whose patients live there."""
    schema, query = draft.schema, draft.query
    fields = [part for part in (*query.groups, *(c.subject for c in draft.checks)) if isinstance(part, Field)]
    return schema.is_a("people", query.base) and any(
        schema.is_a("people", field.entity)
        and field.entity.table not in query.named
        and not schema.singles_out(field)
        for field in fields
        if field.entity != query.base
    )


@doubt
def a_state_is_borrowed(draft: Draft) -> bool:
    """ "Pedidos ativos" are not those of active clients, nor "clientes cancelados" those who cancelled."""
    schema, named = draft.schema, {*draft.query.named, draft.query.base.table}
    checks = [t.meaning for t in tagged(draft.terms, "TEST") if t.passive or not t.verb]
    fields = [c.subject for c in checks if isinstance(c, Check) and isinstance(c.subject, Field)]
    states = [field for field in fields if "status" in schema.concepts(field) or schema.flag(field)]
    steps = [
        step for field in states if field.entity.table not in named for step in draft.route(field.entity)
    ]
    return any(step.to_many or step.reversed().to_many for step in steps)


@veto
def the_tables_are_too_far_apart(draft: Draft) -> bool:
    """Nearly any two tables are joined by some long path that nobody had in mind."""
    routes = filter(fans_out, draft.routes)
    unnamed = [[step for step in route if step.target not in draft.query.named] for route in routes]
    return any(len(steps) > _MAX_UNNAMED_STEPS for steps in unnamed)


@doubt
def a_date_is_borrowed_from_children(draft: Draft) -> bool:
    """People pay their instalments, but a policy does not fall due when one of its instalments does."""
    dated = [check.entity for check in draft.checks if check.operator == "during"]
    is_borrowed = any(e.table not in draft.query.named and fans_out(draft.route(e)) for e in dated)
    return is_borrowed and not draft.schema.is_a("people", draft.query.base)


@doubt
def a_test_skips_the_noun_before_it(draft: Draft) -> bool:
    """In "artigos de autores da área X", the area is the authors', though articles have one too."""
    base, named = draft.query.base.table, draft.query.named
    for noun, test in draft.pairs("TABLE", "TEST"):
        if test.follows("OF") and (tested := entity_of(test)) and not noun.means(Entity).role:
            to_noun, to_test = draft.route(noun.means(Entity)), draft.route(tested)
            if to_test and to_test[: len(to_noun)] != to_noun:
                onward = draft.schema.routes.find(noun.means(Entity), tested, named - {base})
                if all(step.target != base for step in onward):
                    return True
    return False


@doubt
def an_owner_is_taken_for_what_it_owns(draft: Draft) -> bool:
    """ "Ana's pupils" are not the pupils called Ana, and she is not among "who lost to Ana"."""
    roles = [entity for entity in meanings(draft.terms, Entity, "LISTED") if entity.role]
    names = [field for entity in roles for field in draft.schema.label(entity)]
    tests = [term.meaning for term in tagged(draft.terms, "TEST") if not term.follows("NAMED")]
    pairs = draft.pairs("TEST", "TABLE") + draft.pairs("TEST", "LISTED")
    is_owned = any(noun.follows("POSSESSIVE") and entity_of(test) == entity_of(noun) for test, noun in pairs)
    return is_owned or any(isinstance(t, Check) and t.operator == "in" and t.subject in names for t in tests)


@doubt
def two_columns_may_share_a_word(draft: Draft) -> bool:
    """In "a data e o valor do pagamento", the date may be the payment's too."""
    own = draft.schema.own_concepts
    for first, second in ((a.means(Field), b.means(Field)) for a, b in draft.pairs("SHOWN", "SHOWN")):
        shared = own(second) - own(first) - CONCEPTS.kinds["type_words"] if len(own(second)) > 1 else set()
        rivals = (field for field in draft.schema.fields(first.entity) if field not in draft.query.fields)
        if any(own(first) < own(field) <= own(first) | shared for field in rivals):
            return True
    return False


@doubt
def a_row_is_taken_for_those_that_point_at_it(draft: Draft) -> bool:
    """ "Os funcionários do Rui" and "the staff supervised by Ana" are neither Rui nor Ana."""
    for noun, test in draft.pairs("TABLE", "TEST") + draft.pairs("LISTED", "TEST"):
        entity, check = noun.means(Entity), test.meaning
        if not isinstance(check, Check) or check.subject not in draft.schema.label(entity):
            continue
        if check.operator == "in" and test.after and not test.follows("NAMED"):
            points_at_itself = any(key.target == entity.table.key for key in entity.table.foreign_keys)
            if points_at_itself or test.follows("BY"):
                return True
    return False
