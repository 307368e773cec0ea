# One agent, one task.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/delegate.yaml --watch
task: Refund order 1043
agent: sample-refund-clerk
labels: { ticket: "4812" }
