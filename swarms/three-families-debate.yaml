# The members of three-families read each other once before they vote.
name: three-families-debate
members:
  - {id: flan-t5-base, model: hf/google/flan-t5-base, mode: letter}
  - {id: smollm2-360m, model: hf/HuggingFaceTB/SmolLM2-360M-Instruct, mode: text}
  - {id: granite-350m, model: hf/ibm-granite/granite-4.0-350m, mode: text}
protocol: debate
