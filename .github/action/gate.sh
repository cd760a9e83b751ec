# shellcheck shell=bash source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

add --require= "$REQUIRE"
arguments+=(-- "$ARTEFACT")
status=0
COLUMNS=100 swarmbench verify "${arguments[@]}" 2>&1 | tee "$FOLDER/checks.txt" || status=$?

{
  if ((status == 0)); then echo "## swarmbench: passed"; else echo "## swarmbench: failed, with status $status"; fi
  echo
  sed 's/^/    /' "$FOLDER/checks.txt" # indented, since a name could close a fence
  echo
} >> "$GITHUB_STEP_SUMMARY"

if ((status == 0 || status == 4)); then
  swarmbench report --output="$FOLDER/summary.md" -- "$ARTEFACT"
  cat "$FOLDER/summary.md" >> "$GITHUB_STEP_SUMMARY"
fi
exit "$status"
