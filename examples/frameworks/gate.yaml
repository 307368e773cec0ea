# What every example here needs: the tool, its policy, and an agent to run an example as from the command line.
kind: Tool
name: refund
description: Refund an order, in full or in part.
connector: { type: external }
effect: write
inputSchema:
  type: object
  properties:
    order: { type: string }
    amount: { type: number, exclusiveMinimum: 0 }
  required: [order, amount]
---
kind: Policy
name: refunds
rules:
  - { name: small, tool: refund, when: "args.amount <= 1000", decision: approve }
  - { name: large, tool: refund, when: "args.amount > 1000", decision: escalate, reason: Above the automatic limit }
---
kind: Agent
name: support-desk
description: A framework example, run from the command line.
connector: { type: external }
tools: [refund]
