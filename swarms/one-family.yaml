# Three sizes of one model.
name: one-family
members:
  - {id: smollm2-135m, model: hf/HuggingFaceTB/SmolLM2-135M-Instruct, mode: text}
  - {id: smollm2-360m, model: hf/HuggingFaceTB/SmolLM2-360M-Instruct, mode: text}
  - {id: smollm2-1.7b, model: hf/HuggingFaceTB/SmolLM2-1.7B-Instruct, mode: text}
