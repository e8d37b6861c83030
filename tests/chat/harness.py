"""A whole application on a real database, with a scripted model, asked as a front end would ask it."""

from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from prosa.application import Application, open_application
from prosa.core.caller import Caller
from prosa.core.settings import Settings
from prosa.events import Answer, Failure
from tests.support.postgres import create_database
from tests.support.providers import ScriptedModel

ANA = Caller("ana")
FAILED = "Falha ao processar com o agente."
COUNT = "SELECT count(*) AS total FROM pedidos"
SHOP = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text, cidade text);
CREATE TABLE pedidos (id int PRIMARY KEY, cliente_id int REFERENCES clientes, valor int, dia date);
CREATE TABLE itens (pedido_id int REFERENCES pedidos, quantidade int);
COMMENT ON COLUMN pedidos.valor IS 'em centavos {a} {input} {tools}';
INSERT INTO clientes VALUES (1, 'Zuleica Prado', 'São Paulo'), (2, 'Teodoro Maia', 'São Paulo'),
    (3, 'Ivone Brito', 'Santos');
INSERT INTO pedidos VALUES (1, 1, 73519, '2025-03-01'), (2, 1, 200, '2026-03-01'), (3, 3, 300, '2026-04-01');
INSERT INTO itens VALUES (1, 1), (1, 2), (1, 3);
"""


@dataclass
class Turn:
    events: list

    @property
    def ending(self):
        return self.events[-1]

    @property
    def rows(self):
        return [result.rows for result in self.ending.results]

    @property
    def failed(self):
        return isinstance(self.ending, Failure) and self.ending.message == FAILED

    @property
    def seen(self):
        """All that reached the user."""
        return "\n".join(event.model_dump_json() for event in self.events)

    def of(self, name):
        return [event for event in self.events if event.event == name]


@dataclass
class Session:
    application: Application
    model: ScriptedModel | None

    def ask(self, question, script=(), *, caller=ANA, after=None, on_event=None, **options):
        if self.model and script is not None:
            self.model.play(script)
        if after:
            options["conversation_id"] = after.ending.conversation_id
        turn = Turn([])

        def emit(event):
            turn.events.append(event)
            if on_event:
                on_event(event)

        assert self.application.chat.ask(question, caller, emit, **options) is turn.ending
        assert len(turn.of("final") + turn.of("error")) == 1
        if isinstance(turn.ending, Answer):
            assert "".join(token.text for token in turn.of("token")) == turn.ending.text
        return turn

    def mark(self, turn, user="ana", question=None):
        return self.store.verified.mark(user, turn.ending.results[0].id, question)

    @property
    def store(self):
        return self.application.store

    @property
    def requests(self):
        assert not self.model.rejections
        return self.model.requests

    @property
    def log(self):
        return (self.application.settings.prosa_home / "support.log").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def shop_url(server):
    """Shared: do not change it."""
    return create_database(server, SHOP)


@pytest.fixture
def start(shop_url, monkeypatch):
    """`start(*urls, provider="openai", **settings)` gives a `Session`; `provider=None` has no model."""
    monkeypatch.setattr("prosa.llm.faults._FIRST_PAUSE_SECONDS", 0)
    with ExitStack() as stack:

        def open_session(*urls, provider="openai", **overrides):
            model = stack.enter_context(ScriptedModel((), provider)) if provider else None
            settings = Settings.load(**(model.settings if model else {}) | overrides)
            return Session(
                stack.enter_context(open_application(settings, urls or [f"loja={shop_url}"])), model
            )

        yield open_session


@pytest.fixture
def shop(start):
    return start()
