"""The replies on this machine that a run may still need, so that no call is paid for twice."""
