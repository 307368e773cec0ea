kind: Policy
name: spending-budget
description: Small payments go out within a budget for each run and each day. Large ones need two people.
rules:
  - name: small
    tool: make_payment
    when: args.amount > 0 && args.amount <= 500
    decision: approve
  - name: not-positive
    tool: make_payment
    when: args.amount <= 0
    decision: revise
    reason: The amount must be above zero
  - name: large
    tool: make_payment
    when: args.amount > 500
    decision: escalate
    reason: Payments above 500 need two people
    minApprovals: 2
    excludeLauncher: true
limits:
  - name: run-budget
    tool: make_payment
    sum: args.amount
    per: run
    max: 1000
    decision: escalate
  - name: daily-budget
    tool: make_payment
    sum: args.amount
    per: all
    max: 20000
    windowSeconds: 86400
    decision: block
