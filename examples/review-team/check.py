"""Prints 1 if the run left the right number in out.txt. A plain call writes no file, so its reply is checked."""

import json
import sys
from pathlib import Path

given = json.load(sys.stdin)
out = Path(given["folder"], "out.txt")
answer = out.read_text() if out.exists() else given["answer"]
print(int(answer.strip() == given["item"]["answer"]))
