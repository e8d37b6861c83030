"""Cutting a reply to what an outside client's model can take in."""

from typing import Any

from pydantic_core import to_json, to_jsonable_python

# The JSON-RPC envelope.
_MARGIN_BYTES = 500


def fitted(payload: object, max_bytes: int) -> str:
    """Its JSON. Whatever is cut says `"truncated": true`, and rows are dropped whole, from the end."""
    room = max_bytes - _MARGIN_BYTES
    text = to_json(payload)
    # The JSON travels inside a JSON string, where these two take a backslash.
    if len(text) * 2 <= room or len(text) + text.count(b'"') + text.count(b"\\") + 2 <= room:
        return text.decode()
    reply = to_jsonable_python(payload)
    while (excess := _size(reply) - room) > 0:
        _cut_largest(reply, excess)
    return to_json(reply).decode()


def _size(value: object) -> int:
    return len(to_json(to_json(value).decode()))


def _cut_largest(holder: dict[str, Any], excess: int) -> None:
    sizes = {name: _size(value) for name, value in holder.items()}
    name = max(sizes, key=sizes.__getitem__)
    value = holder[name]
    if name == "results" or isinstance(value, dict):
        _cut_largest(max(value, key=_size) if name == "results" else value, excess)
        return
    holder["truncated"] = True
    if isinstance(value, str):
        holder[name] = value[: max(len(value) * (sizes[name] - excess) // sizes[name], 0)]
        return
    room = sizes[name] - excess
    for count, item in enumerate(value):
        if (room := room - _size(item) + 1) < 0:
            del value[count:]
            return
    value.pop()
