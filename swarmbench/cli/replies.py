"""`swarmbench replies`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from swarmbench.cli.output import print_json, tell
from swarmbench.cli.parsing import Commands
from swarmbench.errors import InputError

app = Commands(
    help="Show, export or clear the replies of unfinished runs.", no_args_is_help=True, rich_markup_mode=None
)

Members = Annotated[
    list[str] | None, Option("--member", metavar="ID_OR_MODEL", help="Only this member's replies; repeat for each.")
]


@app.command("list")
def list_(
    members: Members = None, as_json: Annotated[bool, Option("--json", help="Print a list as JSON.")] = False
) -> None:
    """Show what the store holds, and what it cost."""
    from swarmbench.present.holdings import show_holdings
    from swarmbench.present.screen import Screen
    from swarmbench.store import contents

    holdings = contents.holdings(members or ())
    if as_json:
        print_json(holdings)
    else:
        show_holdings(Screen(), holdings)


@app.command()
def export(
    members: Members = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write a new file, not to standard output.")
    ] = None,
) -> None:
    """Write the replies as JSON Lines.

    If you then change the members, the protocol or the gold, a run that uses them may be marked exploratory.
    """
    from swarmbench import files
    from swarmbench.store import contents

    lines = contents.export(members or ())
    if output is None:
        sys.stdout.writelines(line.decode() for line in lines)
        return
    files.check_file_name(output)
    if output.exists() or not files.create(output, lines):
        raise InputError(f"{output}: exists; choose another name")
    tell(f"Wrote {output}.")


@app.command()
def clear(members: Members = None) -> None:
    """Delete the replies. A stopped run must then pay for them again."""
    from swarmbench.present.holdings import in_all
    from swarmbench.store import contents

    tell(f"Cleared {in_all(contents.clear(members or ()))}.")
