"""The routes, put together behind the gate."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from typing import get_args

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic.json_schema import models_json_schema
from starlette.routing import Route

from prosa.api.admission import Admission
from prosa.api.gate import NEEDS_TOKEN, Gate
from prosa.api.mcp import McpEndpoint
from prosa.api.metrics import MCP_PATHS, Metrics
from prosa.api.problems import documented, replace_default_handlers
from prosa.api.routes.account import account_routes
from prosa.api.routes.boards import board_routes
from prosa.api.routes.chat import chat_routes
from prosa.api.routes.corrections import curator_routes, verdict_routes
from prosa.api.routes.databases import database_routes
from prosa.api.routes.exports import export_routes
from prosa.api.routes.history import history_routes
from prosa.api.turns import Turns
from prosa.application import Application
from prosa.events import Event
from prosa.team.boards import Viewing
from prosa.team.deliveries import Deliveries
from prosa.team.mail import MailServer

# Requests that wait on a hung database must leave threads for the others.
_REQUEST_THREADS = 256


def create_app(application: Application) -> FastAPI:
    """Opens the store, and so may raise `SetupError`."""
    metrics, admission = Metrics(), Admission(application.settings)
    metrics.turns_in_progress.set_function(lambda: admission.in_progress)
    turns, mcp = Turns(application, admission, metrics), McpEndpoint(application, admission)
    viewing = Viewing(application.settings, application.sources, application.store)
    mail = MailServer.of(application.settings)
    sending = (
        Deliveries(application.settings, application.store, viewing, mail).running()
        if mail
        else nullcontext()
    )

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _REQUEST_THREADS
        async with mcp.sessions.run():
            with sending:
                yield
        await turns.finish_all()

    app = FastAPI(
        title="Prosa",
        summary="Ask a PostgreSQL database questions in Portuguese or English.",
        description="MCP (streamable HTTP) is at `/mcp`, behind the same tokens and roles.",
        version=version("prosa"),
        lifespan=lifespan,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Gate, application=application, metrics=metrics)
    replace_default_handlers(app, application.settings.prosa_lang)
    for router in (
        chat_routes(application, turns),
        export_routes(application, turns, viewing),
        history_routes(application),
        verdict_routes(application),
        curator_routes(application),
        board_routes(application, viewing),
        account_routes(application),
        database_routes(application),
    ):
        app.include_router(router, dependencies=[NEEDS_TOKEN], responses=documented(401, 413, 422, 500))
    # No GET: with no session, the server has nothing to push.
    app.router.routes += [Route(path, mcp, methods=["POST"]) for path in MCP_PATHS]

    @app.get("/healthz", tags=["operations"])
    async def health() -> dict[str, str]:
        """The process is up. It says nothing of the databases, whose trouble a restart would not mend."""
        return {"status": "ok"}

    @app.get(
        "/metrics",
        tags=["operations"],
        dependencies=[NEEDS_TOKEN],
        responses={200: {"content": {"text/plain": {}}}, **documented(401)},
        response_class=Response,
    )
    async def report_metrics() -> Response:
        """This process's counters, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    _document_events(app)
    return app


def _document_events(app: FastAPI) -> None:
    """FastAPI finds only the models that routes return, and not those inside a stream."""
    describe_routes = app.openapi

    def describe() -> dict[str, object]:
        _, events = models_json_schema(
            [(event_type, "serialization") for event_type in get_args(Event)],
            ref_template="#/components/schemas/{model}",
        )
        document = describe_routes()
        document["components"]["schemas"] = events["$defs"] | document["components"]["schemas"]
        return document

    app.openapi = describe  # type: ignore[method-assign]
