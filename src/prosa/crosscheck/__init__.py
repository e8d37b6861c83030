"""Reasons to doubt that a query answers its question, though it ran and passed the checks of `sql/`."""

from prosa.crosscheck.case import Inquiry
from prosa.crosscheck.examiner import Examiner

__all__ = ["Examiner", "Inquiry"]
