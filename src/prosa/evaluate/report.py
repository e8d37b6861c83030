"""A run's figures, for programs and for people."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from rich import box
from rich.table import Table
from rich.text import Text

from prosa.evaluate.measures.measure import Figures, Measure, Outcome, Share, Trial

# Shown only when they are not zero.
_RARE = ("unjudged", "verified", "crashed")


@dataclass(frozen=True)
class Section:
    measure: str
    title: str
    all: Figures
    by: str
    groups: dict[str, Figures]
    trials: list[Outcome]


def field_text(trial: Trial, field: str) -> str:
    value = trial.fields.get(field)
    if value is None:
        return "-"
    return value if isinstance(value, str) else json.dumps(value)


def summarise(measure: Measure, trials: Sequence[Trial], outcomes: Sequence[Outcome], by: str) -> Section:
    groups: dict[str, list[Outcome]] = defaultdict(list)
    listed = []
    for trial, outcome in zip(trials, outcomes, strict=True):
        groups[field_text(trial, by)].append(outcome)
        model = {"model": trial.model} if trial.model else {}
        listed.append({"id": trial.question.id, "question": trial.question.question, **model, **outcome})
    figures = {name: measure.summarise(group) for name, group in sorted(groups.items())}
    return Section(measure.name, measure.title, measure.summarise(outcomes), by, figures, listed)


def as_json(sections: Sequence[Section]) -> str:
    return json.dumps(
        {section.measure: asdict(section) for section in sections}, ensure_ascii=False, indent=1
    )


def as_table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    names = [name for name, figure in section.all.items() if figure or name not in _RARE]
    table.add_column(Text(section.by))
    for name in names:
        table.add_column(name.replace("_", "\n"), justify="right")
    for group, figures in section.groups.items() if len(section.groups) > 1 else ():
        table.add_row(Text(group), *(_cell(figures[name]) for name in names))
    table.add_row("all", *(_cell(section.all[name], counts=True) for name in names), style="bold")
    return table


def _cell(figure: Share | float | None, counts: bool = False) -> str:
    if not isinstance(figure, Share):
        return "-" if figure is None else f"{figure:,}"
    if not figure.of:
        return "-"
    return f"{figure.percent}%" + (f"\n{figure.count}/{figure.of}" if counts else "")
