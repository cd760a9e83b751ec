# shellcheck shell=bash source-path=SCRIPTDIR
# Checks the base and what is asked of it, before any call is paid for.
source "$(dirname "$0")/common.sh"

[[ $IF_NO_BASE == fail || $IF_NO_BASE == warn ]] || refuse "if-no-base takes fail or warn"
[[ $IF_SPLIT_CHANGED == fail || $IF_SPLIT_CHANGED == warn ]] || refuse "if-split-changed takes fail or warn"
[[ -n $SWARMBENCH_SIGNING_KEY ]] || exit 0 # the next step says what is wrong
[[ -e $BASE ]] || exit 0                   # the gate says so, once there is an artefact to be the first base

add --trust= "$TRUST"
status=0
swarmbench verify "${arguments[@]}" -- "$BASE" 2>&1 | tee "$FOLDER/checks.txt" || status=$?
if ((status == 0)); then
  # Against itself, only a requirement that is wrongly written gives status 2.
  add --require= "$REQUIRE_AGAINST_BASE"
  swarmbench compare "${arguments[@]}" -- "$BASE" "$BASE" > /dev/null 2> "$FOLDER/checks.txt" || status=$?
  ((status == 0 || status == 4)) || cat "$FOLDER/checks.txt" >&2
fi
if ((status != 0 && status != 4)); then
  {
    printf '## swarmbench: failed, with status %s\n\nNothing was run, since the base could not be used.\n\n' "$status"
    as_text "$FOLDER/checks.txt"
  } >> "$GITHUB_STEP_SUMMARY"
  exit "$status"
fi

cp -- "$BASE" "$FOLDER/base.json" # the run may write over the original
echo "artefact=$FOLDER/base.json" >> "$GITHUB_OUTPUT"
