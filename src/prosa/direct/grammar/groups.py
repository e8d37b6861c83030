"""Sorting and grouping, which share the word "por"."""

from prosa.direct.terms import Context, Ranking, key_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Tag, Term
from prosa.semantic.logic import Entity

rule = Rules[Context]()


@rule("SORT? IN? (DIRECTION|ALPHABETICAL)+ SORT?")
def direction(match: Match, context: Context) -> Term:
    descending = any(term.meaning == "desc" for term in match.all("DIRECTION"))
    return match.become("WAY", Ranking("name" if match.all("ALPHABETICAL") else None, descending))


rule.rewrite("SORT (BY|OF)? IN? (?=WAY)", "(?<=WAY) SORT")
rule.rewrite("WAY (BY|OF) COUNT (?=$|STOP)", to="0 AND 2")
rule.rewrite("SORT BY COUNT WAY", to="3 AND 2")


@rule(
    "(SORT|WAY) (BY|OF) (column|MEASURE|TABLE)",
    "BY (column|MEASURE) (?=(IN|COMMA)? WAY)",
    "BY MEASURE",
    "WAY (AMOUNT|DATE|MEASURE)",
    "(?<=SORTED) (COMMA|AND)+ BY? column (?=$|STOP|COMMA|AND|WAY)",
)
def sorted_by(match: Match, context: Context) -> list[Term] | None:
    noun = match[-1]
    keys = context.schema.label(noun.means(Entity)) if noun.tag == "TABLE" else [key_of(noun)]
    if len(keys) != 1 or (match[0].tag in ("AND", "COMMA") and noun.definite):
        return None
    tag: Tag = "SORTED" if match[0].tag != "BY" else "BYKEY"
    return [match.become(tag, Ranking(keys[0], False, "UNSAID"), like=noun), *match.all("WAY")]


@rule(
    "(BY|EACH)+ DISTINCT? (column|TABLE|UNIT)",
    "(?<=GROUP) (COMMA|AND) (column|UNIT|TABLE) (?=$|STOP|IN|PERIOD|AND|OF)",
)
def grouped(match: Match, context: Context) -> Term | None:
    noun = match[-1]
    if noun.verb or (
        noun.tag == "TABLE" and match[0].tag in ("AND", "COMMA") and (noun.definite or noun.plural)
    ):
        return None
    return match.become("GROUP", noun.meaning, like=noun)._replace(
        after=frozenset([match[0].tag]) - {"AND", "COMMA"}
    )


rule.rewrite("EACH (?=$|STOP|COMMA)")


@rule("EVERY")
def periodic(match: Match, context: Context) -> Term:
    return match.become("GROUP", match[0].meaning)._replace(after=frozenset(["BY"]))
