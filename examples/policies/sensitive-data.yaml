kind: Policy
name: sensitive-data
description: Only an agent with the scope pii may read personal data, and what it has read does not leave by mail unseen.
rules:
  - name: records-need-scope
    tool: customer_*
    when: '!("pii" in agent.scopes)'
    decision: block
    reason: Customer records need the scope pii
  - name: tables-need-scope
    tool: run_sql
    when: '!("pii" in agent.scopes) && sql.tables(args.query).exists(name, name in ["customers", "payment_methods"])'
    decision: block
    reason: This table holds personal data, which needs the scope pii
  - name: mail-after-reading
    tool: send_email
    when: run.calls.exists(call, call.tool.startsWith("customer_") || (call.tool == "run_sql" && sql.tables(call.args.query).exists(name, name in ["customers", "payment_methods"])))
    decision: escalate
    reason: This run has read personal data
