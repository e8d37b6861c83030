"""A crew of one agent with NL2SQLTool. Its user sees nothing before the final answer."""

import os
import sys
from contextlib import redirect_stdout

from crewai import LLM, Agent, Crew, Task
from crewai_tools import NL2SQLTool

model = LLM(model=os.environ["LLM_MODEL"], base_url=os.environ["LLM_BASE_URL"])
tool = NL2SQLTool(db_uri=sys.argv[1].replace("postgresql:", "postgresql+psycopg2:"))
for question in sys.stdin:
    with redirect_stdout(sys.stderr):
        agent = Agent(
            role="Analyst", goal="Answer from the database", backstory="Knows SQL", tools=[tool], llm=model
        )
        task = Task(description=question.strip(), expected_output="A short answer", agent=agent)
        Crew(agents=[agent], tasks=[task]).kickoff()
    print("rows\ndone", flush=True)
