"""Telling the user where a run's calls and keys go."""

from swarmbench import canonical
from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Reply, Request, Sheet
from swarmbench.measure.figures import counted
from swarmbench.measure.sheets import read_replies
from swarmbench.members.cluster import can_travel, check_cluster_use
from swarmbench.members.hosted.endpoints import require_key
from swarmbench.members.jobs import Job, Watcher
from swarmbench.members.journal import Journal
from swarmbench.members.reuse import EarlierReplies
from swarmbench.members.spending import SpendingCap
from swarmbench.plan.prompts import questions_of
from swarmbench.runs.options import Options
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
