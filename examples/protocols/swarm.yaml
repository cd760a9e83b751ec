# swarmbench run word-problems --swarm swarm.yaml --dry-run
members:
  - {id: small, model: openai/gpt-6-luna, samples: 4}
  - {id: large, model: openai/gpt-6.2-sol}
protocol: {name: "python/ring:play", rounds: 3}   # or "python/round_table:play", or "python/cascade:play"
