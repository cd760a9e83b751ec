# swarmbench run everyday --swarm swarms/debate.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct}
  - {id: t5-base, model: hf/google/flan-t5-base}
protocol: {name: debate, rounds: 3}
faults:
  - {kind: drop, round: 2, delivery: some}
  - {kind: partition, round: 3}
