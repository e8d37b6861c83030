"""What the measures work with."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from prosa.application import open_application
from prosa.core.cancellation import Cancellation
from prosa.core.errors import SetupError, ToolError
from prosa.core.settings import Settings
from prosa.evaluate.judge import Judge
from prosa.evaluate.loading import load_databases
from prosa.evaluate.pack import Pack
from prosa.query.source import Source
from prosa.query.sources import Sources


@dataclass(frozen=True)
class Bench:
    settings: Settings
    sources: Sources
    judges: dict[str, Judge]
    cancellation: Cancellation
    cleanup: ExitStack

    def source(self, name: str | None) -> Source:
        try:
            return self.sources.get(name)
        except ToolError:
            asked = f"the database {name}" if name else 'no database (it has no "db")'
            raise SetupError(
                f"A question is for {asked}, and those given are {', '.join(self.sources.names)}. "
                'Correct its "db", or name yours with --db NAME=URL.'
            ) from None


@contextmanager
def open_bench(
    pack: Pack, names: Sequence[str | None], settings: Settings, urls: Sequence[str], demo: bool
) -> Iterator[Bench]:
    """On the databases given, else on the pack's own, else on those of the settings."""
    with ExitStack() as cleanup:
        if not urls and not demo and pack.dumps():
            wanted = pack.dumps() if None in names else [name for name in names if name]
            urls = cleanup.enter_context(load_databases(pack, wanted, settings))
        application = cleanup.enter_context(open_application(settings, urls, demo))
        settings, sources, cancellation = application.settings, application.sources, Cancellation()
        judges = {source.name: Judge(source, cancellation) for source in sources}
        bench = Bench(settings, sources, judges, cancellation, cleanup)
        for name in names:
            bench.source(name).database.check_connection()
        yield bench
