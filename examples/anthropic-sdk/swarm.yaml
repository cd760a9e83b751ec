# pip install anthropic
# swarmbench run word-problems --swarm examples/anthropic-sdk/swarm.yaml --max-spend 5
name: anthropic-sdk-team
members:
  - {id: claude, model: anthropic/claude-haiku-4-5}
protocol:
  name: external
  command: [python, team.py]
