"""`buscar_dados_sql`: the tool that takes a question rather than SQL."""

from collections.abc import Callable

from pydantic import Field

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.tools.data import OnDatabase
from prosa.tools.tool import Call, Tool

FindRows = Callable[[str, str | None, Caller, Cancellation], Result]


class QuestionArguments(OnDatabase):
    query: str = Field(pattern=r"\S", description="The question, in Portuguese or English. Not SQL.")


def question_tool(find_rows: FindRows, settings: Settings) -> Tool:
    def answer(arguments: QuestionArguments, call: Call) -> Result:
        if len(arguments.query) > (limit := settings.prosa_max_question_chars):
            raise ToolError(ErrorKind.INVALID_ARGUMENTS, f"query: at most {limit} characters")
        return find_rows(arguments.query, arguments.database_name or None, call.caller, call.cancellation)

    return Tool(
        "buscar_dados_sql",
        "Answer a plain-language question about the data with the rows and the SQL that found them.",
        QuestionArguments,
        answer,
    )
