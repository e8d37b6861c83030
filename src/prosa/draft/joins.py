"""Undeclared joins, of one column or several: where one table's values are another's keys."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from prosa.catalog.model import Column, ForeignKey
from prosa.catalog.sampler import Sampler
from prosa.draft.profile import KEY_ROWS, SAMPLE_ROWS, Profile, ask
from prosa.language.folding import words
from prosa.language.word_lists import listed
from prosa.postgres.quoting import quote_name

_SHARE_FOUND = 0.9
# With no name to go by, a column must use this much of the keys: 1 to 5 lies within the ids of any table.
_SHARE_USED = 0.3
_SHARE_USED_BY_NUMBERS = 0.7
_TELLING_NUMBERS = 5
_TELLING_WIDTH = 3
_MANY_ROWS = 50
_SHARE_BEYOND = 0.3
_CLEAR_LEAD = 1.2
_MAX_TARGETS = 6
_MAX_PAIRINGS = 4


@dataclass(frozen=True, slots=True)
class _Match:
    key: ForeignKey
    is_named: bool
    """Whether the column's own name points at the target."""
    is_number: bool
    named_parts: int
    share_used: float
    share_found: float

    @property
    def strength(self) -> tuple[bool, float]:
        return self.is_named, self.share_used * (1 + self.named_parts / 2)


def find_joins(child: Profile, parents: Sequence[Profile], sampler: Sampler) -> list[ForeignKey]:
    stated = {name for key in child.table.foreign_keys for name in key.columns}
    rivals = [
        _matches(child, column, parents, sampler) for column in child.codes() if column.name not in stated
    ]
    # Any counter lies within a longer one. A table that one column names is not what another merely fits.
    named = {match.key.target for matches in rivals for match in matches if match.is_named}
    best = []
    for matches in rivals:
        kept = [
            match for match in matches if match.is_named or match.is_number or match.key.target not in named
        ]
        kept.sort(key=lambda match: match.strength, reverse=True)
        if kept and not (len(kept) > 1 and _is_a_tie(*kept[:2])):
            best.append(kept[0])
    # The store in (customer, store) is no key of its own.
    parts = [set(match.key.columns) for match in best]
    return [m.key for m in best if m.is_named or not any(set(m.key.columns) < other for other in parts)]


def without_mirrors(keys: Sequence[ForeignKey]) -> list[ForeignKey]:
    """Of two tables that hold each other's keys, the first refers to the second."""
    kept: dict[frozenset[object], ForeignKey] = {}
    for key in keys:
        ends = ((key.table, frozenset(key.columns)), (key.target, frozenset(key.target_columns)))
        kept.setdefault(frozenset(ends), key)
    return list(kept.values())


def _matches(child: Profile, column: Column, parents: Sequence[Profile], sampler: Sampler) -> list[_Match]:
    likely = sorted(_likely_parents(child, column, parents), key=lambda pair: pair[0], reverse=True)
    return list(
        filter(None, (_best_pairing(child, column, parent, sampler) for _, parent in likely[:_MAX_TARGETS]))
    )


def _is_a_tie(first: _Match, second: _Match) -> bool:
    return first.is_named == second.is_named and first.strength[1] < second.strength[1] * _CLEAR_LEAD


def _main_part(parent: Profile) -> str:
    return max(parent.key, key=lambda name: parent.values[name].distinct)


def _likely_parents(
    child: Profile, column: Column, parents: Sequence[Profile]
) -> Iterator[tuple[tuple[bool, float], Profile]]:
    own = child.values[column.name]
    is_main = column.name in child.key and column.name == _main_part(child)
    is_own_key = is_main and (own.distinct == child.rows or column.name == child.key[-1])
    for parent in parents:
        main = _main_part(parent)
        target = parent.table.columns[main]
        if parent is child or _family(target) != _family(column) or parent.key_values is None:
            continue
        is_named = _points_at(child.stems[column.name], parent, main)
        is_a_line = child.stems[column.name] == parent.stems[main] and len(child.key) > len(parent.key)
        if not is_named and ((is_own_key and not is_a_line) or not _may_refer_unnamed(child, column)):
            continue
        share = len(parent.key_values[main].intersection(own.counts)) / len(own.counts)
        if share > 1 / 2 or (parent.rows == SAMPLE_ROWS and (is_named or share)):
            yield (is_named, share * min(own.distinct / parent.values[main].distinct, 1)), parent


def _family(column: Column) -> str:
    return "number" if column.kind in ("integer", "number") else column.kind


def _subject(stem: str) -> str:
    """What a name says besides being a key: `cli` for `codcli`, and nothing for `cod`."""
    markers = "|".join(sorted(listed("key_markers"), key=len, reverse=True))
    return re.sub(rf"^(?:{markers})|(?:{markers})$", "", stem.rstrip("0123456789"))


def _is_tagged(profile: Profile, name: str) -> bool:
    return profile.stems[name] != "".join(words(name))


