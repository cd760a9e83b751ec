# One model of about the same size from each of three families.
name: three-families
members:
  - {id: flan-t5-base, model: hf/google/flan-t5-base, mode: letter}
  - {id: smollm2-360m, model: hf/HuggingFaceTB/SmolLM2-360M-Instruct, mode: text}
  - {id: granite-350m, model: hf/ibm-granite/granite-4.0-350m, mode: text}
