"""Compute the published artefacts again from their own replies, and sign them afresh. No model is called.

    python artefacts/rebuild.py

It signs with your own key, or SWARMBENCH_SIGNING_KEY, and puts that key's public half in keys/.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec
from swarmbench.measure.arms import run_arms
from swarmbench.measure.sheets import read_replies, replies_in

from swarmbench.attest import keys
from swarmbench.attest.artefact import Artefact
from swarmbench.evidence import Evidence, Request, Sheet
from swarmbench.measure.summary import summarise
from swarmbench.plan.plan import METHOD, Plan
from swarmbench.plan.split import Split

HERE = Path(__file__).parent


def rebuild(path: Path) -> Artefact:
    old = json.loads(path.read_text(encoding="utf-8"))
    plan, split = msgspec.convert(old["plan"], Plan), msgspec.convert(old["split"], Split)
    plan = msgspec.structs.replace(plan, method=METHOD)
    recorded = iter(msgspec.convert(old["evidence"]["sheets"], list[Sheet]))
    sheets: list[Sheet] = []

    def serve(requests: Sequence[Request]) -> list[Sheet]:
        for request, sheet in zip(requests, recorded, strict=False):
            if any(getattr(sheet, name) != value for name, value in request.heading().items()):
                raise SystemExit(f"{path}: the protocol now asks other questions, so run its models again")
            sheets.append(read_replies(request, replies_in(sheet), split))
        return sheets[len(sheets) - len(requests) :]

    arms = run_arms(plan, split, serve)
    return Artefact(summarise(plan, split, arms), plan, split, Evidence(sheets, arms.traces))


if __name__ == "__main__":
    key = keys.signing_key(None, print)
    for path, artefact in {path: rebuild(path) for path in sorted(HERE.glob("*.json"))}.items():
        path.write_bytes(artefact.signed(key))
        print(artefact.report.sentence)
    (HERE.parent / "keys" / "swarmbench.pub").write_bytes(keys.public_pem(key.public_key()))
