"""What the rows alone say of each table: its forms, key, label, date and candidate metrics."""

import re
from collections import defaultdict
from collections.abc import Sequence

from prosa.catalog.forms import Deletion, StoredDate, ZeroPadded
from prosa.catalog.forms.model import exact_value
from prosa.catalog.model import Column
from prosa.catalog.values.privacy import is_personal
from prosa.draft.outline import Draft, name_in_notes
from prosa.draft.profile import Profile, says
from prosa.postgres.quoting import quote_text

_MAX_CODES = 12
_MAX_CODE_CHARACTERS = 6
_ROWS_PER_CODE = 3
_MAX_METRICS = 20
_METRICS_PER_TABLE = 2
_CENTS = re.compile(r"-?\d+(\.\d\d?((0{6,}|9{6,})\d*)?)?")


def add_filters(draft: Draft, profiles: Sequence[Profile]) -> None:
    """A mark that several tables share, and none uses otherwise, is filtered once for all."""
    marks: dict[str, list[tuple[Profile, str]]] = defaultdict(list)
    for profile in profiles:
        for name, form in profile.forms.items():
            if isinstance(form, Deletion):
                marks[name].append((profile, form.plainly_kept(profile.table.columns[name].sql_name)))
    own: dict[Profile, list[str]] = defaultdict(list)
    for name, uses in sorted(marks.items(), key=lambda pair: -len(pair[1])):
        holders = [profile for profile in profiles if name in profile.table.columns]
        conditions = {condition for profile, condition in uses if profile.rows}
        is_alike = len({profile.table.columns[name].kind for profile in holders}) == len(conditions) == 1
        is_everywhere = all(name in profile.forms for profile in holders if profile.rows)
        if len(uses) > 1 and is_alike and is_everywhere and "filter" not in draft.root.fields:
            draft.root.put("filter", conditions.pop(), guess=True)
            draft.filtered_column = name
        else:
            for profile, condition in uses:
                own[profile].append(condition)
    for profile, parts in own.items():
        draft.table(profile.table).put("filter", " AND ".join(parts), guess=True)


def add_columns(draft: Draft, profile: Profile, currency: str) -> None:
    table, note = profile.table, draft.table(profile.table)
    if profile.key != table.primary_key:
        note.put("key", list(profile.key), guess=True)
    note.put("label", _label(profile), guess=True)
    note.put("date", _main_date(profile), guess=True)
    linking = {*profile.key, *(name for key in draft.joins if key.table == table.key for name in key.columns)}
    for name, column in table.columns.items():
        form, values, entry = profile.forms.get(name), profile.values.get(name), draft.column(table, name)
        if isinstance(form, StoredDate):
            entry.put("sql", form.decoded(column.sql_name), guess=not form.is_certain)
        if isinstance(form, ZeroPadded):
            entry.remark = f"a code of {form.width} digits, with leading zeros"
        if form or not values:
            continue
        if column.kind == "number" and _is_money(profile, column):
            entry.put("sql", _in_cents(profile, column))
            entry.put("format", currency, guess=True)
        if (exact := exact_value(column, column.sql_name)) != column.sql_name:
            entry.put("sql", exact)
        if "values" in entry.fields:
            continue
        if codes := codes_of(profile, column):
            entry.remark = f"holds {', '.join(map(quote_text, codes))}"
        # Trimmed, a key would lose its index.
        if values.is_padded and name not in linking:
            entry.put("sql", f"trim({column.sql_name})")


def add_metrics(draft: Draft, profiles: Sequence[Profile], currency: str) -> None:
    """Totals of the money in dated tables, the largest table first. Which rows count is for people to say."""
    dated = [profile for profile in profiles if _dates(profile) and profile.table.kind == "table"]
    dated.sort(key=lambda profile: -max(profile.rows, profile.table.estimated_rows or 0))
    taken = {name for name, _ in draft.metrics()}
    for profile in dated:
        table = profile.table
        amounts = [
            column
            for name, column in table.columns.items()
            if column.kind == "number" and name in profile.values and _is_money(profile, column)
            if not says(profile.stems[name], "unit_price")
        ]
        for column in amounts[:_METRICS_PER_TABLE]:
            owner = draft.table(table).fields.get("name", table.name)
            own = draft.column(table, column.name).fields.get("name", column.name)
            name = re.sub(r"\W", "_", f"{own}_{owner}".lower())
            if len(taken) < _MAX_METRICS and name not in taken and name.isidentifier():
                taken.add(name)
                value = _in_cents(profile, column) or exact_value(column, column.sql_name)
                metric = draft.metric(name)
                metric.put("table", name_in_notes(table))
                metric.put("sql", f"sum({value})", guess=True)
                metric.put("format", currency, guess=True)


def is_brazilian(profiles: Sequence[Profile]) -> bool:
    return any(says(stem, "portuguese") for profile in profiles for stem in profile.stems.values())


def codes_of(profile: Profile, column: Column) -> list[str]:
    values = profile.values.get(column.name)
    if not values or column.kind not in ("text", "integer") or column.name in profile.forms:
        return []
    if column.kind == "integer" and not says(profile.stems[column.name], "coded"):
        return []
    is_few = values.distinct <= min(_MAX_CODES, profile.rows / _ROWS_PER_CODE)
    is_short = all(len(value) <= _MAX_CODE_CHARACTERS for value in values.counts)
    is_shown = is_few and is_short and not is_personal(profile.table, column, values.counts)
    return sorted(values.counts) if is_shown else []


def _is_money(profile: Profile, column: Column) -> bool:
    stem = profile.stems[column.name]
    return column.base_type == "money" or (says(stem, "money") and not says(stem, "not_money"))


def _in_cents(profile: Profile, column: Column) -> str:
    """Empty unless it is a float that holds whole cents."""
    is_float = column.base_type in ("double precision", "real")
    if not is_float or not all(map(_CENTS.fullmatch, profile.values[column.name].counts)):
        return ""
    return f"round({column.sql_name}{'::text' * (column.base_type == 'real')}::numeric, 2)"


def _label(profile: Profile) -> str:
    for stems in ("name", "description"):
        for name, values in profile.values.items():
            is_text = profile.table.columns[name].kind == "text" and name not in profile.forms
            is_part = says(profile.stems[name], "name_part")
            if (
                is_text
                and says(profile.stems[name], stems)
                and not is_part
                and values.distinct > profile.rows / 2
            ):
                return name
    return ""


def _dates(profile: Profile) -> list[str]:
    return [
        name
        for name, column in profile.table.columns.items()
        if name in profile.values
        and (isinstance(profile.forms.get(name), StoredDate) or column.kind in ("date", "timestamp"))
    ]


def _main_date(profile: Profile) -> str:
    dates = [name for name in _dates(profile) if not says(profile.stems[name], "side_date")]
    named = [name for name in dates if says(profile.stems[name], "main_date")]
    return next(iter(named or dates[: len(dates) == 1]), "")
