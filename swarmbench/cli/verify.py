"""`swarmbench verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from swarmbench.cli.opening import Trust
from swarmbench.cli.output import complain, print_json
from swarmbench.errors import RequirementError, SwarmbenchError, UnknownSignerError

if TYPE_CHECKING:
    from swarmbench.analysis.requirements import Finding
    from swarmbench.attest.verification import Verified


def verify(
    artefacts: Annotated[list[Path], Argument(help="Files that `run` wrote.")],
    trust: Trust = None,
    require: Annotated[
        list[str] | None,
        Option(
            metavar="EXPR",
            help="Exit with 4 unless, say, 'uplift.low >= 0.1'. `run --help` lists more.",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a list with one result for each artefact.")] = False,
) -> None:
    """Check the signature, and compute every number again.

    Nothing that it names is run or contacted. Exit status 1 (unsound), 2 (bad input) and 3 (unknown signer) outrank
    4 (a --require was not met).
    """
    from swarmbench.analysis.requirements import judge, parse_requirements
    from swarmbench.attest import keys, verification
    from swarmbench.measure.report import Report
    from swarmbench.present.checks import show_checks
    from swarmbench.present.screen import Screen
    from swarmbench.present.terminal import show_findings

    requirements = parse_requirements(require or (), Report)
    trusted, screen = keys.trusted_signers(trust or ()), Screen()
    results: list[dict[str, Any]] = []
    for path in artefacts:
        try:
            verified = verification.verify(path)
        except SwarmbenchError as error:
            complain(error)
            results.append({"artefact": str(path), "status": error.status, "sound": False, "error": str(error)})
            continue
        findings = judge(requirements, *verified.reports)
        results.append(_result(verified, verified.signer in trusted, findings))
        if not as_json:
            show_checks(screen, verified, trusted.get(verified.signer))
            show_findings(screen, findings)
    if as_json:
        print_json(results)
    elif any(result["sound"] for result in results):
        screen.say(verification.LIMITS, style="dim")
    raise Exit(min(filter(None, (result["status"] for result in results)), default=0))


def _result(verified: "Verified", trusted: bool, findings: list["Finding"]) -> dict[str, Any]:
    gate = 0 if all(finding.met for finding in findings) else RequirementError.status
    return {
        "artefact": str(verified.path),
        "status": gate if trusted else UnknownSignerError.status,
        "sound": True,
        "digest": verified.digest,
        "signer": verified.signer,
        "trusted": trusted,
        "read_otherwise": verified.read_otherwise,
        "marked_otherwise": verified.remarked.differences if verified.remarked else 0,
        "requirements": findings,
        "report": verified.artefact.report,
    }
