"""Questions put to verified artefacts. Nothing here calls a model."""
