# swarmbench run everyday --swarm swarms/judge.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct}
  - {id: t5-base, model: hf/google/flan-t5-base}
protocol: {name: judge, judge: t5-base, layers: 1}
