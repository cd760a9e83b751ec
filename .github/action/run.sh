# shellcheck shell=bash source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ -n $SWARMBENCH_SIGNING_KEY ]] || refuse "signing-key is empty; set the secret, which pull requests from forks cannot read"
# With nothing named, `run` would replay the bundled example, and the gate would judge that.
[[ $SPLIT$REUSE =~ [^[:space:]] ]] || refuse "there is nothing to measure; give split, or reuse for a replay"

# Signing a stranger's replies afresh would lend them this key's trust.
if [[ $REUSE =~ [^[:space:]] ]]; then
  add --trust= "$TRUST"
  arguments+=(--)
  add "" "$REUSE"
  swarmbench verify "${arguments[@]}"
fi

export SWARMBENCH_ALLOW="${SWARMBENCH_ALLOW:-} $ALLOW"
artefact=${OUTPUT:-$FOLDER/artefact.json}
arguments=("--output=$artefact")
add --swarm= "$SWARM"
add --answers= "$ANSWERS"
add --reuse= "$REUSE"
add --max-spend= "$MAX_SPEND"
add --require= "$REQUIRE"
arguments+=(--)
add "" "$SPLIT"

# A wrong requirement stops the run before any call. A missed one, status 4, is for the gate to report.
status=0
swarmbench run "${arguments[@]}" || status=$?
((status == 0 || status == 4)) || exit "$status"
echo "artefact=$artefact" >> "$GITHUB_OUTPUT"
