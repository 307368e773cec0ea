# Steps in order, which share a blackboard.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/pipeline.yaml --watch
pattern: pipeline
task: Answer the customer's complaint about order 1042
blackboard:
  signature: the repairs desk
steps:
  # With no task of its own, a step gets the run's. This agent writes the key "order".
  - name: research
    agent: sample-researcher
  - name: advise
    agent: sample-inspector
    task: What refund should the shop offer on order {{ blackboard.order.order }}?
  - name: write
    agent: sample-writer
    task: |-
      Write to the customer with this advice: {{ steps.advise }}
      Sign as {{ blackboard.signature }}
