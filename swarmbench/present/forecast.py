"""What `--dry-run` prints."""

import json

from swarmbench.measure.figures import counted, dollars, points, whole
from swarmbench.present.screen import Row, Screen
from swarmbench.runs.forecast import SUPPOSED_REPLY_TOKENS, Forecast, Foreseen


def show_forecast(screen: Screen, forecast: Forecast) -> None:
    """Print the calls that a run would make, and what they would cost."""
    screen.say("A dry run: no member sees an item, and no artefact is written.", style="bold")
    if request := forecast.first_request:
        screen.heading(f"The first request, for {request['member']}")
        screen.line(request["to"])
        for line in json.dumps(request["body"], indent=2, ensure_ascii=False).split("\n"):
            screen.line(line)
    calls = counted(forecast.calls, "call")
    if forecast.depends_on_replies:
        calls = f"About {calls}" if forecast.may_be_more else f"Up to {calls}"
    if forecast.program_runs:
        runs = counted(forecast.program_runs, "program run")
        calls = f"{calls} and {runs}" if forecast.calls else runs
    screen.heading(f"{calls} to make, faults included, to measure {counted(forecast.items, 'item')}")
    if forecast.members:
        rows = [Row(_cells(name, bill)) for name, bill in forecast.members.items()]
        rows.append(Row(_cells("in all", forecast), "bold"))
        screen.table(("", "calls", "estimated cost", "at most"), rows, "~>>>")
    if forecast.looks:
        screen.heading("If it stops at an early look, before faults and any control on those items")
        rows = [Row(_cells(counted(look.items, "item"), look)) for look in forecast.looks]
        screen.table(("", "calls", "estimated cost", "at most"), rows, "~>>>")
    if forecast.found:
        screen.say(f"{counted(forecast.found, 'reply', 'replies')} in the store need no call.", indent=2)
    if forecast.calls:
        screen.say(f"The estimate supposes replies of {SUPPOSED_REPLY_TOKENS} tokens; reasoning takes more.", "dim", 2)
    if forecast.program_runs:
        screen.say("A program's calls cannot be foreseen; --pilot 10 tries some, and projects the rest.", "dim", 2)
    screen.console.print()
    for route in forecast.keys:
        screen.line(route)
    screen.say(f"The smallest uplift that these items can show is roughly {points(forecast.smallest_uplift)} points.")
    screen.line(f"Plan {forecast.plan_digest}")


def _cells(name: str, bill: Foreseen) -> tuple[str, ...]:
    amounts = bill.estimated_dollars, bill.most_dollars
    counts = [whole(bill.calls)] if bill.calls else []
    if bill.program_runs:
        counts.append(counted(bill.program_runs, "run"))
    return name, " + ".join(counts), *("unknown" if amount is None else dollars(amount) for amount in amounts)
