"""From a model's reply to its answer. Pure, linear in the reply's length, and blind to gold."""

from swarmbench.reading.reader import REVISION, Scoring, normalise, read
from swarmbench.reading.reasoning import is_cut_off, without_reasoning

__all__ = ["REVISION", "Scoring", "is_cut_off", "normalise", "read", "without_reasoning"]
