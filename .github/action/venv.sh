# shellcheck shell=bash
# Makes an environment in the folder $1 that sees the packages of $PYTHON, and leaves that one as it is.
set -euo pipefail

"$PYTHON" -m venv --system-site-packages "$1"
# If $PYTHON is itself a virtual environment's, that option reaches only the packages of its base.
packages=$("$1/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
"$PYTHON" -I -c 'import site
for folder in site.getsitepackages():
    print(f"import site; site.addsitedir({folder!a})")' > "$packages/users-packages.pth"
