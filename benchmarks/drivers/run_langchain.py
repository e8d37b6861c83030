"""LangChain's SQL agent, streamed, so that its rows show before its last model call."""

import os
import sys

from langchain_community.agent_toolkits import create_sql_agent
from langchain_community.utilities import SQLDatabase
from langchain_openai import ChatOpenAI

model = ChatOpenAI(model=os.environ["MODEL"], base_url=os.environ["LLM_BASE_URL"])
database = SQLDatabase.from_uri(sys.argv[1].replace("postgresql:", "postgresql+psycopg2:"))
agent = create_sql_agent(model, db=database, agent_type="tool-calling")
for question in sys.stdin:
    for chunk in agent.stream({"input": question.strip()}):
        if any(step.action.tool == "sql_db_query" for step in chunk.get("steps", ())):
            print("rows", flush=True)
    print("done", flush=True)
