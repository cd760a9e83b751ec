# swarmbench run everyday --swarm swarms/pool.yaml
members:
  - {id: t5, model: hf/google/flan-t5-small}
  - {id: smol, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct}
protocol:
  name: pool
  threshold: 1
  routes:
    - {id: recall, approach: Answer from what you know., trail: 0.2}
    - {id: eliminate, approach: Rule out the wrong choices., trail: 0.6}
    - {id: picture, approach: Picture the scene.}
