"""Compute the published artefacts again from their own replies, and sign them afresh. No model is called.

    python artefacts/rebuild.py

It signs with your own key, or SWARMBENCH_SIGNING_KEY, and adds that key's public half to keys/.
"""

from pathlib import Path

import swarmbench
from swarmbench import files
from swarmbench.attest import keys

HERE = Path(__file__).parent

if __name__ == "__main__":
    public = keys.signing_key(None, print).public_key()
    for path in sorted(HERE.glob("*.json")):
        print(swarmbench.run(reuse=path, output=path, force=True).report.sentence)
    published = map(keys.read_public_key, keys.key_files(HERE.parent / "keys"))
    if keys.fingerprint(public) not in map(keys.fingerprint, published):
        files.create_numbered(HERE.parent / "keys" / "swarmbench.pub", keys.public_pem(public))