def _points_at(stem: str, parent: Profile, main: str) -> bool:
    subject, theirs = _subject(stem), _subject(parent.stems[main])
    if len(subject) < _TELLING_WIDTH or subject in listed("untelling_keys"):
        return False
    parts = [word for word in words(parent.table.name) if word not in listed("name_fillers")]
    table = "".join(parts)
    # `cli` is short for `clientes`, but `room` is not for `room_bookings`.
    is_short_for = table.startswith(subject) and len(subject) > len("".join(parts[:-1]))
    # `codparctransp` is a `codparc` in some role.
    has_role = len(theirs) >= _TELLING_WIDTH and stem.startswith(parent.stems[main])
    # `cliente` spells out the `cli` of `cli_cod`.
    tag = words(main)[0] if _is_tagged(parent, main) else theirs
    spells_out = any(len(short) >= _TELLING_WIDTH and subject.startswith(short) for short in (tag, table))
    return subject == theirs or has_role or spells_out or is_short_for


def _may_refer_unnamed(child: Profile, column: Column) -> bool:
    values, stem = child.values[column.name], child.stems[column.name]
    if _family(column) == "number":
        is_marked = _subject(stem) not in ("", stem.rstrip("0123456789")) and column.name not in child.key
        return is_marked and values.distinct >= _TELLING_NUMBERS
    is_telling = any(len(value) >= _TELLING_WIDTH - value.isalpha() for value in values.counts)
    return values.distinct > 1 and is_telling


def _best_pairing(child: Profile, column: Column, parent: Profile, sampler: Sampler) -> _Match | None:
    main = _main_part(parent)
    options = [[column.name] if part == main else _partners(child, parent, part) for part in parent.key]
    pairings = (names for names in product(*options) if len(set(names)) == len(names))
    for names in islice(pairings, _MAX_PAIRINGS):
        key = ForeignKey(child.table.key, names, parent.table.key, parent.key, "notes")
        if not (shares := _shares(key, column, child, parent, sampler)):
            continue
        named = sum(
            child.stems[a].startswith(parent.stems[b])
            for a, b in zip(names, parent.key, strict=True)
            if b != main
        )
        is_named = _points_at(child.stems[column.name], parent, main)
        match = _Match(key, is_named, _family(column) == "number", named, *shares)
        least = _SHARE_USED_BY_NUMBERS if match.is_number else _SHARE_USED
        # Two tables that number their own rows agree by chance.
        if set(names) == set(child.key) and (not match.is_named or _is_tagged(child, column.name)):
            continue
        if match.share_found >= _SHARE_FOUND and (
            is_named or (match.strength[1] >= least and not _stops_short(column, child, parent, sampler))
        ):
            return match
    return None


def _stops_short(column: Column, child: Profile, parent: Profile, sampler: Sampler) -> bool:
    """Whether its highest number leaves many of the parent's above it, as a shorter counter's does."""
    if parent.rows < _MANY_ROWS or not all(map(str.isdigit, child.values[column.name].counts)):
        return False
    own = f"SELECT {column.sql_name} AS v {child.live_rows()} LIMIT {KEY_ROWS}"
    theirs = f"SELECT {quote_name(_main_part(parent))} AS v {parent.live_rows()} LIMIT {KEY_ROWS}"
    # Of a longer table, the first rows do not tell how far it goes.
    highest = f"SELECT CASE WHEN count(*) < {KEY_ROWS} THEN max(v) END FROM ({own}) AS own"
    above = f"SELECT avg((v > ({highest}))::int) > {_SHARE_BEYOND} FROM ({theirs}) AS theirs"
    return ask(sampler, above) == [[True]]


def _partners(child: Profile, parent: Profile, part: str) -> list[str]:
    """The columns that may hold a lesser part of the key: its namesake, or else one with its values."""
    target, allowed = parent.table.columns[part], (parent.key_values or {})[part]
    by_name: dict[bool, list[str]] = defaultdict(list)
    for column in child.codes():
        if child.stems[column.name].startswith(parent.stems[part]) and _family(column) == _family(target):
            by_name[True].append(column.name)
        elif column.base_type == target.base_type and child.stems[column.name] not in parent.stems.values():
            by_name[False] += [column.name] * (allowed == set(child.values[column.name].counts))
    return by_name[True] or by_name[False]


def _shares(
    key: ForeignKey, main: Column, child: Profile, parent: Profile, sampler: Sampler
) -> tuple[float, float] | None:
    """The share of the parent's rows that the sample refers to, and of its own that find theirs."""
    own = ", ".join(map(quote_name, key.columns))
    pairs = zip(map(quote_name, key.columns), map(quote_name, key.target_columns), strict=True)
    link = " AND ".join(f"p.{theirs} = c.{ours}" for ours, theirs in pairs)
    filled = f"trim({main.sql_name}::text) NOT IN ('', '0')"
    rows = ask(
        sampler,
        f"SELECT count(DISTINCT ({own})) FILTER (WHERE is_found), sum(is_found::int), count(*) "
        f"FROM (SELECT c.*, EXISTS (SELECT FROM {parent.table.sql_name} p WHERE {link}) AS is_found "
        f"FROM (SELECT {own} {child.live_rows([filled])} LIMIT {SAMPLE_ROWS}) AS c) AS sample",
    )
    if not rows or not rows[0][1]:
        return None
    [[used, found, total]] = rows
    size = max(parent.rows, parent.table.estimated_rows or 0) if parent.rows == SAMPLE_ROWS else parent.rows
    # As many different rows as that many random draws would hit.
    return used / (size * (1 - (1 - 1 / size) ** total)), found / total
