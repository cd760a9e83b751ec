"""What `--dry-run` prints."""

import json

from swarmbench.measure.figures import counted, dollars, points, whole
from swarmbench.present.screen import Row, Screen
from swarmbench.runs.forecast import SUPPOSED_REPLY_TOKENS, Forecast


def show_forecast(screen: Screen, forecast: Forecast) -> None:
    screen.say("A dry run: nothing is called, and nothing is written.", style="bold")
    if request := forecast.first_request:
        screen.heading(f"The first request, for {request['member']}")
        screen.line(request["to"])
        for line in json.dumps(request["body"], indent=2, ensure_ascii=False).split("\n"):
            screen.line(line)
    screen.heading(f"{counted(forecast.calls, 'call')} to make, on {counted(forecast.items, 'item')}")
    if forecast.members:
        rows = [
            Row(_cells(each.id, each.calls, each.estimated_dollars, each.most_dollars)) for each in forecast.members
        ]
        rows.append(Row(_cells("in all", forecast.calls, forecast.estimated_dollars, forecast.most_dollars), "bold"))
        screen.table(("", "calls", "estimated cost", "at most"), rows, "~>>>")
        screen.say(
            f"The estimate supposes replies of {SUPPOSED_REPLY_TOKENS} tokens; reasoning takes more.",
            "dim",
            2,
        )
    screen.console.print()
    for route in forecast.keys:
        screen.line(route)
    screen.say(f"The smallest uplift that these items can show is roughly {points(forecast.smallest_uplift)} points.")
    screen.line(f"Plan {forecast.plan_digest}")


def _cells(name: str, calls: int, *amounts: float | None) -> tuple[str, ...]:
    return name, whole(calls), *("unknown" if amount is None else dollars(amount) for amount in amounts)
