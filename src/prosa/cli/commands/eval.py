"""`prosa eval`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from prosa.cli.options import Databases, Demo

# Wider than any table: a figure that is cut to fit the screen is worse than a line that wraps.
_WIDTH = 300


class MeasureName(StrEnum):
    ANSWERS = "answers"
    GOLD = "gold"
    RECALL = "recall"
    REPLAY = "replay"


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate_pack)


def evaluate_pack(
    pack: Annotated[
        Path | None, typer.Argument(metavar="[PACK]", help="A folder with questions.jsonl.")
    ] = None,
    team: Annotated[
        bool, typer.Option("--team", help="Ask the team's verified questions instead of a pack.")
    ] = False,
    db: Databases = None,
    demo: Demo = False,
    measure: Annotated[
        list[MeasureName] | None, typer.Option(help="Only this one; repeatable. By default, all that apply.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Only these questions, such as lang=pt.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first questions.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Group by this, not by category: lang, db, model.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Recall: how many tables count as found.")] = 15,
    catalog: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Recall: search this database, which has each db as a schema."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Questions at a time.")] = 1,
    restart: Annotated[
        bool, typer.Option("--restart/--resume", help="What to do with a run that was stopped.")
    ] = False,
    misses: Annotated[bool, typer.Option("--misses", help="List what went wrong.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure and trial as JSON.")] = False,
) -> None:
    """Measure Prosa on questions with known answers."""
    if team == bool(pack):
        raise typer.BadParameter("Give either a PACK or --team.")
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress
    from rich.text import Text

    from prosa.cli.terminal import printable
    from prosa.core.settings import Settings
    from prosa.evaluate import report
    from prosa.evaluate.runner import Plan, evaluate

    plan = Plan(pack, db or (), demo, measure or (), only or (), limit, by, top, catalog, jobs, restart)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty()) as progress:
        sections = evaluate(plan, Settings.load(), progress)
    if as_json:
        sys.stdout.buffer.write(report.as_json(sections).encode() + b"\n")
        return
    for section in sections:
        Console(width=_WIDTH).print(Text(section.title, "bold"), report.as_table(section), "")
        for trial in section.trials if misses else ():
            if trial["miss"]:
                print(printable(f"{trial['id']}  {trial['question']}\n  {' '.join(trial['miss'].split())}\n"))
