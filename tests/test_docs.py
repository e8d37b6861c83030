"""What the manual names exists, and what a user can set, run or call is in the manual."""

import ast
import asyncio
import inspect
import json
import re
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest
import yaml
from mcp.shared.memory import create_connected_server_and_client_session
from typer.main import get_command

from prosa.api.app import create_app
from prosa.api.metrics import Metrics
from prosa.application import open_application
from prosa.catalog.notes.files import notes_path
from prosa.cli.main import build_app
from prosa.client import Client
from prosa.core.caller import OWNER
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind
from prosa.core.messages.misfits import MISFITS
from prosa.core.messages.warnings import WARNINGS
from prosa.core.settings import _NETWORK, Settings
from prosa.evaluate.pack import read_pack
from prosa.events import Answer, ChartKind, ChatResult, Event
from tests.support.postgres import create_database

ROOT = Path(__file__).parents[1]
FILES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/packs/*.md")]
PAGES = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in FILES}
EVERYTHING = "\n".join(PAGES.values())
MANUAL = "\n".join(text for name, text in PAGES.items() if name != "CHANGELOG.md")
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SETTINGS = {name.upper() for name in Settings.model_fields} | set(_NETWORK)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
# What the example of a notes file is about.
LOJA = """
CREATE TABLE sa1010 (a1_cod text, a1_loja text, a1_nome text, a1_est text, a1_msblql text, a1_lc float8,
    d_e_l_e_t_ text);
CREATE TABLE sd2010 (d2_cliente text, d2_loja text, d2_tipo text, d2_cf text, d2_emissao text,
    d2_total float8, d2_custo1 float8, d_e_l_e_t_ text);
CREATE TABLE sra010 (ra_salario float8);
CREATE TABLE sd2010_bkp ();
CREATE SCHEMA staging CREATE TABLE carga ();
INSERT INTO sa1010 VALUES ('1', '01', 'Ana ', 'PR', '2', 0, ' ');
INSERT INTO sd2010 VALUES ('1', '01', 'N', '5102', '20260301', 100, 75, ' '),
    ('1', '01', 'N', '5102', '20260301', 900, 1, '*');
"""


def blocks(language, text=EVERYTHING):
    return [body for kind, body in FENCE.findall(text) if kind == language]


def spans(text):
    return re.findall(r"`([^`]+)`", FENCE.sub("", text))


@pytest.fixture(scope="module")
def application(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    [notes] = blocks("yaml")
    notes_path(folder, "loja").write_text(notes, encoding="utf-8")
    settings = Settings.load(prosa_home=folder / "home", prosa_notes=folder)
    with open_application(settings, [f"loja={create_database(server, LOJA)}"]) as opened:
        yield opened


def test_settings_are_those_of_the_code():
    assert SETTINGS - set(spans(PAGES["docs/setup.md"])) == set()
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    named = re.findall(r"\b(?:PROSA|PG|LLM)_[A-Z_]+|\b[A-Z]+_(?:API_KEY|PROXY|URL)\b", EVERYTHING + example)
    assert {*named, *re.findall(r"(?m)^#?(\w+)=", example)} - SETTINGS == set()


def test_defaults_are_those_of_the_code():
    stated = dict(re.findall(r"(?m)^\| `(\w+)` \| ([^|]*?) ?\|", PAGES["docs/setup.md"]))
    for name, field in Settings.model_fields.items():
        if field.default and not field.default_factory:
            assert stated[name.upper()].lower() == str(field.default).lower(), name


def commands(group, name):
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} {word}")
        options = (option for one in command.params for option in (*one.opts, *one.secondary_opts))
        yield f"{name} {word}", {option for option in options if option.startswith("--")}


def test_commands_and_options_are_those_of_the_code():
    real = dict(commands(get_command(build_app()), "prosa"))
    lines = [line for kind in ("sh", "console") for block in blocks(kind) for line in block.splitlines()]
    for line in [*(line.partition(" #")[0] for line in lines), *spans(EVERYTHING)]:
        if call := re.search(r"(?:^|\$ |run )(prosa (?:users )?[a-z]+)(.*)", line):
            assert set(OPTION.findall(call[2])) <= real[call[1]], line
    alone = {option for span in spans(EVERYTHING) if OPTION.match(span) for option in OPTION.findall(span)}
    assert alone <= {"--help"}.union(*real.values())

    for name, options in real.items():
        beside = {one for page in PAGES.values() if name in page for one in OPTION.findall(page)}
        assert name in MANUAL
        # Of a switch that is on by default, the manual may name only the way to turn it off.
        assert {one for one in options if not {one, f"--no-{one[2:]}"} & beside} == set(), name


def test_make_targets_exist():
    named = {
        word for line in (*spans(MANUAL), *blocks("sh")) for word in re.findall(r"\bmake ([\w-]+)", line)
    }
    assert named == set(re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text()))


def routes_in(text):
    method = "(?:GET|POST|PUT|PATCH|DELETE)"
    for methods, path, query in re.findall(rf"((?:`{method}`, )*`{method}) (/[^`?]*)([^`]*)`", text):
        for one in re.findall(method, methods):
            yield (one.lower(), path), set(re.findall(r"(\w+)=", query))


def test_routes_are_those_of_the_code(application):
    real = {
        (method, path): {parameter["name"] for parameter in operation.get("parameters", ())}
        for path, operations in create_app(application).openapi()["paths"].items()
        for method, operation in operations.items()
    } | {("post", "/mcp"): set()}
    assert set(dict(routes_in(MANUAL))) == set(real)
    for route, parameters in routes_in(EVERYTHING):
        assert parameters <= real[route], route


def test_mcp_tools_are_those_of_the_code(application):
    async def listed():
        server = application.mcp_server(lambda _context: None)
        async with create_connected_server_and_client_session(server) as session:
            return (await session.list_tools()).tools

    rows = re.findall(r"(?m)^\| `(\w+)\((.*?)\)` \|", PAGES["docs/api.md"])
    documented = {name: set(re.findall(r"(?:^|, )(\w+)", arguments)) for name, arguments in rows}
    assert documented == {tool.name: set(tool.inputSchema["properties"]) for tool in asyncio.run(listed())}


def test_each_event_and_kind_is_named():
    events = [event.event for event in get_args(Event)]
    assert {*events, *ErrorKind, *WARNINGS, *MISFITS, *get_args(ChartKind)} - set(spans(MANUAL)) == set()


def test_metrics_are_those_of_the_code():
    real = {one.name + "_total" * (one.type == "counter") for one in Metrics().registry.collect()}
    named = {span for span in spans(MANUAL) if span.startswith("prosa_")} - {"prosa_store"}
    assert named == {name for name in real if name.startswith("prosa_")}


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", path.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[name]):
        target = (ROOT / name).parent / file if file else ROOT / name
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if name.startswith("docs/") and name not in PAGES["README.md"]] == []


def test_pages_that_the_code_names_exist():
    files = [ROOT / ".env.example", *ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]
    named = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert named <= set(PAGES)


def test_the_code_map_is_of_todays_code():
    source = ROOT / "src" / "prosa"
    paths = [span for span in spans(PAGES["docs/architecture.md"]) if re.fullmatch(r"[\w/]+(/|\.py)", span)]
    folders = (source, ROOT, ROOT / "tests" / "agents")
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []
    assert {f"{package.parent.name}/" for package in source.glob("*/__init__.py")} <= set(paths)


