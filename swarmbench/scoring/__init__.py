"""From an answer to its mark. Pure."""

from swarmbench.evidence import abridge
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.reading import Reader
from swarmbench.scoring.maths import MathScorer
from swarmbench.scoring.referees import Checked, Graded
from swarmbench.scoring.scorer import Scorer, Source
from swarmbench.spool import Spool


def scorer_for(plan: Plan, split: Split, reader: Reader, source: Source, allowance: Allowance) -> Scorer | None:
    """None where answers are matched as strings, or bring their own scores."""
    if split.scoring == "math":
        golds = zip(split.gold(reader), split.alternatives(reader), strict=True)
        spool = Spool()
        return MathScorer([[abridge(each, spool) for each in (gold, *others)] for gold, others in golds], source)
    if plan.referee:
        return (Checked if plan.checker else Graded)(plan.referee, split, source, allowance)
    return None
