"""Measure whether a swarm of LLM agents beats its best member, and sign the evidence."""

__version__ = "0.1.0"
