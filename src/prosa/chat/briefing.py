"""What the agents are shown for one question, each part within its own budget."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

from prosa.agents import prompts
from prosa.agents.assignment import Assignment
from prosa.catalog.describe import describe_several
from prosa.catalog.references import tables_read
from prosa.catalog.tokens import estimate_tokens
from prosa.chat.databases import Reachable
from prosa.chat.follow_ups import leans_on_conversation, thread_of
from prosa.chat.verified import Verified
from prosa.core.messages import Language
from prosa.core.resources import TOPIC_FIELD
from prosa.core.settings import Settings
from prosa.core.text import one_line, shorten
from prosa.crosscheck import Inquiry
from prosa.crosscheck.claims import Grounds
from prosa.direct.comparing import asks_why
from prosa.events import ChatResult
from prosa.language.folding import words
from prosa.language.lexicon import lexicon_of
from prosa.language.periods import periods_in
from prosa.postgres.quoting import quote_name, quote_text
from prosa.presentation.facts import labels_of, summary
from prosa.query.digest import compact_json
from prosa.query.sharing import Sharing
from prosa.store import PastTurn

# The rest of PROSA_SCHEMA_TOKENS is left for values, examples and the conversation.
_SCHEMA_SHARE = 0.75
_VALUE_TOKENS = 200
_EXAMPLE_TOKENS = 500
_HISTORY_TOKENS = 800
_LABEL_TOKENS = 120
_NOTE_TOKENS = 250
_NOTE_CHARS = 200
_PAST_TEXT_CHARS = 500
_SQL_CHARS = 2000
_QUESTIONS_FOR_WRITER = 3
_A_YEAR = timedelta(days=366)


@dataclass(frozen=True, slots=True)
class Briefing:
    settings: Settings
    sharing: Sharing
    reachable: Reachable
    question: str
    history: Sequence[PastTurn]
    memory: Mapping[str, str]
    now: datetime
    last_results: Sequence[ChatResult] = ()
    """Of the turn before, when the question may point at one of their rows."""

    def for_analyst(self, examples: Sequence[Verified], in_chat: bool) -> Assignment:
        stable, searched = self._schemas()
        request = functools.partial(
            prompts.analyst_request,
            self.question,
            schema=searched,
            values=_fitting(self.sharing.stored(self._values()), _VALUE_TOKENS),
            examples=_fitting((self._case(e.question, e.queries) for e in examples), _EXAMPLE_TOKENS),
            memory=self.memory,
            history=self._conversation(),
            single_query=not in_chat,
        )
        return Assignment(
            said_by_user="\n".join(
                [self.question, *(turn.question for turn in self.history), *self.memory.values()]
            ),
            reference=stable,
            request=request(self.now),
            short_request=request(self.now if self._needs_the_date() else None),
            databases=[*self.reachable.knowledge, *self.reachable.down],
            choose_database=self.reachable.choose,
            schema_is_complete=not searched,
            sharing=self.sharing,
            remembers=in_chat,
            asks_why=asks_why(self.question),
        )

    def for_examiner(self, examples: Sequence[Verified], language: Language) -> Inquiry:
        return Inquiry(
            self.question,
            self.now.date(),
            language,
            earlier=self._conversation(),
            background=[*self.memory.values(), *(sql for example in examples for _, sql in example.queries)],
            follows_up=bool(self.history) and leans_on_conversation(self.question),
        )

    def for_writer(
        self, results: Sequence[ChatResult], partial: bool, language: Language
    ) -> tuple[str, Grounds]:
        """Its request, and what its figures must follow from."""
        notes = _fitting(
            dict.fromkeys(note for result in results for note in self._notes(result)), _NOTE_TOKENS
        )
        earlier = [shorten(turn.question, _PAST_TEXT_CHARS) for turn in self.history[-_QUESTIONS_FOR_WRITER:]]
        memory = {field: value for field, value in self.memory.items() if field != TOPIC_FIELD}
        queries = [shorten(result.sql, _SQL_CHARS) for result in results]
        catalogs = {name: knowledge.catalog for name, knowledge in self.reachable.knowledge.items()}
        summaries = [summary(result, catalogs.get(result.database)) for result in results]
        request = prompts.writer_request(
            self.question,
            self.now,
            earlier_questions=earlier,
            memory=memory,
            notes=notes,
            results=list(zip(queries, map(compact_json, summaries), strict=True)),
            partial=partial,
            language=language,
        )
        context = [self.question, *earlier, *memory.values(), *notes]
        return request, Grounds(summaries, queries, context, language, self.now.date())

    def _needs_the_date(self) -> bool:
        """Shown a date that the question does not need, a small model filters by it."""
        today = self.now.date()
        return any(
            periods_in(self.question, lexicon, today) != periods_in(self.question, lexicon, today - _A_YEAR)
            for lexicon in map(lexicon_of, get_args(Language))
        )

    def _schemas(self) -> tuple[str, str]:
        """Those that fit whole, and those that were searched."""
        budget = int(self.settings.prosa_schema_tokens * _SCHEMA_SHARE)
        databases, shares_rows = self.reachable.knowledge, self.sharing.shares_rows
        schemas = describe_several(
            databases, self.settings, self._search_text(), budget, with_labels=shares_rows
        )
        whole: list[str] = []
        searched: list[str] = []
        for name, schema in schemas.items():
            (whole if schema.complete else searched).append(prompts.database_section(name, schema.text))
        whole.append(prompts.databases_down(self.reachable.down))
        searched.append(prompts.other_databases([name for name in databases if name not in schemas]))
        return prompts.join_sections(*whole), prompts.join_sections(*searched)

    def _search_text(self) -> str:
        """A follow-up needs the tables of the question that it follows."""
        thread = thread_of(self.question, [turn.question for turn in self.history])
        tables = [
            table.name
            for turn in self.history[-1:]
            for query in turn.queries
            if (knowledge := self.reachable.knowledge.get(query.database))
            for table in filter(None, tables_read(query.sql, knowledge.catalog))
        ]
        return " ".join([*reversed(thread), *tables])

    def _values(self) -> Iterable[str]:
        for name, knowledge in self.reachable.knowledge.items():
            for found in knowledge.values.mentioned_in(self.question):
                column = f"{knowledge.catalog.tables[found.table].sql_name}.{quote_name(found.column)}"
                yield self._in_database(name, f"{column} = {quote_text(found.value)}")

    def _conversation(self) -> list[str]:
        turns = _fitting(map(self._past, reversed(self.history)), _HISTORY_TOKENS, at_least=1)[::-1]
        lists = (_fitting(labels_of(result), _LABEL_TOKENS) for result in self.last_results)
        return turns + self.sharing.stored(prompts.rows_shown(labels) for labels in lists if labels)

    def _past(self, turn: PastTurn) -> str:
        if turn.queries:
            return self._case(turn.question, [(query.database, query.sql) for query in turn.queries])
        # A question asked back gives the next message its meaning.
        reply = "".join(self.sharing.stored([shorten(turn.text, _PAST_TEXT_CHARS)]))
        return prompts.earlier_turn(shorten(turn.question, _PAST_TEXT_CHARS), reply=reply)

    def _case(self, question: str, queries: Sequence[tuple[str, str]]) -> str:
        lines = [
            self._in_database(database, shorten(self.sharing.sql(sql, question), _SQL_CHARS))
            for database, sql in queries
        ]
        return prompts.earlier_turn(shorten(question, _PAST_TEXT_CHARS), queries=lines)

    def _in_database(self, name: str, text: str) -> str:
        return text if [name] == list(self.reachable.knowledge) else f"[{name}] {text}"

    def _notes(self, result: ChatResult) -> Iterable[str]:
        if not (knowledge := self.reachable.knowledge.get(result.database)):
            return
        used = set(words(result.sql))
        for table in filter(None, tables_read(result.sql, knowledge.catalog)):
            for column in table.columns.values():
                if column.comment and (used.issuperset(words(column.name)) or _is_shown(column.name, result)):
                    yield _note(column.name, column.comment)
            if table.comment:
                yield _note(table.name, table.comment)


def _note(name: str, comment: str) -> str:
    return f"{name}: {shorten(one_line(comment), _NOTE_CHARS)}"


def _is_shown(name: str, result: ChatResult) -> bool:
    return any(column.name == name for column in result.columns)


def _fitting(entries: Iterable[str], budget_tokens: int, at_least: int = 0) -> list[str]:
    kept: list[str] = []
    for entry in entries:
        budget_tokens -= estimate_tokens(entry)
        if budget_tokens < 0 and len(kept) >= at_least:
            break
        kept.append(entry)
    return kept
