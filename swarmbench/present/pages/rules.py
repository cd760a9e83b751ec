"""How the swarm's protocol picks an answer: what the replay needs in order to say why one won."""

from typing import Any

import numpy as np

from swarmbench.attest.verification import Verified
from swarmbench.measure.figures import plain
from swarmbench.protocols.debate import Debate
from swarmbench.protocols.hypotheses import Hypotheses
from swarmbench.protocols.judge import Judge
from swarmbench.protocols.own import Own
from swarmbench.protocols.pool import Pool

_WORDS = {
    "plurality": "The answer with the most ballots wins.",
    "weighted": "The answer with the most weight behind it wins.",
    "majority": "An answer needs {majority} of the {members} members, silent ones included.",
    "unanimous": "An answer needs all {members} members.",
    "first-agreed": "Members are asked in turn, until two agree.",
    "evidence": "The answer whose members' confidences have the greatest sum wins.",
    "best-of": "The answer with the highest {signal} wins.",
    "handoff": "One member is active at a time, and either answers or hands the item on.",
    "recorded": "The swarm ran elsewhere, so only its answer is known.",
    "external": "The program decides for itself, so only its answer and any relayed calls are known.",
}


def rules(verified: Verified) -> dict[str, Any]:
    plan, results = verified.artefact.plan, verified.results
    protocol, members = plan.protocol, results.members
    rule = protocol.vote if isinstance(protocol, Debate) else protocol.name
    signal = "confidence" if all(np.isnan(arm.rating).all() for arm in members) else "rating"
    found: dict[str, Any] = {
        "words": _words(verified, rule, signal),
        "has_ballots": results.swarm.ballots is not None,
        "over_budget": np.flatnonzero(results.swarm.meter.exhausted).tolist(),
    }
    if rule == "weighted":
        weights = [results.learnt.get(arm.member.id, arm.member.weight) for arm in members]
        found["support"] = {"name": "weight", "weights": weights}
    elif rule in ("evidence", "best-of"):
        found["support"] = {"name": signal, "highest": True} if rule == "best-of" else {"name": "confidence"}
    if gate := plan.gate:
        needs = " or ".join(f"{least} {field}" for field, least in gate.at_least.items())
        found["gate"] = {
            "passed": f"The gate passed this item to {gate.member} alone. To reach the swarm, it needed {needs}.",
            "admitted": "The gate gave this item to the swarm.",
            "items": [number for number, item in enumerate(results.measured.items) if not gate.admits(item.meta)],
        }
    if isinstance(protocol, Judge):
        found["judge"] = protocol.judge
    if plan.referee:
        found["referee"] = "checker" if plan.checker else "grader"
    return found


def _words(verified: Verified, rule: str, signal: str) -> str:
    protocol, members = verified.artefact.plan.protocol, len(verified.results.members)
    if isinstance(protocol, Judge):
        how = "must pick one of them" if protocol.mode == "pick" else "has the last word, and may write its own"
        return f"The others propose answers. The judge, {protocol.judge}, {how}."
    if isinstance(protocol, Own):
        return f"The code of {protocol.name} decided. Below are the members' last answers, which it need not follow."
    if isinstance(protocol, Pool):
        return (
            f"Each route adds its confidence to its answer. The first total to reach {plain(protocol.threshold)} wins, "
            "or else the highest."
        )
    if isinstance(protocol, Hypotheses):
        weights = protocol.criteria
        return (
            f"The highest score wins: {weights.coverage:g} x coverage + {weights.consistency:g} x consistency + "
            f"{weights.prior:g} x prior. A hypothesis with no fact for it scores 0."
        )
    words = _WORDS.get(rule, "").format(members=members, majority=members // 2 + 1, signal=signal)
    return f"Members vote after round {protocol.rounds}. {words}" if isinstance(protocol, Debate) else words
