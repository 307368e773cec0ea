# A starting point for a team of your own: change the two addresses and the model's name, then apply the file.
kind: Tool
name: refund
description: Refund an order, in full or in part.
connector: { type: http, url: "http://127.0.0.1:9000/refund" }
effect: write
inputSchema:
  type: object
  properties:
    order: { type: string }
    amount: { type: number, exclusiveMinimum: 0 }
  required: [order, amount]
---
kind: Agent
name: refund-clerk
description: Handles refunds.
connector:
  type: openai
  baseUrl: http://127.0.0.1:8080/v1
  model: my-model
  # apiKey: { secret: model-key }
instructions: You work in customer support. Refund orders with the refund tool, then say what you did.
capabilities:
  - { name: refunds, description: Refund an order, domains: [billing] }
tools: [refund]
---
kind: Policy
name: refunds
rules:
  - { name: small, tool: refund, when: "args.amount <= 1000", decision: approve }
  - { name: large, tool: refund, when: "args.amount > 1000", decision: escalate, reason: Above the automatic limit }
