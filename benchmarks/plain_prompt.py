"""The baseline for a real model: one prompt with each table's DDL and three rows, and no second try."""

import json
import re
import time

import httpx

from prosa.core.caller import OWNER
from prosa.llm.choice import choose_model

_INSTRUCTIONS = (
    "You are a PostgreSQL expert. Write one PostgreSQL query that answers the user's question. "
    "Reply with the query only, in a ```sql block. If these tables cannot answer it, say so instead."
)
_MAX_TOKENS = 400
_CELL_CHARS = 100
_FENCED = re.compile(r"```(?:sql)?(.*?)```", re.DOTALL | re.IGNORECASE)
_DEFINITIONS = """
SELECT format('%I %s', attname, format_type(atttypid, atttypmod)) FROM pg_attribute
WHERE attrelid = '{0}'::regclass AND attnum > 0 AND NOT attisdropped
UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint
WHERE conrelid = '{0}'::regclass AND contype IN ('p', 'f')"""


class PlainPrompt:
    def __init__(self, settings):
        choice = choose_model(settings)
        self._model, self._url = choice.name, f"{choice.base_url.rstrip('/')}/chat/completions"
        self._options = {
            "headers": {"Authorization": f"Bearer {choice.key}"},
            "timeout": choice.timeout_seconds,
        }

    def ask(self, source, question):
        """The clock stops when the query's block closes, so words after it cost the baseline no time."""
        messages = [
            {"role": "system", "content": _system_prompt(source)},
            {"role": "user", "content": question},
        ]
        body = {"model": self._model, "messages": messages, "temperature": 0, "max_tokens": _MAX_TOKENS}
        pieces, fenced, started = [], None, time.perf_counter()
        with httpx.stream("POST", self._url, json=body | {"stream": True}, **self._options) as response:
            for line in response.raise_for_status().iter_lines():
                choices = json.loads(line[5:])["choices"] if line.startswith("data: {") else ()
                pieces += filter(None, (choice["delta"].get("content") for choice in choices))
                if fenced := _FENCED.search("".join(pieces)):
                    break
        seconds = time.perf_counter() - started
        # A reply that is stopped early reports no usage, so the prompt is sent again for one token.
        counted = httpx.post(self._url, json=body | {"max_tokens": 1}, **self._options).raise_for_status()
        return {
            "sql": (fenced[1] if fenced else "".join(pieces)).strip().rstrip(";"),
            "seconds": seconds,
            "prompt_tokens": counted.json()["usage"]["prompt_tokens"],
            "completion_tokens": len(pieces),
        }


def _system_prompt(source):
    parts = [_INSTRUCTIONS]
    for table in source.knowledge(OWNER).catalog.tables.values():
        name = table.sql_name
        definitions = ", ".join(line for [line] in source.database.fetch(_DEFINITIONS.format(name)))
        rows = source.database.fetch(f"SELECT t::text FROM {name} t LIMIT 3")
        samples = "\n".join(f"-- {row[: 3 * _CELL_CHARS]}" for [row] in rows)
        parts.append(f"CREATE TABLE {name} ({definitions});\n{samples}")
    return "\n\n".join(parts)
