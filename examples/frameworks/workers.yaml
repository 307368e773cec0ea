# Three examples, each started with --serve on its port. Apply gate.yaml with this file.
kind: Agent
name: langgraph-team
description: A LangGraph team that refunds orders.
connector: { type: a2a, url: "http://127.0.0.1:8101" }
capabilities:
  - { name: refunds, description: Refund an order, domains: [billing] }
tools: [refund]
---
kind: Agent
name: crewai-hierarchy
description: A managed CrewAI crew that refunds orders.
connector: { type: a2a, url: "http://127.0.0.1:8102" }
capabilities:
  - { name: refunds, description: Refund an order, domains: [billing] }
tools: [refund]
---
kind: Agent
name: autogen-chat
description: An AutoGen group chat that refunds orders.
connector: { type: a2a, url: "http://127.0.0.1:8103" }
capabilities:
  - { name: refunds, description: Refund an order, domains: [billing] }
tools: [refund]
