kind: Policy
name: email-audience
description: Mail to colleagues goes out. Mail to anyone else waits for a person, and mail to a crowd is sent back.
rules:
  - name: colleagues
    tool: send_email
    decision: approve
  - name: outsiders
    tool: send_email
    when: '["to", "cc", "bcc"].exists(field, field in args && size(args[field]) > 0 && !email.allWithin(args[field], ["example.com", "*.example.com"]))'
    decision: escalate
    reason: A recipient is outside example.com, or is not a plain address
  - name: crowd
    tool: send_email
    when: size(email.addresses(["to", "cc", "bcc"].filter(field, field in args).map(field, args[field]))) > 20
    decision: revise
    reason: Write to at most 20 people at once
