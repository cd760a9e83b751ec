"""A run from start to finish: options to plan, plan to replies, replies to a signed artefact."""
