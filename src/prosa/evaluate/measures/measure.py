"""What every measure provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from prosa.core.caller import OWNER
from prosa.evaluate.bench import Bench
from prosa.evaluate.pack import Prediction, Question

_INDEX_SECONDS = 60

Outcome = dict[str, Any]
"""What happened in one trial, as JSON."""


@dataclass(frozen=True)
class Trial:
    question: Question
    sql: str = ""
    """For a measure that runs given SQL."""
    model: str | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """What it can be grouped by."""
        return self.question.model_dump() | {"model": self.model}


@dataclass(frozen=True)
class Share:
    count: int
    of: int
    percent: float | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "percent", round(100 * self.count / self.of, 1) if self.of else None)


Figures = dict[str, Share | float | None]


def share(outcomes: Sequence[Outcome], counts: Callable[[Outcome], object]) -> Share:
    return Share(sum(bool(counts(outcome)) for outcome in outcomes), len(outcomes))


def percentile(values: Iterable[float], percent: int) -> float | None:
    ranked = sorted(values)
    return round(ranked[(len(ranked) - 1) * percent // 100], 1) if ranked else None


class Measure(ABC):
    name: ClassVar[str]
    title: str

    @abstractmethod
    def trials(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> list[Trial]: ...

    def database_of(self, trial: Trial) -> str | None:
        return trial.question.db

    def prepare(self, bench: Bench, databases: Sequence[str | None]) -> None:
        """Do what is done once, so that no trial's time or result depends on its turn."""
        for name in databases:
            knowledge = bench.source(name).knowledge(OWNER)
            knowledge.values.wait(_INDEX_SECONDS)
            knowledge.joins.wait(_INDEX_SECONDS)

    @abstractmethod
    def run(self, trial: Trial, bench: Bench) -> Outcome:
        """Includes `miss`: why the trial went badly, or None."""

    @abstractmethod
    def summarise(self, outcomes: Sequence[Outcome]) -> Figures: ...
