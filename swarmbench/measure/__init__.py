"""From replies to a report: scoring, statistics and the sentence. Pure."""
