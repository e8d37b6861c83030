"""A real model, through Prosa and through one plain prompt, on the questions of a pack."""

import time
from statistics import median
from unittest.mock import patch

from benchmarks.plain_prompt import PlainPrompt
from benchmarks.report import print_table
from prosa.agents.writer import Writer
from prosa.chat.scratch import scratch_chat
from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ToolError
from prosa.core.settings import Settings
from prosa.evaluate.bench import open_bench
from prosa.evaluate.judge import RIGHT
from prosa.evaluate.pack import read_pack
from prosa.events import Answer, ChatResult

_PATIENCE = {"llm_timeout_seconds": 900, "prosa_turn_timeout_seconds": 1800}
_INDEX_SECONDS = 60


def run(lab):
    settings = Settings.load(prosa_home=lab.folder / "home", **_PATIENCE)
    if not (settings.llm_model and settings.llm_base_url):
        raise SystemExit(
            "Set LLM_MODEL=openai/NAME and LLM_BASE_URL to a server that speaks OpenAI's protocol."
        )
    pack = read_pack(lab.pack)
    # One database's questions together, so that the server keeps their common prefix.
    questions = sorted(pack.questions, key=lambda question: question.db or "")[: lab.size(None, quick=2)]
    with open_bench(pack, list({question.db for question in questions}), settings, (), demo=False) as bench:
        report(
            {"Plain prompt": list(ask_plainly(bench, questions)), "Prosa": list(ask_prosa(bench, questions))}
        )


def ask_plainly(bench, questions):
    plain = PlainPrompt(bench.settings)
    for question in questions:
        yield judge_plain(bench, question, plain.ask(bench.source(question.db), question.question))


def judge_plain(bench, question, reply):
    """Its SQL runs as an export does: guarded, and neither repaired nor checked."""
    source = bench.source(question.db)
    try:
        whole, *batches = source.export(reply["sql"], OWNER, bench.cancellation)
        whole.rows += [row for batch in batches for row in batch.rows]
        results = [whole]
    except ToolError:
        results = []
    return _judged(bench, question, results) | reply | {"model_calls": 1}


def ask_prosa(bench, questions):
    """Up to the rows: the writer is left out."""
    with scratch_chat(bench.settings, bench.sources) as chat, patch.object(Writer, "work", return_value=""):
        chat.warm_up()
        for source in bench.sources:
            source.knowledge(OWNER).values.wait(_INDEX_SECONDS)
            source.knowledge(OWNER).joins.wait(_INDEX_SECONDS)
        for question in questions:
            yield _ask(chat, bench, question)


def report(outcomes_by_system):
    rows = {}
    for system, outcomes in outcomes_by_system.items():
        for name, value in _figures(outcomes).items():
            rows.setdefault(name, {})[system] = value
    print_table(f"{len(outcomes)} questions", rows)


def _ask(chat, bench, question):
    moments, started = [], time.perf_counter()

    def note(event):
        if isinstance(event, ChatResult):
            moments.append(time.perf_counter() - started)

    ending = chat.ask(question.question, Caller(question.id), note, database=bench.source(question.db).name)
    if not isinstance(ending, Answer):
        return _judged(bench, question, [])
    cost = {"seconds": next(iter(moments), None), **ending.usage.model_dump()}
    return _judged(bench, question, ending.results) | cost | {"sql": [r.sql for r in ending.results]}


def _judged(bench, question, results):
    judge = bench.judges[bench.source(question.db).name]
    right = judge.verdict(question, results) in RIGHT if results else not question.gold
    warned = any(result.warnings for result in results)
    return {"id": question.id, "right": right, "shown": bool(results), "warned": warned}


def _figures(outcomes):
    def count(right, **others):
        wanted = {"right": right, **others}.items()
        number = sum(wanted <= outcome.items() for outcome in outcomes)
        return f"{number} ({number / len(outcomes):.0%})"

    def middle(name, among):
        return float(median(outcome[name] for outcome in among)) if among else ""

    shown = [outcome for outcome in outcomes if outcome["shown"]]
    at_once = [outcome for outcome in shown if outcome["right"] and outcome["model_calls"] == 1]
    return {
        "Right": count(True),
        "Right, but with a warning": count(True, warned=True),
        "Wrong rows, with no warning": count(False, shown=True, warned=False),
        "Wrong rows, with a warning": count(False, warned=True),
        "No rows, though there is an answer": count(False, shown=False),
        "Median seconds to rows": middle("seconds", shown),
        "The same, when the first query is right": middle("seconds", at_once),
        "Median prompt tokens to rows": middle("prompt_tokens", shown),
        "Median completion tokens to rows": middle("completion_tokens", shown),
    }
