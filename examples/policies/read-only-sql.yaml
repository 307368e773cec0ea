kind: Policy
name: read-only-sql
description: One plain query runs. Anything that might change data waits for a person.
rules:
  - name: reads
    tool: run_sql
    when: sql.isReadOnly(args.query)
    decision: approve
  - name: may-change-data
    tool: run_sql
    when: "!sql.isReadOnly(args.query)"
    decision: escalate
    reason: This is not a single, plainly read-only query
    expiresInSeconds: 3600
