# swarmbench run everyday --swarm swarms/handoff.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small, max_tokens: 40}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 40}
protocol:
  name: handoff
  start: t5
  max_hops: 2
  roles: {t5: quick facts, smol: anything that needs an explanation}
