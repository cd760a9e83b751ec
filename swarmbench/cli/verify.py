"""`swarmbench verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from swarmbench.cli.opening import Trust
from swarmbench.cli.output import complain, print_json
from swarmbench.errors import RequirementError, SwarmbenchError, UnknownSignerError

if TYPE_CHECKING:
    from swarmbench.analysis.requirements import Finding
    from swarmbench.attest.study import Study
    from swarmbench.attest.verification import Verified


def verify(
    artefacts: Annotated[list[Path], Argument(help="Files that `run` wrote, or studies: a folder, or its study.json.")],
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
    from swarmbench.attest.study import Study, is_study, verify_study
    from swarmbench.measure.report import Report
    from swarmbench.measure.study_report import StudyReport
    from swarmbench.present.checks import show_checks
    from swarmbench.present.screen import Screen
    from swarmbench.present.study import show_study_checks
    from swarmbench.present.terminal import show_findings

    studies = set(filter(is_study, artefacts))
    requirements = {
        path: parse_requirements(require or (), StudyReport if path in studies else Report) for path in artefacts
    }
    trusted, screen = keys.trusted_signers(trust or ()), Screen()
    results: list[dict[str, Any]] = []
    for path in artefacts:
        try:
            verified = verify_study(path) if path in studies else verification.verify(path)
        except SwarmbenchError as error:
            complain(error)
            results.append({"artefact": str(path), "status": error.status, "sound": False, "error": str(error)})
            continue
        findings = judge(requirements[path], *verified.reports)
        results.append(_result(verified, verified.signer in trusted, findings))
        if as_json:
            continue
        if isinstance(verified, Study):
            show_study_checks(screen, verified, trusted.get(verified.signer))
        else:
            show_checks(screen, verified, trusted.get(verified.signer))
        show_findings(screen, findings)
    if as_json:
        print_json(results)
    elif any(result["sound"] for result in results):
        screen.say(verification.LIMITS, style="dim")
    raise Exit(min(filter(None, (result["status"] for result in results)), default=0))


def _result(verified: "Verified | Study", trusted: bool, findings: list["Finding"]) -> dict[str, Any]:
    from swarmbench.attest.study import Study

    gate = 0 if all(finding.met for finding in findings) else RequirementError.status
    result = {
        "artefact": str(verified.path),
        "status": gate if trusted else UnknownSignerError.status,
        "sound": True,
        "digest": verified.digest,
        "signer": verified.signer,
        "trusted": trusted,
    }
    if isinstance(verified, Study):
        return result | {"requirements": findings, "report": verified.located()}
    return result | {
        "read_otherwise": verified.read_otherwise,
        "marked_otherwise": verified.remarked.differences if verified.remarked else 0,
        "requirements": findings,
        "report": verified.artefact.report,
    }
