# One complaint through three frameworks: watchbill run -f examples/frameworks/pipeline.yaml --watch
pattern: pipeline
task: Settle a complaint about a broken piano, its delivery and its tuning
steps:
  - name: piano
    agent: langgraph-team
    task: Refund 5000 on order 1042, the piano.
  - name: delivery
    agent: crewai-hierarchy
    task: "Refund 1500 on order 1043, the delivery. So far: {{ steps.piano }}"
  - name: tuning
    agent: autogen-chat
    task: "Refund 90 on order 1044, the tuning. So far: {{ steps.piano }} {{ steps.delivery }}"
