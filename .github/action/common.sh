# shellcheck shell=bash
set -euo pipefail

swarmbench() { "$FOLDER/bin/swarmbench" "$@"; }

refuse() {
  echo "error: $1" >&2
  exit 2
}

# `add PREFIX LINES` appends each line that is not blank to `arguments`, as one argument.
arguments=()
add() {
  local line
  while read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<< "$2"
}

# A file as a block of Markdown: indented, since a name could close a fence.
as_text() {
  sed 's/^/    /' "$1"
  echo
}
