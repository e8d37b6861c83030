"""What a sample of one table's rows shows."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from prosa.catalog.forms import Deletion, Form, StoredDate, ZeroPadded
from prosa.catalog.forms.marks import is_named_as_deletion
from prosa.catalog.forms.model import shape_of
from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Column, Table
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.privacy import is_secret_column
from prosa.core.results import Row
from prosa.language.folding import words
from prosa.language.word_lists import listed, read_words
from prosa.semantic.roles import names_a_record_number

SAMPLE_ROWS = 2000
QUERY_SECONDS = 5
_KEPT_VALUES = 200
_MAX_COLUMNS = 400
_MAX_CODE_CHARACTERS = 36
KEY_ROWS = 200_000
_KEY_CANDIDATES = 10
_MAX_KEY_COLUMNS = 6
_KEY_TRIES = 8


@dataclass(frozen=True, slots=True)
class Values:
    counts: Mapping[str, int]
    """The commonest, without padding and without blanks."""
    distinct: int
    filled: int
    is_padded: bool


@dataclass(slots=True, eq=False)
class Profile:
    table: Table
    forms: Mapping[str, Form]
    rows: int
    values: Mapping[str, Values]
    """Of the columns that hold any."""
    stems: Mapping[str, str]
    """Each column's name without the tag that most of the table's share: `cliente` for `f2_cliente`."""
    key: tuple[str, ...] = ()
    """What tells its rows apart for the business, which may not be the primary key."""
    key_values: Mapping[str, frozenset[str]] | None = None

    def live_rows(self, also: Sequence[str] = ()) -> str:
        """A FROM clause."""
        marks = (
            (self.table.columns[n], form) for n, form in self.forms.items() if isinstance(form, Deletion)
        )
        conditions = [*(mark.kept(column.sql_name) for column, mark in marks), *also]
        return f"FROM {self.table.sql_name} WHERE {' AND '.join(conditions) or 'true'}"

    def codes(self) -> list[Column]:
        """The columns that may identify something, in their order."""
        return [
            column
            for name, column in self.table.columns.items()
            if name in self.values
            and isinstance(self.forms.get(name), ZeroPadded | None)
            and not is_record_number(column)
            and _holds_codes(column, self.values[name])
        ]


def ask(sampler: Sampler, sql: str, max_rows: int = 1) -> list[Row] | None:
    deadline = time.monotonic() + QUERY_SECONDS
    return sampler.rows(sql, max_rows=max_rows, seconds=QUERY_SECONDS, deadline=deadline)


def read_profile(table: Table, knowledge: Knowledge, sampler: Sampler) -> Profile | None:
    """None if the table does not answer in time."""
    if (first := ask(sampler, f"SELECT FROM {table.sql_name} LIMIT 1")) is None:
        return None
    if not first and not any(is_named_as_deletion(table, column) for column in table.columns.values()):
        return Profile(table, {}, 0, {}, {})
    forms = {name: form for name, form in knowledge.forms.of(table).items() if name in table.columns}
    profile = Profile(table, forms, 0, {}, _stems(table))
    columns = [
        column
        for column in table.columns.values()
        if (column.kind != "other" or column.base_type == "uuid") and not is_secret_column(column)
    ][:_MAX_COLUMNS]
    # `format` keeps the padding of char(n), which a cast drops.
    cells = ", ".join(f"left(format('%s', {column.sql_name}), 80)" for column in columns)
    rows = ask(sampler, f"SELECT {cells} {profile.live_rows()} LIMIT {SAMPLE_ROWS}", SAMPLE_ROWS)
    if rows is None:
        return None
    stored = dict(zip((column.name for column in columns), zip(*rows, strict=True), strict=False))
    trimmed = {name: [cell.rstrip() for cell in cells] for name, cells in stored.items()}
    profile.rows = len(rows)
    profile.values = {name: _values(cells, stored[name]) for name, cells in trimmed.items() if any(cells)}
    profile.forms = forms | _late_dates(profile, sampler)
    profile.key = _find_key(profile, trimmed, sampler)
    profile.key_values = {name: frozenset(trimmed[name]) for name in profile.key}
    return profile


def is_record_number(column: Column) -> bool:
    return names_a_record_number(words(column.name))


def _values(trimmed: list[str], stored: Sequence[str]) -> Values:
    counts = Counter(filter(None, trimmed))
    is_padded = any(cell and cell != whole for cell, whole in zip(trimmed, stored, strict=True))
    return Values(dict(counts.most_common(_KEPT_VALUES)), len(counts), counts.total(), is_padded)


def _stems(table: Table) -> dict[str, str]:
    tags = Counter(name.split("_")[0] + "_" for name in table.columns if "_" in name.strip("_"))
    tag, count = tags.most_common(1)[0] if tags else ("", 0)
    is_shared = count > max(len(table.columns) / 2, 1) and tag[:-1].lower() not in listed("key_markers")
    return {name: "".join(words(name.removeprefix(tag) if is_shared else name)) for name in table.columns}


def _holds_codes(column: Column, values: Values) -> bool:
    if column.kind == "text":
        return all(len(value) <= _MAX_CODE_CHARACTERS and " " not in value.strip() for value in values.counts)
    is_whole = column.base_type.startswith("numeric") and all(map(str.isdigit, values.counts))
    return column.kind == "integer" or column.base_type == "uuid" or is_whole


def _find_key(profile: Profile, cells: Mapping[str, list[str]], sampler: Sampler) -> tuple[str, ...]:
    table, codes = profile.table, [column.name for column in profile.codes()]

    def is_unique(names: Sequence[str]) -> bool:
        return bool(names) and len(set(zip(*(cells[name] for name in names), strict=True))) == profile.rows

    # An ERP's unique index also lists the deletion mark, and a branch that shared tables leave blank.
    for declared in (table.primary_key, *table.unique_keys):
        key = tuple(name for name in declared if name in profile.values)
        key = tuple(name for name in key if not isinstance(profile.forms.get(name), Deletion))
        key = tuple(name for name in key if not is_record_number(table.columns[name]))
        if (key and key == declared) or (is_unique(key) and _holds_further(key, profile, sampler)):
            return key
    if profile.rows < 2 or table.kind == "view":
        return ()
    # Keys are declared first, and a part with one value so far, such as the series, is still a part.
    first = codes[:_KEY_CANDIDATES]
    leading = [first[:size] for size in range(1, _MAX_KEY_COLUMNS + 1)]
    combined = (list(names) for size in (1, 2, 3) for names in combinations(first, size))
    tries = [*(_named_as_key(names, profile) for names in leading), *leading, *combined]
    for names in list(filter(is_unique, tries))[:_KEY_TRIES]:
        for name in first[first.index(names[-1]) + 1 :]:
            if profile.values[name].distinct > 1 or not says(profile.stems[name], "key_part"):
                break
            names = [*names, name]
        if _holds_further(names, profile, sampler):
            return tuple(names)
    return ()


def _named_as_key(names: Sequence[str], profile: Profile) -> list[str]:
    """Without what only stands among the parts of a key, as the product and the customer's store do."""
    kept = list(names[-1:])
    for before, name in reversed(list(zip([None, *names], names[:-1], strict=False))):
        stem = profile.stems[name]
        has_lost_its_owner = says(stem, "second_part") and not (
            before and says(profile.stems[before], "number")
        )
        if (says(stem, "key_part") or says(stem, "number")) and not has_lost_its_owner:
            kept.insert(0, name)
    return kept


