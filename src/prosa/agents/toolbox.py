"""The analyst's tool calls: what each one tells the user, and what it tells the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from prosa.agents import policy, prompts
from prosa.agents.assignment import Assignment, Observer
from prosa.agents.bridge import Bridge
from prosa.agents.policy import Doubted, Looked, Memorised, Outcome, QueryFailed, Shown, Steps
from prosa.core.errors import ErrorKind
from prosa.core.messages.chat import MODEL_UNSURE
from prosa.core.results import QueryWarning, Result
from prosa.core.support_log import record_failure
from prosa.crosscheck import Examiner
from prosa.language.folding import words
from prosa.query.digest import compact_json
from prosa.sql.fences import unfence
from prosa.tools.tool import Call

Json = dict[str, Any]

_DIGEST_TOKENS = 1000
_TRUE = (True, "true", "True", "1")


@dataclass(frozen=True, slots=True)
class Toolbox:
    bridge: Bridge
    assignment: Assignment
    call: Call
    observer: Observer
    examiner: Examiner
    guesses: set[str] = field(default_factory=set)
    """The queries that the model itself thought unlikely."""

    def declarations(self) -> list[Json]:
        """The tools that it may call, with only the arguments that can help."""
        allowed = {
            "buscar_valores": self.assignment.sharing.shares_rows,
            "gravar_memoria": self.assignment.remembers,
        }
        return [self._declare(name) for name in prompts.TOOL_DESCRIPTIONS if allowed.get(name, True)]

    def can_help(self, tool: str) -> bool:
        helps = {
            "descrever_schema": not self.assignment.schema_is_complete,
            "explicar_variacao": self.assignment.asks_why,
        }
        return helps.get(tool, True)

    def use(
        self, tool: str, arguments: Json, steps: Steps, told: Sequence[str], is_last: bool
    ) -> tuple[Outcome, Json]:
        """What came of the call, and what the model is told. `told` is what it has read from tools,
        and `is_last` says that no query follows in this step."""
        if tool == "gravar_memoria":
            return self._remember(arguments, told)
        if tool == "executar_sql":
            return self._query(arguments, steps, is_last)
        return (
            self._explain(arguments, steps) if tool == "explicar_variacao" else self._look_up(tool, arguments)
        )

    def reject(self, tool: str, arguments: Json) -> Looked:
        reference = record_failure(
            "the model called a tool that it does not have", tool=tool, arguments=arguments
        )
        return Looked(self._report({"kind": ErrorKind.INVALID_ARGUMENTS, "reference": reference}))

    def show(self, database: str, result: Result, steps: Steps) -> None:
        if not policy.was_shown(steps, database, result.sql):
            self.observer.show(database, result)

    def _look_up(self, tool: str, arguments: Json) -> tuple[Outcome, Json]:
        database = self.assignment.choose_database(str(arguments.get("database_name") or ""), "")
        payload, failed = self.bridge.call(tool, arguments | {"database_name": database}, self.call)
        payload.pop("tables", None)  # the schema's text names them again
        return Looked(
            self._report(payload) if failed else None, compact_json(payload.get("values", ""))
        ), payload

    def _explain(self, arguments: Json, steps: Steps) -> tuple[Outcome, Json]:
        database = self.assignment.choose_database(str(arguments.get("database_name") or ""), "")
        self.observer.querying()
        payload, failed = self.bridge.call(
            "explicar_variacao", arguments | {"database_name": database}, self.call
        )
        if failed:
            return Looked(self._report(payload)), payload
        result = Result.model_validate(payload["results"][0])
        self.show(database, result, steps)
        return Shown(database, result), self._tell(result)

    def _query(self, arguments: Json, steps: Steps, is_last: bool) -> tuple[Outcome, Json]:
        sql = unfence(str(arguments.get("sql") or ""))
        database = self.assignment.choose_database(str(arguments.get("database_name") or ""), sql)
        exploratory, more = (arguments.get(flag) in _TRUE for flag in ("exploratory", "more_to_come"))
        self.observer.querying()
        payload, failed = self.bridge.call(
            "executar_sql", {"sql": sql or None, "database_name": database}, self.call
        )
        if failed:
            self.observer.ran_unseen(database, sql, None, payload["kind"])
            kind = self._report(payload)
            return Looked(kind) if exploratory else QueryFailed(sql, kind, more), payload
        result = Result.model_validate(payload)
        if not exploratory:
            return self._judge(database, result, steps, more, is_last, sql in self.guesses)
        self.observer.ran_unseen(database, result.sql, len(result.rows), "exploratory")
        return Looked(values=self._values_in(result)), self._tell(result)

    def _judge(
        self, database: str, result: Result, steps: Steps, more: bool, is_last: bool, is_a_guess: bool
    ) -> tuple[Outcome, Json]:
        others = policy.other_results(steps, result)
        seen = [*policy.values_seen(steps), *map(self._values_in, others)]
        verdict = self.examiner.examine(database, result, others, seen=seen, is_last=is_last and not more)
        result.warnings, unanswered = verdict.warnings, verdict.unanswered if is_last else ""
        told = self._tell(result)
        if result.warnings and not policy.is_second_version(steps, result):
            self.observer.ran_unseen(database, result.sql, len(result.rows), "flagged")
            return Doubted(database, result, more, unanswered, verdict.has_parts), told | {
                "status": prompts.DOUBTED
            }
        if is_a_guess and not result.warnings:
            message = MODEL_UNSURE.say(self.examiner.settings.prosa_lang)
            result.warnings.append(QueryWarning(kind="model_unsure", message=message))
        self.show(database, result, steps)
        if unanswered and self.assignment.remembers and not policy.was_reminded(steps, unanswered):
            more, told["status"] = True, prompts.STILL_UNANSWERED.format(part=unanswered)
        return Shown(database, result, more, unanswered), told

    def _tell(self, result: Result) -> Json:
        warnings = [warning.detail or warning.kind for warning in result.warnings]
        return self.assignment.sharing.result(result, _DIGEST_TOKENS) | (
            {"warnings": warnings} if warnings else {}
        )

    def _values_in(self, result: Result) -> str:
        told = self.assignment.sharing.result(result, _DIGEST_TOKENS)
        return compact_json(told.get("rows") or told.get("first_rows"))

    def _remember(self, arguments: Json, told: Sequence[str]) -> tuple[Outcome, Json]:
        field, value = str(arguments.get("field")), str(arguments.get("value"))
        # The user sees each write and later prompts obey it, so none may come from an error or a row.
        unsaid = set(words(value)).difference(words(self.assignment.said_by_user))
        if any(len(word) > 3 for word in unsaid.intersection(words(" ".join(told)))):
            reference = record_failure("the model tried to remember a tool's text", field=field, value=value)
            payload, failed = {"detail": prompts.MEMORY_FROM_USER_ONLY, "reference": reference}, True
        else:
            payload, failed = self.bridge.call("gravar_memoria", arguments, self.call)
        if failed:
            self.observer.tool_failed(ErrorKind.MEMORY, payload.pop("reference", None))
        else:
            self.observer.remembered(field, value)
        return Memorised(field, value, saved=not failed), payload

    def _report(self, error: Json) -> ErrorKind:
        kind = ErrorKind(error["kind"])
        self.observer.tool_failed(kind, error.pop("reference", None))
        return kind

    def _declare(self, tool: str) -> Json:
        properties = {}
        for argument, declared in self.bridge.tools[tool].inputSchema["properties"].items():
            if argument != "limit" and (argument != "database_name" or len(self.assignment.databases) > 1):
                properties[argument] = {key: declared[key] for key in ("type", "enum") if key in declared}
                if description := prompts.ARGUMENT_DESCRIPTIONS.get(argument):
                    properties[argument] |= {"description": description, "default": False}
        schema = {"type": "object", "properties": properties}
        return {"name": tool, "description": prompts.TOOL_DESCRIPTIONS[tool], "inputSchema": schema}
