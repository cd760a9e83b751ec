# swarmbench run examples/review-team/split.yaml --swarm examples/review-team/swarm.yaml --max-spend 5
name: review-team
members:
  - model: openai/gpt-5.4-mini
  - {id: single, command: [python, single.py]}
protocol:
  name: external
  command: [python, team.py]
  roles: {writer: You are the writer, reviewer: You are the reviewer}
faults:
  - {kind: drop, targets: reviewer}
checker: [python, check.py]
