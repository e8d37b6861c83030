"""`prosa users`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from prosa.cli.options import Databases, Demo

if TYPE_CHECKING:
    from prosa.store.users import Users

Name = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]
Email = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where the boards they subscribe to go.")]
_CURATOR = "Reads everyone's flagged questions and their SQL, and verifies questions for the team."


def register(app: typer.Typer) -> None:
    users = typer.Typer(no_args_is_help=True, help="Manage who may use the API, and their tokens.")
    app.add_typer(users, name="users")

    @users.command()
    def add(
        name: Name,
        role: Annotated[
            str | None, typer.Option(help="The PostgreSQL role that sees the data for them.")
        ] = None,
        curator: Annotated[bool, typer.Option("--curator", help=_CURATOR)] = False,
        email: Email = None,
        db: Databases = None,
        demo: Demo = False,
    ) -> None:
        """Add a user and print their token, once."""
        with _open_users() as store:
            token = store.add(name, role, curator=curator, email=email)
            try:
                for line in _review_role(role, db or (), demo) if role else ():
                    typer.echo(line, err=True)
            finally:
                typer.echo(f"Added {name}. Their token is shown only now: {token}")

    @users.command("set")
    def change(
        name: Name,
        curator: Annotated[bool | None, typer.Option("--curator/--no-curator", help=_CURATOR)] = None,
        email: Email = None,
    ) -> None:
        """Change whether a user is a curator, or their e-mail address. An empty address removes it."""
        if curator is None and email is None:
            raise typer.BadParameter("Give --curator, --no-curator or --email.")
        with _open_users() as store:
            store.change(name, curator=curator, email=email)
        typer.echo(f"Changed {name}.")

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
            facts = "  ".join(filter(None, [role, "curator" if user.curator else None, user.email]))
            typer.echo(f"{user.name:{width}}  added {user.created_at.astimezone():%Y-%m-%d}  {facts}")

    @users.command()
    def rotate(name: Name) -> None:
        """Revoke a user's token and sessions, keep their data, and print a new token."""
        with _open_users() as store:
            typer.echo(f"The old token no longer works. The new one is shown only now: {store.rotate(name)}")

    @users.command()
    def remove(name: Name) -> None:
        """Revoke a user's token, and erase their memory, conversations, marks, verdicts and boards."""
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
