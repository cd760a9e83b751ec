"""The Python API. Each function does what the command of the same name does, and prints nothing."""

import os

Place = str | os.PathLike[str]
