"""`prosa users`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from prosa.cli.options import Databases, Demo

if TYPE_CHECKING:
    from prosa.store.users import Users

Name = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]


def register(app: typer.Typer) -> None:
    users = typer.Typer(no_args_is_help=True, help="Manage who may use the API, and their tokens.")
    app.add_typer(users, name="users")

    @users.command()
    def add(
        name: Name,
        role: Annotated[
            str | None, typer.Option(help="The PostgreSQL role that sees the data for them.")
        ] = None,
        db: Databases = None,
        demo: Demo = False,
    ) -> None:
        """Add a user and print their token, once."""
        with _open_users() as store:
            token = store.add(name, role)
            try:
                for line in _review_role(role, db or (), demo) if role else ():
                    typer.echo(line, err=True)
            finally:
                typer.echo(f"Added {name}. Their token is shown only now: {token}")

    @users.command("list")
    def list_users() -> None:
        """List the users and their roles."""
        with _open_users() as store:
            listed = store.all()
        if not listed:
            typer.echo("There are no users. Add one with: prosa users add NAME", err=True)
        width = max((len(user.name) for user in listed), default=0)
        for user in listed:
            role = f"role {user.role}" if user.role else "no role"
            typer.echo(f"{user.name:{width}}  added {user.created_at.astimezone():%Y-%m-%d}  {role}")

    @users.command()
    def rotate(name: Name) -> None:
        """Revoke a user's token and sessions, keep their data, and print a new token."""
        with _open_users() as store:
            typer.echo(f"The old token no longer works. The new one is shown only now: {store.rotate(name)}")

    @users.command()
    def remove(name: Name) -> None:
        """Revoke a user's token, and erase their memory, conversations and marks."""
        with _open_users() as store:
            store.remove(name)
        typer.echo(f"Removed {name}.")


@contextmanager
def _open_users() -> Iterator["Users"]:
    from prosa.core.settings import Settings
    from prosa.store import open_store

    with closing(open_store(Settings.load())) as store:
        yield store.users


def _review_role(role: str, urls: Sequence[str], demo: bool) -> Iterator[str]:
    """Warnings only: the role may be created later, and until it can be set the user sees nothing."""
    from prosa.application import open_application
    from prosa.cli.role_review import review_role
    from prosa.core.errors import SetupError
    from prosa.core.settings import Settings
    from prosa.core.support_log import redact

    try:
        with open_application(Settings.load(), urls, demo) as application:
            for source in application.sources:
                yield from map(redact, review_role(source, role))
    except SetupError as error:
        yield f"The role was not checked. {redact(str(error))}"
