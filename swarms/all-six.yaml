# Six small open models from three families. flan-t5 does best scoring the letters, the others the choices' text.
name: all-six
members:
  - {id: flan-t5-small, model: hf/google/flan-t5-small, mode: letter}
  - {id: flan-t5-base, model: hf/google/flan-t5-base, mode: letter}
  - {id: smollm2-135m, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct, mode: text}
  - {id: smollm2-360m, model: hf/HuggingFaceTB/SmolLM2-360M-Instruct, mode: text}
  - {id: smollm2-1.7b, model: hf/HuggingFaceTB/SmolLM2-1.7B-Instruct, mode: text}
  - {id: granite-350m, model: hf/ibm-granite/granite-4.0-350m, mode: text}
