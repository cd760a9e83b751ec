# apt-get install bubblewrap
# swarmbench import humaneval.jsonl --scoring checked -o humaneval
# swarmbench run humaneval/split.yaml --swarm examples/humaneval/swarm.yaml --max-spend 5
name: coders
members:
  - {id: mini, model: openai/gpt-4.1-mini}
  - {id: nano, model: openai/gpt-4.1-nano}
protocol: {name: judge, judge: mini}
checker: check:score
