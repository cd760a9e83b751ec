# shellcheck shell=bash source-path=SCRIPTDIR
# Says what to cache: the folder of replies alone, and never the home around it, which may hold a signing key.
source "$(dirname "$0")/common.sh"

[[ $CACHE == true || $CACHE == false ]] || refuse "cache takes true or false"
[[ $CACHE == true && $SWARM =~ [^[:space:]] ]] || exit 0 # only a swarm file can name a member to call

path=$("$FOLDER/bin/python" -P -c 'from swarmbench.store.database import store_path; print(store_path().parent)')
ours=$RUNNER_TEMP/swarmbench-store-is-cached
if [[ ! -e $path ]]; then
  mkdir -p "$path"
  chmod 700 "$path"
  touch "$ours"
  echo "restore=true" >> "$GITHUB_OUTPUT"
fi
# A runner that keeps its disk keeps its own store, which holds other jobs' replies and must not be overwritten.
[[ -e $ours ]] || exit 0

prefix=swarmbench-replies-$(printf '%s\n' "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$SPLIT" "$SWARM" | cksum | tr ' ' -)-
{
  echo "path=$path"
  echo "prefix=$prefix"
  echo "key=$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-${FOLDER##*.}" # a cache is never replaced, so each is new
} >> "$GITHUB_OUTPUT"
