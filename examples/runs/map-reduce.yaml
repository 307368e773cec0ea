# One step for each item, then one that combines the results.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/map-reduce.yaml --watch
pattern: map_reduce
task: Count the customers' reviews by topic
items: # or give a file with --items
  - { id: 1, review: The grinder came a week late. }
  - { id: 2, review: The kettle leaks at the spout. }
  - { id: 3, review: The courier left it with a neighbour. }
  - { id: 4, review: The best scale I have owned. }
map:
  agent: sample-sorter
  task: "Name the topic of this review:\n{{ item.review }}"
reduce: { agent: sample-counter }
concurrency: 4
maxFailures: 1
