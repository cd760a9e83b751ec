# swarmbench run incidents --swarm swarms/hypotheses.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small, max_tokens: 40}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 40}
protocol: hypotheses
gate: {member: t5}
