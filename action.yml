name: swarmbench
description: Measure a swarm against its best member, sign the evidence, and gate on the result.
branding:
  icon: bar-chart-2
  color: yellow

inputs:
  signing-key:
    description: An Ed25519 private key in PEM, from a secret. `swarmbench keys new -o FILE` makes one.
    required: true
  split:
    description: A frozen split's file, or a bundled split's name. A replay needs none.
  swarm:
    description: A swarm file.
  answers:
    description: Files of recorded answers, one to a line.
  reuse:
    description: Artefacts whose replies to keep, one to a line. With no other member named, it replays their plan.
  trust:
    description: Public keys, or folders of them, one to a line. A base or a reused artefact needs one of these or the signing key.
  require:
    description: Requirements such as `uplift.low >= 0.1`, one to a line. The step fails unless all are met.
  base:
    description: The base branch's artefact, to compare this run with. The file may be absent; see `if-no-base`.
  require-against-base:
    description: Requirements on that comparison, such as `difference.swarm.high >= 0`, one to a line.
  if-no-base:
    description: What to do when a comparison is asked for and there is no base, `fail` or `warn`.
    default: fail
  if-split-changed:
    description: What to do when the base has another split, checker or grader, `fail` or `warn`.
    default: fail
  max-spend:
    description: Stop before the run's calls could cost more than this many dollars.
  allow:
    description: Pairs such as `MY_KEY=models.example.com`, one to a line. The swarm file may send that variable to that host.
  cache:
    description: Keep a stopped run's paid replies in the job's cache, so that the next attempt resumes. `false` turns it off.
    default: "true"
  output:
    description: Where to write the artefact. By default, the runner's temporary folder.
  extras:
    description: Extras to install. `local` runs Hugging Face models.
  python:
    description: The command for Python 3.11 or later. `python/` members can import its packages.
    default: python3

outputs:
  artefact:
    description: The signed artefact's path. It is set even if a requirement is not met.
    value: ${{ steps.run.outputs.artefact }}
  comparison:
    description: One of `passed`, `failed`, `no-base` and `split-changed`, or empty if none was asked for.
    value: ${{ steps.gate.outputs.comparison }}

# Inputs reach the scripts only through the environment, so that none is ever read as shell code.
runs:
  using: composite
  steps:
    - id: install
      name: Install swarmbench
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/swarmbench.XXXXXX")
        bash "$GITHUB_ACTION_PATH/.github/action/venv.sh" "$folder"
        "$folder/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
        echo "folder=$folder" >> "$GITHUB_OUTPUT"

    - id: base
      name: Verify the base
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        SWARMBENCH_SIGNING_KEY: ${{ inputs.signing-key }}
        BASE: ${{ inputs.base }}
        TRUST: ${{ inputs.trust }}
        REQUIRE_AGAINST_BASE: ${{ inputs.require-against-base }}
        IF_NO_BASE: ${{ inputs.if-no-base }}
        IF_SPLIT_CHANGED: ${{ inputs.if-split-changed }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/base.sh"

    - id: store
      name: Find the store of replies
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        CACHE: ${{ inputs.cache }}
        SPLIT: ${{ inputs.split }}
        SWARM: ${{ inputs.swarm }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/store.sh"

    - name: Restore the replies of a stopped run
      if: ${{ steps.store.outputs.restore }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.store.outputs.path }}
        key: ${{ steps.store.outputs.key }}
        restore-keys: ${{ steps.store.outputs.prefix }}

    - id: run
      name: Run or replay, and sign
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        SWARMBENCH_SIGNING_KEY: ${{ inputs.signing-key }}
        SPLIT: ${{ inputs.split }}
        SWARM: ${{ inputs.swarm }}
        ANSWERS: ${{ inputs.answers }}
        REUSE: ${{ inputs.reuse }}
        TRUST: ${{ inputs.trust }}
        REQUIRE: ${{ inputs.require }}
        MAX_SPEND: ${{ inputs.max-spend }}
        OUTPUT: ${{ inputs.output }}
        ALLOW: ${{ inputs.allow }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"

    # After a signed run too: its emptied store must supersede the stopped one, or later runs would get old replies.
    - name: Keep the replies that no artefact holds
      if: ${{ always() && steps.store.outputs.path }}
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.store.outputs.path }}
        key: ${{ steps.store.outputs.key }}

    - id: gate
      name: Verify, compare, gate and write the job summary
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        SWARMBENCH_SIGNING_KEY: ${{ inputs.signing-key }}
        ARTEFACT: ${{ steps.run.outputs.artefact }}
        REQUIRE: ${{ inputs.require }}
        CHECKED_BASE: ${{ steps.base.outputs.artefact }}
        BASE: ${{ inputs.base }}
        TRUST: ${{ inputs.trust }}
        REQUIRE_AGAINST_BASE: ${{ inputs.require-against-base }}
        IF_NO_BASE: ${{ inputs.if-no-base }}
        IF_SPLIT_CHANGED: ${{ inputs.if-split-changed }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/gate.sh"
