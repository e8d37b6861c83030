"""Questions that compare. The comparing words are taken off, and the engine reads what is left."""

from prosa.direct.comparing.conversation import read_with_comparisons
from prosa.direct.comparing.cues import asks_why, only_compares
from prosa.direct.comparing.readings import Compared, with_empty_periods

__all__ = ["Compared", "asks_why", "only_compares", "read_with_comparisons", "with_empty_periods"]
