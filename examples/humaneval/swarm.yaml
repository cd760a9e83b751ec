# apt-get install bubblewrap
# swarmbench import humaneval.jsonl --scoring checked -o humaneval
# swarmbench run humaneval/split.yaml --swarm examples/humaneval/swarm.yaml --max-spend 5
name: coders
members:
  - {id: sol, model: openai/gpt-6.2-sol}
  - {id: luna, model: openai/gpt-6-luna}
protocol: {name: judge, judge: sol}
checker: check:score