def _late_dates(profile: Profile, sampler: Sampler) -> dict[str, Form]:
    """A date that the company began to fill in years later is blank in the first rows."""
    table, shape = profile.table, shape_of("YYYYMMDD")
    blank = [
        c for c in table.columns.values() if c.base_type.endswith("(8)") and c.name not in profile.values
    ]
    if profile.rows < SAMPLE_ROWS or not (blank := [column for column in blank if column.kind == "text"]):
        return {}
    tests = ", ".join(f"bool_and(nullif(trim({column.sql_name}), '') ~ '^{shape}$')" for column in blank)
    rows = f"SELECT {', '.join(column.sql_name for column in blank)} FROM {table.sql_name} LIMIT {KEY_ROWS}"
    [verdicts] = ask(sampler, f"SELECT {tests} FROM ({rows}) AS sample") or [[]]
    dates = (column.name for column, is_date in zip(blank, verdicts, strict=False) if is_date)
    return dict.fromkeys(dates, StoredDate("YYYYMMDD", is_text=True, blanks=("",)))


def says(stem: str, meaning: str) -> bool:
    """`meaning` is an entry of stems.toml."""
    return any(part in stem for part in read_words("stems")[meaning].split())


def _holds_further(names: Sequence[str], profile: Profile, sampler: Sampler) -> bool:
    if profile.rows < SAMPLE_ROWS:
        return True
    listed_names = ", ".join(profile.table.columns[name].sql_name for name in names)
    rows = f"SELECT {listed_names} {profile.live_rows()} LIMIT {KEY_ROWS}"
    return (
        ask(sampler, f"SELECT FROM ({rows}) AS s GROUP BY {listed_names} HAVING count(*) > 1 LIMIT 1") == []
    )
