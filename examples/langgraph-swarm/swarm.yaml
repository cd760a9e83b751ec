# pip install langgraph-swarm langchain-openai
# swarmbench run word-problems --swarm examples/langgraph-swarm/swarm.yaml --max-spend 5
name: langgraph-team
members:
  - {id: generalist, model: openai/gpt-5.4-mini}
  - {id: specialist, model: openai/gpt-5.4}
protocol:
  name: external
  command: [python, team.py]
  solo: [python, team.py, --alone]
