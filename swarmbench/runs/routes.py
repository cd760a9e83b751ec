"""Telling the user where a run's calls and keys go."""

from swarmbench.measure.figures import counted
from swarmbench.members.cluster import can_travel
from swarmbench.runs.planning import Setup


def cluster_route(setup: Setup, scheduler: str) -> str:
    if travellers := sum(map(can_travel, setup.callees.values())):
        return f"Using the cluster at {scheduler} for {counted(travellers, 'member')}."
    return "No hf/ or python/ member is called, so --scheduler has no effect."


def key_routes(setup: Setup) -> list[str]:
    """Which variable's key goes to which host."""
    endpoints = (callee.endpoint for callee in setup.callees.values() if callee.endpoint)
    routes = (f"{endpoint.key_variable or 'No key'} goes to {endpoint.host}." for endpoint in endpoints)
    return list(dict.fromkeys(routes))
