"""From a plan to its results: every arm played on every item, with replies from a driver. It does no I/O itself."""
