"""Results go to standard output, and messages to standard error."""

import sys

from swarmbench.errors import StoppedError, SwarmbenchError
from swarmbench.present.text import inert


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)


def complain(error: SwarmbenchError) -> None:
    if isinstance(error, StoppedError):
        tell(f"stopped: {str(error).rstrip('.')}. Nothing was signed; the same command resumes.")
    else:
        tell(f"error: {error}")


def print_json(value: object) -> None:
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value), indent=2))
