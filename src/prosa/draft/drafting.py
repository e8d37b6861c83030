"""The steps of a draft, the surest source first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.sampler import Sampler
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.draft.columns import add_columns, add_filters, add_metrics, is_brazilian
from prosa.draft.dbt import Manifest, add_manifest
from prosa.draft.dictionary import add_comments, add_dictionary
from prosa.draft.joins import find_joins, without_mirrors
from prosa.draft.naming import Ask, add_names, batches
from prosa.draft.outline import Draft, name_in_notes
from prosa.draft.profile import Profile, read_profile
from prosa.draft.trial import drop_broken_formulas, drop_what_fails
from prosa.draft.writing import Place
from prosa.llm.errors import ModelError
from prosa.query.sharing import sharing_of
from prosa.query.source import Source

Track = Callable[[Sequence[Any], str], Iterable[Any]]
"""Goes through the items of one step, showing how far it is."""

_INFERENCE_SECONDS = 40


@dataclass(frozen=True, slots=True)
class Drafting:
    source: Source
    """The database with no notes applied."""
    noted: Catalog
    """With today's notes. What they hide is not read, and goes to no model."""
    settings: Settings
    track: Track
    dictionary: str | None = None
    manifest: Manifest | None = None
    ask: Ask | None = None

    def draft(self, offered: set[Place]) -> Draft:
        draft = Draft(self.source.name, self._visible_tables())
        if self.manifest:
            add_manifest(draft, self.manifest)
        if self.dictionary:
            add_dictionary(draft, self.source, self.dictionary)
        add_comments(draft)
        sampler = Sampler(self.source.database, None)
        everything = self._profiles(draft, sampler)
        profiles = [profile for profile in everything if profile.rows]
        self._add_joins(draft, profiles, sampler)
        if self.ask:
            self._add_names(draft, profiles, self.ask, offered)
        # English names say nothing of the currency.
        currency = "BRL" if is_brazilian(profiles) else ""
        add_filters(draft, everything)
        for profile in profiles:
            add_columns(draft, profile, currency)
        if not self.noted.metrics and not list(draft.metrics()):
            add_metrics(draft, profiles, currency)
        for profile in self.track(everything, "Running each expression"):
            drop_what_fails(draft, profile.table, self.source)
        drop_broken_formulas(draft)
        return draft

    def _visible_tables(self) -> dict[TableKey, Table]:
        shown = {table.stored.key for table in self.noted.tables.values()}
        tables = {}
        for key, table in self.source.knowledge(OWNER).catalog.tables.items():
            hidden = self.noted.hidden_columns.get(key, frozenset())
            if key in shown and not table.remote:
                tables[key] = replace(
                    table, columns={n: c for n, c in table.columns.items() if n not in hidden}
                )
        return tables

    def _profiles(self, draft: Draft, sampler: Sampler) -> list[Profile]:
        knowledge, profiles = self.source.knowledge(OWNER), []
        for table in self.track(list(draft.tables.values()), "Sampling the tables"):
            if profile := read_profile(table, knowledge, sampler):
                profiles.append(profile)
            else:
                draft.left_out.append(f"{table.short_name} failed or was slow to read.")
        return profiles

    def _add_joins(self, draft: Draft, profiles: Sequence[Profile], sampler: Sampler) -> None:
        graph = self.source.knowledge(OWNER).joins
        graph.wait(_INFERENCE_SECONDS)
        tables = [profile for profile in profiles if profile.table.kind != "view"]
        parents = [profile for profile in tables if profile.key]
        found = [
            key
            for child in self.track(tables, "Finding joins")
            for key in find_joins(child, parents, sampler)
        ]
        taken = {(key.table, name) for key in (*found, *draft.joins) for name in key.columns}
        by_name = [
            replace(key, origin="notes")
            for profile in profiles
            for key in graph.keys_of(profile.table.key)
            if key.origin == "inferred" and (key.table, key.columns[0]) not in taken
            if key.columns[0] in profile.table.columns and key.target in draft.tables
            if key.target_columns[0] in draft.tables[key.target].columns
        ]
        for key in without_mirrors([*draft.joins, *by_name, *found]):
            draft.joins.setdefault(key, True)

    def _add_names(self, draft: Draft, profiles: Sequence[Profile], ask: Ask, offered: set[Place]) -> None:
        def is_done(profile: Profile, column: Column) -> bool:
            return ("asked", name_in_notes(profile.table), column.name) in offered

        sharing = sharing_of(self.settings)
        for batch in self.track(list(batches(profiles, is_done)), "Asking the model for names"):
            try:
                is_answered = add_names(draft, batch, ask, sharing, self.settings.prosa_lang)
            except ModelError as error:
                cause = error.setup_error or "The model call failed."
                draft.left_out.append(f"Names from {batch[0].table.short_name} on. {cause} Run this again.")
                return
            if is_answered:
                offered |= {("asked", name_in_notes(batch[0].table), column.name) for column in batch[1]}
