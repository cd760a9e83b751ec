# swarmbench run everyday --swarm swarms/learnt-weights.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct}
  - {id: t5-base, model: hf/google/flan-t5-base}
protocol: {name: weighted, calibration: 0.2}
