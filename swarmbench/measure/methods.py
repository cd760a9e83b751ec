"""The one place where a plan's `method` is looked up."""

from collections.abc import Callable

from swarmbench.measure import leads, method_1, method_2
from swarmbench.measure.report import Report
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.looks import Stop
from swarmbench.play.results import Results

Method = Callable[[Plan, Split, Results], Report]

# Add one whenever the same results would give another number or sentence, and keep the earlier ones as they are.
METHODS: dict[int, Method] = {1: method_1.measure, 2: method_2.measure}


def newest_method() -> int:
    return max(METHODS)


def stop_rule(plan: Plan, results: Results) -> Stop | None:
    """Why the plan's method stops at an early look, if it does."""
    return leads.stop_rule(plan, results)


def measure(plan: Plan, split: Split, results: Results) -> Report:
    """The report that the plan's method makes of the results."""
    return METHODS[plan.method](plan, split, results)