def test_the_notes_example_has_no_mistake_and_its_queries_run(application):
    source = application.sources.get()
    assert source.knowledge(OWNER).problems == ()
    [verified] = yaml.safe_load(blocks("yaml")[0])["verified"]
    [by_state] = blocks("sql", PAGES["docs/teaching.md"])
    [[margin]] = source.run(verified["sql"], OWNER, Cancellation()).rows
    [[state, revenue, _]] = source.run(by_state, OWNER, Cancellation()).rows
    assert (float(margin), state, float(revenue)) == (0.25, "PR", 100)


def test_the_json_examples_are_valid(tmp_path):
    turn, host = map(json.loads, blocks("json", PAGES["docs/api.md"]))
    assert Answer(**turn).model_dump() == turn
    assert host["mcpServers"]["prosa"]["env"].keys() <= SETTINGS
    [questions] = blocks("json", PAGES["docs/teaching.md"])
    (tmp_path / "questions.jsonl").write_text(questions, encoding="utf-8")
    assert len(read_pack(tmp_path).questions) == 2


def test_the_python_example_uses_real_names():
    [example] = blocks("python")
    owners = {"answer": Answer, "answer.results[0]": ChatResult}
    names = {}
    for node in ast.walk(ast.parse(example)):
        match node:
            case ast.ImportFrom(module=module, names=aliases):
                names |= {alias.name: getattr(import_module(module), alias.name) for alias in aliases}
            case ast.Call(func=ast.Attribute(value=ast.Name(id="prosa"), attr=method)):
                keywords = {keyword.arg: None for keyword in node.keywords}
                inspect.signature(getattr(Client, method)).bind("self", *node.args, **keywords)
            case ast.Attribute(value=value, attr=name) if ast.unparse(value) != "prosa":
                owner = owners[ast.unparse(value)]
                assert name in owner.model_fields or hasattr(owner, name), name
            case ast.MatchClass(cls=ast.Name(id=event), kwd_attrs=fields):
                assert set(fields) <= set(names[event].model_fields)


def test_the_demo_answers_the_questions_to_try():
    table = PAGES["docs/asking.md"].partition("| Try on the demo |")[2].partition("\n\n")[0]
    listed = [one.strip() for row in table.splitlines()[2:] for one in row.split("|")[2].split("·")]
    typed = re.findall(r'prosa ask --demo (?!--db)[^"]*"(.*?)"', MANUAL)
    assert listed
    assert typed
    with open_application(Settings.load(), demo=True) as demo:
        answers = {
            one: demo.chat.ask(one, OWNER, lambda _event: None, channel="cli") for one in listed + typed
        }
    assert {one: answer.text for one, answer in answers.items() if not answer.results} == {}
