"""Options that several commands share."""

from typing import Annotated

import typer

Databases = Annotated[
    list[str] | None,
    typer.Option(
        "--db", metavar="URL", help="A PostgreSQL URL, or NAME=URL. Repeat it for several databases."
    ),
]
Demo = Annotated[
    bool,
    typer.Option(
        "--demo", help="Use the demo databases, on an embedded PostgreSQL. Add --db erp for its ERP."
    ),
]
