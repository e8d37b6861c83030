"""Ways in which a condition could cover more or less than was meant."""

from decimal import Decimal
from itertools import combinations, pairwise

from prosa.direct.vetoes.draft import Draft, doubt, veto
from prosa.language.terms import tagged
from prosa.semantic.logic import Absent, Check, Either, Measure


@veto
def one_column_is_tested_twice(draft: Draft) -> bool:
    def is_range(a: Check, b: Check) -> bool:
        low, high = sorted((a, b), key=lambda check: check.operator, reverse=True)
        numbers = [value for value in (*low.values, *high.values) if isinstance(value, Decimal)]
        return low.operator[0] + high.operator[0] == "><" and len(numbers) == 2 and numbers[0] < numbers[1]

    pairs = ((a, b) for a, b in combinations(draft.checks, 2) if a.subject == b.subject)
    return any(not is_range(a, b) and "missing" not in (a.operator, b.operator) for a, b in pairs)


@veto
def a_value_may_be_without_it_in_all_its_rows(draft: Draft) -> bool:
    """ "Cidades sem pedidos" are not the cities that have one client without any."""
    is_of_values = draft.query.distinct or any(
        measure.field for measure in draft.query.measures if measure.function == "count"
    )
    owners = [condition.owner for condition in draft.query.conditions if isinstance(condition, Absent)]
    fields = [*draft.query.fields, *(measure.field for measure in draft.query.measures if measure.field)]
    is_row = any(map(draft.schema.singles_out, fields))
    said = [term.meaning for term in tagged(draft.terms, "TABLE") if not term.follows("THAT", "WITH")]
    return is_of_values and not is_row and any(owner not in said for owner in owners)


@doubt
def a_denial_may_cover_more(draft: Draft) -> bool:
    """As in "não foram pagos com pix"."""
    return any(
        first.follows("DENIED")
        and second.tag == "TEST"
        and not second.follows("AND", "COMMA")
        and first.meaning in draft.checks
        and (first.follows("CLAUSE") or getattr(second.meaning, "operator", "") != "during")
        for first, second in pairwise(draft.terms)
    )


@veto
def what_is_absent_is_also_needed(draft: Draft) -> bool:
    find, named = draft.schema.routes.find, draft.query.named
    absences = [condition for condition in draft.query.conditions if isinstance(condition, Absent)]
    branches = [(*draft.route(a.owner), *find(a.owner, a.entity, named)[:1]) for a in absences]
    # "With a dog but no cat" speaks of other rows, which is clear while none of them is shown.
    last = draft.query.conditions[-1] if branches else None
    is_contrast = any(term.follows("FOLLOW") for term in tagged(draft.terms, "ABSENT"))
    if is_contrast and len(branches) == 1 and isinstance(last, Absent) and last.conditions:
        return any(map(draft.route, [last.owner, *(field.entity for field in draft.query.fields)]))
    goes_back = any(len(branch) > 1 and branch[-1] == branch[-2].reversed() for branch in branches)
    return goes_back or any(route[: len(branch)] == branch for branch in branches for route in draft.routes)


@veto
def the_average_may_be_of_fewer_rows(draft: Draft) -> bool:
    averaged = [check for check in draft.checks if any(isinstance(value, Measure) for value in check.values)]
    return bool(averaged) and len(draft.query.conditions) > 1


@doubt
def it_compares_with_a_row(draft: Draft) -> bool:
    """As in "mais pedidos que o João"."""
    pairs = pairwise(draft.terms)
    return any(a.tag == "RANK" and b.after == {"THAT"} and not b.verb for a, b in pairs)


@doubt
def a_value_may_be_part_of_a_column_name(draft: Draft) -> bool:
    """As in "name, year of independence and area", where a city is called Independence."""
    tests = [test for _, test in draft.pairs("SHOWN", "TEST")]
    # Nor is the phone to be shown in "who have an email and phone".
    filled = [t for t in tagged(draft.terms, "TEST") if getattr(t.meaning, "operator", "") == "missing"]
    tests += [test for test in filled if not test.verb]
    nexts = [column for test, column in draft.pairs("TEST", "SHOWN") if test in tests]
    return any(not column.definite and not column.follows("WHICH", "STOP") for column in nexts)


@doubt
def the_winner_is_tested_afterwards(draft: Draft) -> bool:
    """In "clientes cujo primeiro pedido foi em 2026", the year does not narrow the ranking."""
    ranks = tagged(draft.terms, "RANK")
    later = draft.terms[draft.terms.index(ranks[0]) + 1 :] if ranks else []
    return any(term.follows("BE") and not term.follows("THAT") for term in tagged(later, "TEST"))


@doubt
def or_may_take_in_more(draft: Draft) -> bool:
    """ "A and B or C" has two readings, unless B and C are about one column."""
    tests = tagged(draft.terms, "TEST")
    alternatives = [term.meaning.checks for term in tests if isinstance(term.meaning, Either)]
    is_mixed = any(len({check.subject for check in checks}) > 1 for checks in alternatives)
    return is_mixed and len(tests) > 1
