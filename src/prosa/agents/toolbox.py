"""The analyst's tool calls: what each one tells the user, and what it tells the model."""

from typing import Any

from prosa.agents import prompts
from prosa.agents.assignment import Assignment, Observer
from prosa.agents.bridge import Bridge
from prosa.agents.digest import compact_json, digest, outline
from prosa.agents.doubts import Doubts
from prosa.agents.exchange import Message
from prosa.agents.sql_in_text import unfence
from prosa.errors import ErrorKind
from prosa.results import Result
from prosa.support_log import record_failure
from prosa.text import words
from prosa.tools.tool import Call

_DIGEST_TOKENS = 1000
_TRUE = (True, "true", "True", "1")


class Toolbox:
    def __init__(self, bridge: Bridge, assignment: Assignment, call: Call, observer: Observer) -> None:
        self._bridge, self._assignment, self._call, self._observer = bridge, assignment, call, observer
        withheld = {"buscar_valores": not assignment.share_rows, "gravar_memoria": not assignment.remembers}
        self.names = [name for name in bridge.tools if not withheld.get(name)]
        self.shown: set[tuple[str, str]] = set()
        self.last_error: ErrorKind | None = None
        self.part_failed = False
        """Whether a query failed in the last step that sent any for the user."""
        self.saved: list[str] = []
        self.unsaved_fields: set[str] = set()
        self._doubts = Doubts()
        self._promised_more = False
        self._told: list[str] = []
        """What the tools over the data have answered; the model has read those of earlier steps."""
        self._read = 0
        self._queries = self._answers = self._loose_ends = 0

    def declarations(self) -> list[Message]:
        """Only the tools that can help, with only the arguments that can."""
        needless = ["descrever_schema"] if self._assignment.schema_is_complete else []
        return [self._declare(n) for n in prompts.TOOL_DESCRIPTIONS if n in self.names and n not in needless]

    def begin_step(self) -> None:
        self._doubts.begin_step()
        self._read = len(self._told)
        self._queries = self._answers = self._loose_ends = 0

    @property
    def step_settles_it(self) -> bool:
        return self._answers > 0 and not self._loose_ends

    @property
    def has_results(self) -> bool:
        return bool(self.shown or self._doubts.held)

    @property
    def owes_a_query(self) -> bool:
        return not self.shown or self.part_failed or self._promised_more or bool(self._doubts.held)

    def leave_loose_end(self) -> None:
        self._loose_ends += 1

    def use(self, name: str, arguments: dict[str, Any]) -> str:
        if name == "gravar_memoria":
            return compact_json(self._remember(arguments))
        told = self._query(arguments) if name == "executar_sql" else self._look_up(name, arguments)
        self._told.append(compact_json(told))
        return self._told[-1]

    def reject(self, name: str, arguments: object) -> None:
        reference = record_failure(
            "the model called a tool that it does not have", tool=name, arguments=arguments
        )
        self._report({"kind": ErrorKind.INVALID_ARGUMENTS, "reference": reference})

    def show_doubted(self) -> None:
        """The analyst stood by these, or ran out of steps: the user sees them with their warnings."""
        for database, result in self._doubts.held.values():
            self._show(database, result)

    def _look_up(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        self.leave_loose_end()
        database = self._assignment.choose_database(str(arguments.get("database_name") or ""), "")
        payload, failed = self._bridge.call(name, arguments | {"database_name": database}, self._call)
        payload.pop("tables", None)  # the schema's text names them again
        return self._report(payload) if failed else payload

    def _query(self, arguments: dict[str, Any]) -> dict[str, Any]:
        sql = unfence(str(arguments.get("sql") or ""))
        database = self._assignment.choose_database(str(arguments.get("database_name") or ""), sql)
        exploratory, more = (arguments.get(flag) in _TRUE for flag in ("exploratory", "more_to_come"))
        self._observer.querying()
        payload, failed = self._bridge.call(
            "executar_sql", {"sql": sql or None, "database_name": database}, self._call
        )
        if not exploratory:
            self.part_failed = failed or (self.part_failed and self._queries > 0)
            self._promised_more = more
            self._queries += 1
            if failed:
                self._doubts.note_failure(sql)
        if failed:
            self._observer.ran_unseen(database, sql, None, payload["kind"])
            return self._report(payload)
        result = Result.model_validate(payload)
        told = self._describe(result)
        if exploratory or more:
            self.leave_loose_end()
        if exploratory:
            self._observer.ran_unseen(database, result.sql, len(result.rows), "exploratory")
        elif not self._doubts.settle(result.sql) and result.warnings:
            self.leave_loose_end()
            self._doubts.hold(database, result)
            self._observer.ran_unseen(database, result.sql, len(result.rows), "flagged")
            told["status"] = prompts.DOUBTED
        else:
            self._answers += 1
            self._show(database, result)
        return told

    def _describe(self, result: Result) -> dict[str, Any]:
        share = self._assignment.share_rows
        told = digest(result, _DIGEST_TOKENS) if share else outline(result) | {"rows": prompts.ROWS_WITHHELD}
        if result.warnings:
            # A warning's message is for the user, and may quote a stored value.
            told["warnings"] = [w.detail or (w.message if share else w.kind) for w in result.warnings]
        return told

    def _show(self, database: str, result: Result) -> None:
        if (database, result.sql) not in self.shown:
            self.shown.add((database, result.sql))
            self._observer.show(database, result)

    def _remember(self, arguments: dict[str, Any]) -> dict[str, Any]:
        field, value = str(arguments.get("field")), str(arguments.get("value"))
        if self._repeats_a_tool(value):
            reference = record_failure("the model tried to remember a tool's text", field=field, value=value)
            payload, failed = {"detail": prompts.MEMORY_FROM_USER_ONLY, "reference": reference}, True
        else:
            payload, failed = self._bridge.call("gravar_memoria", arguments, self._call)
        if failed:
            self.leave_loose_end()
            self.unsaved_fields.add(field)
            self._observer.tool_failed(ErrorKind.MEMORY, payload.pop("reference", None))
        else:
            self.saved.append(value)
            self.unsaved_fields.discard(field)
            self._observer.remembered(field, value)
        return payload

    def _repeats_a_tool(self, value: str) -> bool:
        """The user sees each write and later prompts obey it, so none may come from an error or a row."""
        unsaid = set(words(value)).difference(words(self._assignment.said_by_user))
        return any(len(word) > 3 for word in unsaid.intersection(words(" ".join(self._told[: self._read]))))

    def _report(self, error: dict[str, Any]) -> dict[str, Any]:
        self.leave_loose_end()
        self.last_error = ErrorKind(error["kind"])
        self._observer.tool_failed(self.last_error, error.pop("reference", None))
        return error

    def _declare(self, name: str) -> Message:
        schema = self._bridge.tools[name].inputSchema
        properties = {}
        for argument, declared in schema["properties"].items():
            if argument != "limit" and (argument != "database_name" or len(self._assignment.databases) > 1):
                properties[argument] = {key: declared[key] for key in ("type", "enum") if key in declared}
                if description := prompts.ARGUMENT_DESCRIPTIONS.get(argument):
                    properties[argument]["description"] = description
        required = [argument for argument in properties if argument not in prompts.ARGUMENT_DESCRIPTIONS]
        parameters = {"type": "object", "properties": properties, "required": required}
        function = {"name": name, "description": prompts.TOOL_DESCRIPTIONS[name], "parameters": parameters}
        return {"type": "function", "function": function}
