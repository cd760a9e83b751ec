# Replays a published artefact through the Action. In another repository, write `uses: OWNER/swarmbench@REF`.
name: Example gate

on: workflow_dispatch

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: swarmbench
        uses: ./
        with:
          reuse: artefacts/all-six.json
          trust: keys
          signing-key: ${{ secrets.SWARMBENCH_SIGNING_KEY }}
          require: |
            n_eff.low > 1
            caveats.exploratory == 0
      - if: ${{ !cancelled() && steps.swarmbench.outputs.artefact }}
        uses: actions/upload-artifact@v4
        with:
          name: swarmbench
          path: ${{ steps.swarmbench.outputs.artefact }}
