"""A logical query in plain words. Nothing that changes the rows is left out."""

from prosa.core.messages import direct as says
from prosa.direct.wording import Wording
from prosa.semantic.logic import Absent, Check, Condition, Either, Entity, Field, LogicalQuery, Related
from prosa.semantic.schema import Schema


def paraphrase(query: LogicalQuery, schema: Schema, wording: Wording) -> str:
    is_top = query.ranked and not query.summary
    leads_with_groups = is_top or query.thresholds
    home = query.base
    if query.groups and leads_with_groups:
        home = query.groups[0] if isinstance(query.groups[0], Entity) else query.groups[0].entity
    filters = [_condition(condition, home, wording) for condition in (*query.thresholds, *query.conditions)]
    head = _head(query, schema, wording, home)
    if is_top:
        return ", ".join([_ranking(query, head, wording, home), *filters])
    parts = [" ".join(filter(None, [head, wording.listing(filters)]))]
    groups = wording.listing(
        [_shown(key, query, schema, wording) or wording.key(key, home) for key in query.groups]
    )
    if query.groups and not query.thresholds and not query.summary:
        parts = [wording.say(says.PER, figures=parts[0] + "," * bool(filters), groups=groups)]
    for sort in query.order:
        parts += [wording.say(says.SORTED, key=wording.key(sort.key, home))]
        parts += [wording.say(says.DESCENDING if sort.descending else says.ASCENDING)]
    parts += [wording.say(says.DISTINCT)] * query.distinct
    return (f"{query.limit} " if query.limit else "") + ", ".join(parts)


def _shown(key: Entity | Field, query: LogicalQuery, schema: Schema, wording: Wording) -> str:
    """The columns of a group's row that were asked for, if they are not just its name."""
    own = [field for field in query.fields if field.entity == key]
    if not isinstance(key, Entity) or query.summary or own in ([], schema.label(key) or schema.identity(key)):
        return ""
    return wording.say(
        says.OF, part=wording.listing([wording.field(f, key) for f in own]), whole=wording.entity(key)
    )


def _head(query: LogicalQuery, schema: Schema, wording: Wording, home: Entity) -> str:
    plural = not (query.ranked and query.limit == 1)

    def named(key: Entity | Field) -> str:
        return wording.entity(key, plural=plural) if isinstance(key, Entity) else wording.field(key, home)

    groups = wording.listing([_shown(key, query, schema, wording) or named(key) for key in query.groups])
    if query.summary == "avg":
        things = wording.entity(query.base, plural=True)
        return wording.say(says.AVERAGE_PER, things=things, group=wording.key(query.groups[0]))
    if query.summary:
        return wording.say(says.FUNCTIONS["count"], groups)
    if query.measures:
        figures = wording.listing([wording.measure(measure) for measure in query.measures])
        return groups if query.ranked or query.thresholds else figures
    things = named(query.base)
    is_whole = set(schema.overview(query.base)) <= set(query.fields)
    label = schema.label(query.base)
    grounds = {getattr(part, "subject", None) for part in query.conditions} | {
        sort.key for sort in query.order
    }
    asked = [field for field in query.fields if field not in grounds or field in label]
    if not query.distinct and (is_whole or (label and asked == label)):
        others = [wording.field(field) for field in asked if field.entity != query.base]
        return wording.listing([things, *others])
    if len(query.fields) == 1 and not query.ranked:
        return wording.field(query.fields[0])
    fields = wording.listing([wording.field(field, query.base) for field in query.fields])
    return wording.say(says.OF, part=fields, whole=things)


def _ranking(query: LogicalQuery, things: str, wording: Wording, home: Entity) -> str:
    sort = query.order[0]
    key = wording.key(sort.key, home)
    if query.limit == 1:
        return wording.say(says.HIGHEST if sort.descending else says.LOWEST, thing=things, key=key)
    top = wording.say(says.TOP if query.limit else says.RANKING, count=query.limit, things=things, key=key)
    return top if sort.descending else f"{top}, {wording.say(says.ASCENDING)}"


def _condition(condition: Condition, home: Entity, wording: Wording) -> str:
    if isinstance(condition, Absent):
        inner = [_condition(part, condition.entity, wording) for part in condition.conditions]
        text = wording.say(says.WITHOUT, condition=" ".join([wording.entity(condition.entity), *inner]))
        if condition.owner == home:
            return text
        return wording.say(says.WITH, condition=f"{wording.entity(condition.owner)} {text}")
    if isinstance(condition, Related):
        return wording.say(says.WITH, condition=wording.entity(condition.entity))
    checks: tuple[Check, ...] = condition.checks if isinstance(condition, Either) else (condition,)
    text = wording.listing([wording.check(check, home) for check in checks], says.OR)
    return (
        text
        if text.startswith(wording.say(says.WITHOUT, condition=""))
        else wording.say(says.WITH, condition=text)
    )
