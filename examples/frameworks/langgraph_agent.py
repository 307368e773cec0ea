"""A LangGraph agent whose refunds pass Watchbill's gate."""

from functools import partial
from typing import Any

from langchain.agents import create_agent
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.pregel import Pregel
from pydantic import SecretStr
from watchbill import guard

import shop
from worker import Report, main


@tool
@guard(explain=True, call_id=shop.refund_id)
def refund(order: str, amount: float) -> str:
    """Refund an order, in full or in part."""
    return shop.pay_back(order, amount)


model = ChatOpenAI(model=shop.MODEL, base_url=shop.BASE_URL, api_key=SecretStr(shop.API_KEY))
clerk = create_agent(model, tools=[refund], system_prompt=shop.CLERK, name="clerk")


async def work(graph: Pregel[Any, Any, Any, Any], task: str, report: Report) -> str:
    said = [task]
    async for part in graph.astream({"messages": [("user", task)]}, stream_mode="values", subgraphs=True, version="v2"):
        assert part["type"] == "values"
        message = part["data"]["messages"][-1]
        if message.text not in ("", said[-1]):
            said.append(message.text)
            await report(f"{message.name}: {message.text}")
    return said[-1]


if __name__ == "__main__":
    main(partial(work, clerk), "langgraph-agent", "A LangGraph agent that refunds orders.")
