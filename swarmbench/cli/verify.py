"""`swarmbench verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from swarmbench.cli.opening import Trust
from swarmbench.cli.output import complain, print_json
from swarmbench.errors import SwarmbenchError, UnknownSignerError

if TYPE_CHECKING:
    from swarmbench.attest.verification import Verified


def verify(
    artefacts: Annotated[list[Path], Argument(metavar="ARTEFACT...", help="Files that `run` wrote.")],
    trust: Trust = None,
    as_json: Annotated[bool, Option("--json", help="Print a list with one result for each artefact.")] = False,
) -> None:
    """Check an artefact's signature, and compute every number again.

    Nothing that it names is run or contacted.
    """
    from swarmbench.attest import keys, verification
    from swarmbench.present.checks import show_checks
    from swarmbench.present.screen import Screen

    trusted, screen = keys.trusted_signers(trust or ()), Screen()
    results: list[dict[str, Any]] = []
    for path in artefacts:
        try:
            verified = verification.verify(path)
        except SwarmbenchError as error:
            complain(error)
            results.append({"artefact": str(path), "status": error.status, "sound": False, "error": str(error)})
            continue
        results.append(_result(verified, verified.signer in trusted))
        if not as_json:
            show_checks(screen, verified, trusted.get(verified.signer))
    if as_json:
        print_json(results)
    elif any(result["sound"] for result in results):
        screen.say(verification.LIMITS, style="dim")
    raise Exit(min(filter(None, (result["status"] for result in results)), default=0))


def _result(verified: "Verified", trusted: bool) -> dict[str, Any]:
    return {
        "artefact": str(verified.path),
        "status": 0 if trusted else UnknownSignerError.status,
        "sound": True,
        "digest": verified.digest,
        "signer": verified.signer,
        "trusted": trusted,
        "read_otherwise": verified.read_otherwise,
        "report": verified.artefact.report,
    }
