# shellcheck shell=bash source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# `not_compared OUTCOME CHOICE WHY`. It never passes for a comparison.
not_compared() {
  comparison=$1
  if [[ $2 == warn ]]; then echo "::warning::$3"; else echo "::error::$3" && against=4; fi
  printf '> [!WARNING]\n> %s\n' "$3" > "$FOLDER/comparison.md"
}

compare_with_base() {
  if [[ -z $CHECKED_BASE ]]; then
    not_compared no-base "$IF_NO_BASE" \
      "Not compared: there is no base artefact. Run on the base branch first; if-no-base says whether this fails."
    return
  fi
  arguments=(--markdown --not-a-rerun) # the user's own requirements decide
  add --trust= "$TRUST"
  add --require= "$REQUIRE_AGAINST_BASE"
  swarmbench compare "${arguments[@]}" -- "$CHECKED_BASE" "$ARTEFACT" > "$FOLDER/comparison.md" 2> "$FOLDER/said.txt" ||
    against=$?
  cat "$FOLDER/comparison.md"
  cat "$FOLDER/said.txt" >&2
  if ((against == 0)); then comparison=passed; else comparison=failed; fi
  if ((against == 2)) && grep -Eq 'cannot be (paired|compared)' "$FOLDER/said.txt"; then
    against=0
    not_compared split-changed "$IF_SPLIT_CHANGED" \
      "Not compared: the split, or its checker or grader, is not the base's. if-split-changed says whether this fails."
  elif ((against != 0 && against != 4)); then
    as_text "$FOLDER/said.txt" > "$FOLDER/comparison.md"
  fi
}

add --require= "$REQUIRE"
arguments+=(-- "$ARTEFACT")
status=0
COLUMNS=100 swarmbench verify "${arguments[@]}" 2>&1 | tee "$FOLDER/checks.txt" || status=$?
sound=$((status == 0 || status == 4))

comparison='' against=0
if ((sound)) && [[ $BASE$REQUIRE_AGAINST_BASE =~ [^[:space:]] ]]; then
  compare_with_base
  echo "comparison=$comparison" >> "$GITHUB_OUTPUT"
  ((against == 0)) || status=$against
fi

{
  if ((status != 0)); then
    echo "## swarmbench: failed, with status $status"
  elif [[ -z $comparison || $comparison == passed ]]; then
    echo "## swarmbench: passed"
  else
    echo "## swarmbench: not compared with the base"
  fi
  echo
  as_text "$FOLDER/checks.txt"
  if [[ -n $comparison ]]; then
    printf '## This run (B) against the base (A)\n\n'
    cat "$FOLDER/comparison.md"
    echo
  fi
} >> "$GITHUB_STEP_SUMMARY"

if ((sound)); then
  swarmbench report --output="$FOLDER/summary.md" -- "$ARTEFACT"
  cat "$FOLDER/summary.md" >> "$GITHUB_STEP_SUMMARY"
fi
exit "$status"
