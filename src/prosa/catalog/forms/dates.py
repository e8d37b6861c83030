"""Dates kept as text or numbers."""

import re
from functools import lru_cache

from prosa.catalog.forms.model import EPOCH_UNITS, StoredDate, shape_of
from prosa.catalog.forms.sample import Counts
from prosa.catalog.model import Column
from prosa.language.folding import words
from prosa.language.word_lists import listed

_PATTERNS = (
    "YYYYMMDD YYYY-MM-DD YYYY/MM/DD DD/MM/YYYY MM/DD/YYYY DD-MM-YYYY MM-DD-YYYY DD.MM.YYYY YYYYMMDDHH24MISS"
)
_SHAPES = {p: re.compile(shape_of(p)) for p in (*_PATTERNS.split(), "YYYY-MM-DD HH24:MI:SS")}
# Codes take these shapes by chance, so the name must agree.
_SHAPES_IF_NAMED = {p: re.compile(shape_of(p)) for p in ("DDMMYYYY", "YYYYMM", "YYYY-MM", "MM/YYYY")}
_BLANK = re.compile(r"[0 /.:-]*")
_WHOLE_NUMBER = re.compile(r"numeric(\(\d+,0\))?")
# From 1990 to 2100.
_EPOCH_SECONDS = range(631_152_000, 4_102_444_800)
# From 2010 to 2036.
_RECENT_SECONDS = range(1_262_304_000, 2_082_758_400)
_TELLING_VALUES = 3
_TELLING_NUMBERS = 8
_SHARE_OF_DATES = 0.9


def may_hold_dates(column: Column) -> bool:
    if column.kind == "text":
        return not re.search(r"\([1-5]\)", column.base_type)
    return column.base_type in ("integer", "bigint") or bool(_WHOLE_NUMBER.fullmatch(column.base_type))


@lru_cache(maxsize=4096)
def is_named_as_date(name: str) -> bool:
    parts = words(name)
    return (
        not listed("date_words").isdisjoint(parts)
        or any(part.startswith(tuple(listed("date_stems"))) for part in parts)
        or (len(parts) > 1 and parts[-1] in listed("date_endings"))
    )


def stored_date(column: Column, counts: Counts) -> StoredDate | None:
    is_text, is_named = column.kind == "text", is_named_as_date(column.name)
    trimmed = {value.strip() for value in counts if value is not None}
    blanks = tuple(sorted(filter(_BLANK.fullmatch, trimmed)))
    if not (values := trimmed.difference(blanks)):
        # An ERP has many dates that nobody fills in.
        is_shaped_so = is_named and column.base_type in ("character(8)", "character varying(8)")
        return StoredDate("YYYYMMDD", True, blanks, is_dirty=True, is_certain=False) if is_shaped_so else None
    if not is_named and len(values) < (_TELLING_VALUES if is_text else _TELLING_NUMBERS):
        return None
    shapes = _SHAPES | (_SHAPES_IF_NAMED if is_named else {})
    fits = {pattern: sum(map(bool, map(shape.fullmatch, values))) for pattern, shape in shapes.items()}
    best = [pattern for pattern, count in fits.items() if count == max(fits.values())]
    # Numbers that count up from 20260101 are orders of 2026, and soon pass the 31st.
    if fits[best[0]] >= len(values) * (_SHARE_OF_DATES if is_named else 1):
        is_certain = len(best) == 1 or best[0].startswith("YYYY")
        return StoredDate(best[0], is_text, blanks, fits[best[0]] < len(values), is_certain)
    if not is_text and all(map(str.isdigit, values)):
        for pattern, unit in EPOCH_UNITS.items():
            # Ten digits may be a phone. Few things but a clock have thirteen and stay so close together.
            span = _EPOCH_SECONDS if is_named else _RECENT_SECONDS if unit > 1 else range(0)
            if all(int(value) // unit in span for value in values):
                return StoredDate(pattern, is_text, blanks, is_certain=is_named)
    return None
