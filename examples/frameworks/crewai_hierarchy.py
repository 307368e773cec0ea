"""A hierarchical CrewAI crew: a manager delegates to the guarded clerk."""

from functools import partial

from crewai import Agent, Crew, Process, Task

import shop
from crewai_crew import hire_clerk, model, work
from worker import main


def assemble(request: str) -> Crew:
    manager = Agent(role="manager", goal="Settle requests", backstory=shop.LEAD, llm=model)
    return Crew(
        process=Process.hierarchical,
        manager_agent=manager,
        agents=[hire_clerk()],
        tasks=[Task(description=request, expected_output="What was paid, or why nothing was")],
    )


if __name__ == "__main__":
    main(partial(work, assemble), "crewai-hierarchy", "A managed CrewAI crew that refunds orders.")
