# Each round sees the earlier ones, and a judge gives the verdict.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/debate.yaml --watch
pattern: debate
task: What refund should the shop offer on order 1042?
agents: [sample-advocate, sample-accountant, sample-inspector]
rounds: 2
judge: { agent: sample-arbiter }
