"""The command line: parse, call, print. Each command imports what it needs only when it runs."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from swarmbench.cli import (
    advise,
    compare,
    generate,
    init,
    keys,
    leaderboard,
    lint,
    replies,
    report,
    run,
    splits,
    study,
    verify,
)
from swarmbench.cli.output import complain, guard_streams
from swarmbench.cli.parsing import Commands
from swarmbench.errors import SwarmbenchError
from swarmbench.memory import is_capped, reserve_for_arithmetic, within_memory
from swarmbench.version import __version__

app = Commands(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 done; 1 a check failed; 2 bad input; 3 sound, but from an unknown signer; "
    "4 a --require was not met; 5 stopped, and the same command resumes.",
)
app.command()(init.init)
app.command()(run.run)
app.command()(study.study)
app.command()(verify.verify)
app.command()(splits.freeze)
app.command("import")(splits.import_)
app.command()(generate.generate)
app.command()(report.report)
app.command()(compare.compare)
app.command()(advise.advise)
app.command()(leaderboard.leaderboard)
app.command()(lint.lint)
app.add_typer(replies.app, name="replies")
app.add_typer(keys.app, name="keys")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"swarmbench {__version__}")
        raise typer.Exit


@app.callback()
def swarmbench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Measure whether a swarm of LLM agents beats its best member, and sign the evidence.

    Start with `swarmbench run`, which replays a measured swarm offline, or with `swarmbench init FOLDER`.
    """


def main() -> None:
    gc.set_threshold(200_000)  # a run builds millions of small objects, and hardly any cycles
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or NumPy's idle threads spin for a tenth of a second
    atexit.register(gc.freeze)  # nothing needs collecting on the way out
    guard_streams()
    try:
        with within_memory():
            if is_capped():
                reserve_for_arithmetic()
            app(prog_name="swarmbench")
    except SwarmbenchError as error:
        complain(error)
        sys.exit(error.status)
