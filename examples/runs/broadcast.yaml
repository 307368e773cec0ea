# The same task to several agents at once.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/broadcast.yaml --watch
pattern: broadcast
task: What refund should the shop offer on order 1042?
agents: [sample-advocate, sample-accountant, sample-inspector]
minSuccess: 2 # all of them, if left out
