"""From results to a report: statistics and the sentence. Pure."""
