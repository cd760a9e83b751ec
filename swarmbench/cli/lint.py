"""`swarmbench lint`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from swarmbench.cli.output import tell
from swarmbench.errors import CheckFailedError
from swarmbench.present.text import inert


def lint(
    write_ups: Annotated[list[Path], Argument(metavar="FILE...", help="Markdown or plain text.")],
) -> None:
    """Check that a write-up claims only what was measured.

    It finds words that no run measures, such as `emergence` and `swarm intelligence`, and paragraphs that state an
    accuracy with no interval. Code marks and fenced blocks are exempt. It prints each finding as FILE:LINE, with the
    cause and the mend, and exits with 1 if there are any.
    """
    from swarmbench import files
    from swarmbench.analysis.claims import find_claims

    claims = [(path, claim) for path in write_ups for claim in find_claims(files.read_text(path))]
    for path, claim in claims:
        print(inert(f"{path}:{claim.line}: {claim.cause}; {claim.mend}"))
    if claims:
        raise Exit(CheckFailedError.status)
    tell(f"{', '.join(map(str, write_ups))}: no unmeasured claim, and no accuracy without an interval.")
