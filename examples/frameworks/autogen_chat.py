"""An AutoGen group chat whose refunds pass Watchbill's gate."""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import SourceMatchTermination
from autogen_agentchat.messages import BaseChatMessage
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import CancellationToken
from autogen_core.models import ModelInfo
from autogen_ext.models.openai import OpenAIChatCompletionClient
from watchbill import guard

import shop
from worker import Report, main


# Async, because AutoGen runs a plain function on a thread that knows nothing of the current session.
@guard(explain=True, call_id=shop.refund_id)
async def refund(order: str, amount: float) -> str:
    """Refund an order, in full or in part."""
    return shop.pay_back(order, amount)


model = OpenAIChatCompletionClient(
    model=shop.MODEL,
    base_url=shop.BASE_URL,
    api_key=shop.API_KEY,
    model_info=ModelInfo(
        family="unknown", function_calling=True, json_output=False, structured_output=False, vision=False
    ),
)


async def converse(task: str, report: Report, cancellation: CancellationToken) -> str:
    clerk = AssistantAgent("clerk", model, tools=[refund], system_message=shop.CLERK)
    writer = AssistantAgent("writer", model, system_message=shop.WRITER)
    chat = RoundRobinGroupChat([clerk, writer], termination_condition=SourceMatchTermination(["writer"]))

    answer = ""
    async for message in chat.run_stream(task=task, cancellation_token=cancellation, output_task_messages=False):
        if isinstance(message, BaseChatMessage):
            answer = message.to_text()
            await report(f"{message.source}: {answer}")
    return answer


async def work(task: str, report: Report) -> str:
    # A chat whose reader is cancelled talks on to its end. Only its token stops it.
    cancellation = CancellationToken()
    try:
        return await asyncio.shield(converse(task, report, cancellation))
    finally:
        cancellation.cancel()


if __name__ == "__main__":
    main(work, "autogen-chat", "An AutoGen group chat that refunds orders.")
