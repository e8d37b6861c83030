"""What a tool is, apart from any transport."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages import Language

# Some providers answer 400 to anything more: anyOf, default, title, additionalProperties.
_PORTABLE_KEYWORDS = ("type", "description", "enum")


@dataclass(frozen=True, slots=True)
class Call:
    """Comes from the transport, never from the arguments."""

    caller: Caller
    cancellation: Cancellation = field(default_factory=Cancellation)
    language: Language | None = None
    """The asker's, where a question shows it."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    handler: Callable[[Any, Call], object]
    """Blocks; takes the validated arguments, and returns what becomes JSON."""
    read_only: bool = True

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        properties = {
            name: {keyword: argument[keyword] for keyword in _PORTABLE_KEYWORDS if keyword in argument}
            for name, argument in schema["properties"].items()
        }
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}

    def run(self, arguments: Mapping[str, Any], call: Call) -> object:
        # Models often send null for an argument that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            validated = self.arguments.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, problems) from None
        return self.handler(validated, call)
