"""Checks of the options that need no call, and so come before any."""

import math

import msgspec

from swarmbench.calls import Question
from swarmbench.errors import InputError
from swarmbench.members.callees import Callee
from swarmbench.members.cluster import check_cluster_use
from swarmbench.members.programs.requests import unbounded
from swarmbench.members.redaction import Redactor
from swarmbench.plan.document import MisfitError
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.runs.options import Options
from swarmbench.schema import SAFE_INTEGER


def check_numbers(options: Options) -> None:
    if options.seed is not None and not 0 <= options.seed <= SAFE_INTEGER:
        raise InputError(f"--seed {options.seed}: is out of range; give a number from 0 to 2^53 - 1")
    if options.concurrency is not None and options.concurrency < 1:
        raise InputError(f"--concurrency {options.concurrency}: nothing would run; give 1 or more")
    if options.margin is not None and not 0 <= options.margin < 1:
        raise InputError(f"--margin {options.margin:g}: is not a share; give 0.02 for 2 points")
    if options.repeats is not None and options.repeats < 1:
        raise InputError(f"--repeats {options.repeats}: nothing would run; give 1 or more")
    if options.max_spend is not None and not options.max_spend >= 0:
        raise InputError(f"--max-spend {options.max_spend}: is not an amount; give dollars, from 0 up")


def check_callees(callees: list[Callee], plan: Plan, split: Split, options: Options) -> None:
    _check_no_secret(plan, split, options)
    if options.scheduler is not None:
        check_cluster_use(options.scheduler, callees)
    asked = [callee.member for callee in callees if callee.member is not plan.referee]
    if asked and (unasked := next((item for item in split.items if not item.prompt), None)):
        raise InputError(
            f"{options.split or 'the split'}: item `{unasked.id}` has no prompt to put to `{asked[0].id}`; "
            "add prompts, or use recorded answers only"
        )
    called = [callee.member for callee in callees]
    unseen = [member for member in (*called, plan.outsider) if member and member.gateway is False]
    if callees and unseen and options.max_spend is not None:
        raise InputError(
            f"--max-spend cannot see what `{unseen[0].id}` spends, as its calls do not go through the gateway; "
            "drop the cap, and set a limit with its providers"
        )
    for callee in callees:
        member = callee.member
        if options.max_spend is not None and callee.endpoint and member.price is None:
            raise InputError(
                f"--max-spend needs the price of `{member.id}`, which is unknown; "
                "give it one in a swarm file, as in `price: {input: 0.5, output: 2}`"
            )
        unpriced = (part for part in unbounded(member.extra or {}) if part != "service_tier")
        if options.max_spend is not None and not member.is_free and (part := next(unpriced, None)):
            raise InputError(f"--max-spend cannot bound what `{part}` costs in the `extra` of `{member.id}`; drop one")
        if options.max_spend is not None and callee.function and not member.is_free:
            raise InputError(
                f"--max-spend cannot see what `{member.id}` spends; "
                "if that is nothing, say so in a swarm file with `price: {input: 0, output: 0}`"
            )


def _check_no_secret(plan: Plan, split: Split, options: Options) -> None:
    """Hiding a secret in a prompt, a name or the gold would change what is measured."""
    redactor = Redactor([])
    for label, block in ((options.split or "the split", split), ("the plan", plan)):
        if secret := redactor.find(msgspec.json.encode(block)):
            raise InputError(
                f"{label}: holds {secret}, which the artefact would publish; "
                "take it out or, if it is no secret, unset the variable for this run"
            )


def check_budget(plan: Plan, on_default_cap: list[str]) -> None:
    """A default `max_tokens` that no item's budget can hold would pay for a swarm that never gets to ask."""
    if not plan.budget:
        return
    tokens, dollars = plan.budget.tokens or math.inf, plan.budget.dollars or math.inf
    for member in plan.members:
        cap = member.max_tokens if member.id in on_default_cap else None
        if cap and (cap > tokens or member.most_dollars(Question("")) > dollars):
            problem = f"one call to `{member.id}` may take {cap:,} tokens, which is over the budget"
            raise MisfitError(["budget"], f"{problem}; give it a lower `max_tokens`")
