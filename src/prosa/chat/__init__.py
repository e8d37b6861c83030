"""One turn, as a stream of events. Every front end calls this."""

from prosa.chat.chat import Chat

__all__ = ["Chat"]
