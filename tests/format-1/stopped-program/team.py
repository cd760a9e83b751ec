"""The journal holds this file's digest, so it must not change."""

import json
import os
import urllib.request


def ask(model, prompt):
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": prompt}]}).encode()
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]


def answer(prompt):
    draft = ask("m", f"Draft a reply.\n\n{prompt}")
    return ask("n", f"Check this draft.\n\n{draft}\n\n{prompt}")
