"""A CrewAI crew whose refunds pass Watchbill's gate."""

import asyncio
from collections.abc import Callable
from functools import partial
from threading import Event

from crewai import LLM, Agent, Crew, Task
from crewai.hooks import HookAborted, InterceptionPoint, ToolCallHookContext
from crewai.hooks.dispatch import register_scoped, scoped_hooks
from crewai.tools import tool
from watchbill import guard

import shop
from worker import Report, main


@tool("refund")
@guard(explain=True, call_id=shop.refund_id)
def refund(order: str, amount: float) -> str:
    """Refund an order, in full or in part."""
    return shop.pay_back(order, amount)


model = LLM(model=shop.MODEL, base_url=shop.BASE_URL, api_key=shop.API_KEY, custom_openai=True)


def hire_clerk() -> Agent:
    return Agent(role="clerk", goal="Settle refunds", backstory=shop.CLERK, tools=[refund], llm=model)


def assemble(request: str) -> Crew:
    clerk = hire_clerk()
    writer = Agent(role="writer", goal="Keep customers informed", backstory=shop.WRITER, llm=model)
    return Crew(
        agents=[clerk, writer],
        tasks=[
            Task(description=request, expected_output="What was paid, or why nothing was", agent=clerk),
            Task(description="Write to the customer.", expected_output="One sentence", agent=writer),
        ],
    )


async def work(crew_for: Callable[[str], Crew], task: str, report: Report) -> str:
    loop = asyncio.get_running_loop()
    over = Event()

    # A crew works on a thread, which cannot be cancelled, so it stops itself before its next step.
    def stop_if_over(_: object) -> None:
        if over.is_set():
            raise HookAborted("The task was cancelled.")

    def report_result(call: ToolCallHookContext) -> None:
        asyncio.run_coroutine_threadsafe(report(f"{call.tool_name}: {call.tool_result}"), loop).result()

    with scoped_hooks():
        register_scoped(InterceptionPoint.PRE_MODEL_CALL, stop_if_over)
        register_scoped(InterceptionPoint.PRE_TOOL_CALL, stop_if_over)
        register_scoped(InterceptionPoint.POST_TOOL_CALL, report_result)
        try:
            return str(await crew_for(task).kickoff_async())
        finally:
            over.set()


if __name__ == "__main__":
    main(partial(work, assemble), "crewai-crew", "A CrewAI crew that refunds orders.")
