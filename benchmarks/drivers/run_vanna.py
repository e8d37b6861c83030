"""Vanna with its run_sql tool. Each driver reads a question a line, and prints `rows` and then `done`."""

import asyncio
import os
import sys

from vanna import Agent
from vanna.core.registry import ToolRegistry
from vanna.core.user import RequestContext, User, UserResolver
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.integrations.postgres import PostgresRunner
from vanna.tools import RunSqlTool


class OneUser(UserResolver):
    async def resolve_user(self, request_context):
        return User(id="user", group_memberships=["user"])


async def main():
    tools = ToolRegistry()
    tools.register_local_tool(RunSqlTool(PostgresRunner(sys.argv[1])), access_groups=[])
    model = OpenAILlmService(os.environ["MODEL"], base_url=os.environ["LLM_BASE_URL"])
    agent = Agent(model, tools, OneUser(), DemoAgentMemory())
    for question in sys.stdin:
        async for component in agent.send_message(RequestContext(), question.strip()):
            if "units" in (getattr(component.rich_component, "columns", None) or ()):
                print("rows", flush=True)
        print("done", flush=True)


asyncio.run(main())
