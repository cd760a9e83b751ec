# pip install google-genai
# swarmbench run word-problems --swarm examples/google-genai/swarm.yaml --max-spend 5
name: google-genai-team
members:
  - {id: gemini, model: gemini/gemini-3.5-flash}
protocol:
  name: external
  command: [python, team.py]
