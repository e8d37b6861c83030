"""What differs for a model that writes its SQL as text: when it is stopped, asked again, and doubted."""

import json

from prosa.agents import prompts
from prosa.agents.policy import Doubted, Outcome, QueryFailed
from prosa.agents.sql_in_text import has_ended
from prosa.llm.attempt import Message
from prosa.llm.errors import BadReplyError
from prosa.llm.model import Reply
from prosa.llm.reasoning import strip_reasoning

# Later tries are slow, and seldom right.
MAX_STEPS = 3

_LONGEST_REPLY_CHARS = 4000
# A small model's queries below this were mostly wrong, and those above it mostly right.
_LEAST_LIKELIHOOD = 0.02


def is_whole(text: str) -> bool:
    if len(visible := strip_reasoning(text)) > _LONGEST_REPLY_CHARS:
        raise BadReplyError("The reply does not end.")
    return has_ended(visible)


def was_a_guess(reply: Reply, sql: str) -> bool:
    return reply.likelihood(sql) < _LEAST_LIKELIHOOD


def fault_of(step: list[Outcome], answer: str) -> str:
    """What was wrong with the step's only query. `answer` is what the tool said of it."""
    match step:
        case [QueryFailed(kind=kind)]:
            return str(json.loads(answer).get("detail") or kind)
        case [Doubted(result=result, is_one_of_several=False)]:
            return " ".join(warning.detail or warning.kind for warning in result.warnings)
    return ""


def without_last_query(messages: list[Message], fault: str) -> list[Message]:
    """Shown its wrong query, a small model apologises and sends it again. So it is only told the fault."""
    *earlier, last = messages
    advice = prompts.TRY_AFRESH.format(fault=fault.rstrip("."))
    return [*earlier, last | {"content": prompts.join_sections(last["content"], advice)}]
