"""A LangGraph team: a supervisor hands work to the guarded clerk."""

from functools import partial

from langgraph_supervisor import create_supervisor

import shop
from langgraph_agent import clerk, model, work
from worker import main

team = create_supervisor([clerk], model=model, prompt=shop.LEAD).compile()

if __name__ == "__main__":
    main(partial(work, team), "langgraph-team", "A LangGraph team that refunds orders.")
