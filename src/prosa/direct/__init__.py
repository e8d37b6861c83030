"""Questions answered without a model."""

from prosa.direct.engine import read_question, starter_questions
from prosa.direct.outcomes import Declined, Reading

__all__ = ["Declined", "Reading", "read_question", "starter_questions"]
