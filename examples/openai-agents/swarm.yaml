# pip install openai-agents
# swarmbench run word-problems --swarm examples/openai-agents/swarm.yaml --max-spend 5
name: agents-desk
members:
  # They share a model, so a piece of each one's system prompt tells them apart.
  - {id: front-desk, model: openai/gpt-6-luna, system: You are the front desk.}
  - {id: accountant, model: openai/gpt-6-luna, system: You are the accountant.}
protocol:
  name: external
  command: desk:answer
  solo: desk:answer_alone
