"""A langgraph-swarm program: a generalist who hands arithmetic to a specialist with a calculator.

It reads a question on standard input and prints its answer. With --alone, one agent has both briefs and the calculator.
"""

import math
import os
import sys

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_swarm import create_handoff_tool, create_swarm

GENERALIST = "Answer questions of fact briefly."
SPECIALIST = "Work through arithmetic step by step, and use the tool for every product."


def multiply(factors: list[float]) -> float:
    """Multiply numbers exactly."""
    return math.prod(factors)


def team():
    handoff = create_handoff_tool(agent_name="specialist", description="Hand over any question that needs arithmetic.")
    agents = [
        create_agent(ChatOpenAI(model="gpt-5.4-mini"), [handoff], system_prompt=GENERALIST, name="generalist"),
        create_agent(ChatOpenAI(model="gpt-5.4"), [multiply], system_prompt=SPECIALIST, name="specialist"),
    ]
    return create_swarm(agents, default_active_agent="generalist").compile()


def one_agent():
    model = ChatOpenAI(model=os.environ["SWARMBENCH_MODEL"])
    return create_agent(model, [multiply], system_prompt=f"{GENERALIST} {SPECIALIST}")


if __name__ == "__main__":
    graph = one_agent() if "--alone" in sys.argv else team()
    state = graph.invoke({"messages": [{"role": "user", "content": sys.stdin.read()}]})
    print(state["messages"][-1].text)
