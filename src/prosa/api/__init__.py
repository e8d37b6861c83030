"""The HTTP API, with MCP at `/mcp`."""

from prosa.api.app import create_app
from prosa.api.server import running

__all__ = ["create_app", "running"]
