# Independent ballots. A tie or a missed quorum goes to the inbox.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/voting.yaml --watch
pattern: voting
task: Should the shop refund at least 1200 on order 1042?
agents: [sample-advocate, sample-accountant, sample-inspector]
options: ["Yes", "No"]
quorum: 3
weighting: equal # or trust
