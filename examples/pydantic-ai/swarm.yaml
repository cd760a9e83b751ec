# pip install pydantic-ai-slim anthropic google-genai
# swarmbench run word-problems --swarm examples/pydantic-ai/swarm.yaml --max-spend 5
name: pydantic-ai-team
members:
  - {id: claude, model: anthropic/claude-haiku-4-5}
  - {id: gemini, model: gemini/gemini-3.5-flash}
protocol:
  name: external
  command: team:answer
