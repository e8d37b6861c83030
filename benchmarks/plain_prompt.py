"""The baseline for a real model: one prompt with each table's DDL and three rows, and no second try."""

import json
import re
import time

import httpx

from prosa.core.caller import OWNER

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


def system_prompt(source):
    parts = [_INSTRUCTIONS]
    for table in source.knowledge(OWNER).catalog.tables.values():
        name = table.sql_name
        definitions = ", ".join(line for [line] in source.database.fetch(_DEFINITIONS.format(name)))
        rows = source.database.fetch(f"SELECT t::text FROM {name} t LIMIT 3")
        samples = "\n".join(f"-- {row[: 3 * _CELL_CHARS]}" for [row] in rows)
        parts.append(f"CREATE TABLE {name} ({definitions});\n{samples}")
    return "\n\n".join(parts)


def ask(url, model, system, question):
    """The clock stops when the query's block closes, so words after it cost the baseline no time."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": _MAX_TOKENS}
    body |= {"stream": True, "stream_options": {"include_usage": True}}
    text, chunks, started = "", 0, time.perf_counter()
    with httpx.stream("POST", f"{url}/chat/completions", json=body, timeout=900) as response:
        for line in response.raise_for_status().iter_lines():
            for choice in json.loads(line[5:])["choices"] if line.startswith("data: {") else ():
                text += choice["delta"].get("content") or ""
                chunks += bool(choice["delta"].get("content"))
            if _FENCED.search(text):
                break
    seconds = time.perf_counter() - started
    fenced = _FENCED.search(text)
    return {
        "sql": (fenced[1] if fenced else text).strip().rstrip(";"),
        "seconds": seconds,
        "prompt_tokens": prompt_tokens(url, body),
        "completion_tokens": chunks,
    }


def prompt_tokens(url, body):
    """A reply that is stopped early reports no usage, so the same prompt is sent again for one token."""
    again = {name: value for name, value in body.items() if not name.startswith("stream")} | {"max_tokens": 1}
    response = httpx.post(f"{url}/chat/completions", json=again, timeout=900)
    return response.raise_for_status().json()["usage"]["prompt_tokens"]
