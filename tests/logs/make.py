"""Makes the logs in this folder by running Inspect AI and lm-eval against a scripted server on loopback.

    python tests/logs/make.py PATH_TO_INSPECT PATH_TO_LM_EVAL

The questions are model-written, and the three "models" are scripts: the logs test formats, and measure nothing.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).parent
MODELS = ("ant", "bee", "cat")
# Each question, its choices, the right one's position, and what each model says. None is no answer.
COLOURS = [
    ("What colour is a ripe banana?", ["blue", "yellow", "grey"], 1, ["yellow", "yellow", "grey"]),
    ("What colour is fresh snow?", ["white", "green", "red"], 0, ["white", "red", "white"]),
    ("What colour is coal?", ["pink", "orange", "black"], 2, ["pink", "black", "black"]),
    ("What colour is a lime?", ["green", "purple", "brown"], 0, ["green", None, "brown"]),
]
SUMS = [
    ("What is 9 times 2?", "18", ["#### 18", "It makes 18.", "#### 20"]),
    ("What is 600 plus 600?", "1200", ["#### 1,200", "#### 1200", "I cannot tell."]),
    ("What is 10 minus 3?", "7", ["#### 6", "#### 7", "#### 7"]),
]

INSPECT_TASKS = """
import json
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.scorer import choice, includes, match
from inspect_ai.solver import generate, multiple_choice

def rows(name):
    return [json.loads(line) for line in open(name + ".jsonl")]

@task
def colours(seed=None, shuffle=None):
    samples = [Sample(row["question"], row["choices"], "ABC"[row["label"]]) for row in rows("colours")]
    dataset = MemoryDataset(samples)
    if seed is not None:
        dataset.shuffle(seed)
        dataset.shuffle_choices(seed)
    solver = multiple_choice(shuffle=True) if shuffle else multiple_choice()
    return Task(dataset=dataset, solver=solver, scorer=choice())

@task
def sums():
    samples = [Sample(row["question"], target=row["answer"]) for row in rows("sums")]
    return Task(dataset=samples, solver=generate(), scorer=[match(numeric=True), includes()], epochs=2)
"""
LM_EVAL_TASKS = {
    "colours": {
        "output_type": "multiple_choice",
        "doc_to_choice": "choices",
        "doc_to_target": "label",
        "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
    },
    "sums": {
        "output_type": "generate_until",
        "doc_to_target": "answer",
        "generation_kwargs": {"until": ["Question:"]},
        "metric_list": [{"metric": "exact_match", "regexes_to_ignore": [",", r"\.$"]}],
        "filter_list": [
            {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}]}
            for name, pattern in {"strict-match": "#### ([0-9,]+)", "flexible-extract": "([0-9][0-9,.]*)"}.items()
        ],
    },
}


def reply(model, prompt):
    for question, *_, said in SUMS:
        if question in prompt:
            return said[MODELS.index(model)]
    colour = favourite(model, prompt)
    return "ANSWER: " + re.search(rf"([A-C])\) {colour}", prompt)[1] if colour else "I cannot tell."


def favourite(model, prompt):
    return next(said[MODELS.index(model)] for question, *_, said in COLOURS if question in prompt)


def likelihoods(model, prompt):
    """One token for each byte. Every choice but the favourite costs about 5, so `acc_norm` prefers long ones."""
    last = -4.0 if prompt.endswith(str(favourite(model, prompt))) else -5 - len(prompt) / 100
    scores = [*[0.0] * (len(prompt) - 1), last, 0.0]
    return {"token_logprobs": scores, "top_logprobs": [{"x": 0.0}] * len(scores)}


class Models(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send({"eos_token": "\0", "bos_token": "\0"})

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/tokenize"):
            self.send({"tokens": list(asked["prompt"].encode())})
        elif "messages" in asked:
            message = {"role": "assistant", "content": reply(asked["model"], str(asked["messages"]))}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            self.send(
                {"id": "1", "object": "chat.completion", "created": 0, "model": asked["model"], "choices": [choice]}
            )
        else:
            prompt = bytes(asked["prompt"][0]).decode()
            self.send({"choices": [{"index": 0, "logprobs": likelihoods(asked["model"], prompt)}]})

    def send(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def write_tasks():
    tables = {
        "colours": [{"question": text, "choices": choices, "label": label} for text, choices, label, _ in COLOURS],
        "sums": [{"question": text, "answer": answer} for text, answer, _ in SUMS],
    }
    Path("tasks.py").write_text(INSPECT_TASKS)
    for name, rows in tables.items():
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        source = {"dataset_path": "json", "dataset_kwargs": {"data_files": f"{name}.jsonl"}, "test_split": "train"}
        task = {"task": name, **source, "doc_to_text": "Question: {{question}}\nAnswer:", **LM_EVAL_TASKS[name]}
        Path(f"{name}.yaml").write_text(json.dumps(task))


def run_inspect(program, url):
    runs = {
        "colours/ant.json": ["tasks.py@colours"],
        "colours/bee.eval": ["tasks.py@colours", "-T", "seed=3"],
        "colours/cat.eval": ["tasks.py@colours", "-T", "shuffle=true"],
        **{f"sums/{model}.eval": ["tasks.py@sums"] for model in MODELS},
    }
    for name, task in runs.items():
        target = HERE / "inspect" / name
        model = ["--model", f"openai-api/local/{target.stem}", "--model-base-url", url]
        log = ["--log-dir", f"inspect/{name}", "--log-format", target.suffix[1:], "--display", "none"]
        subprocess.run([program, "eval", *task, *model, *log], check=True)
        (made,) = Path("inspect", name).glob(f"*{target.suffix}")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(made, target)


def run_lm_eval(program, url):
    kinds = {
        "colours": ("local-completions", f"base_url={url}/completions,tokenizer_backend=remote"),
        "sums": ("local-chat-completions", f"base_url={url}/chat/completions", "--apply_chat_template"),
    }
    for task, (kind, settings, *more) in kinds.items():
        for model in MODELS[:2]:
            options = ["--model", kind, "--model_args", f"model={model},{settings}", *more, "--log_samples"]
            subprocess.run([program, *options, "--tasks", f"{task}.yaml", "--output_path", task], check=True)
        for results in Path(task).glob("*/results_*.json"):
            # The rest describes the machine.
            kept = ("results", "configs", "n-samples", "lm_eval_version", "model_source", "model_name")
            whole = json.loads(results.read_text().replace(f"{Path.cwd()}/", ""))
            results.write_text(json.dumps({key: whole[key] for key in kept}) + "\n")
        shutil.rmtree(HERE / "lm_eval" / task, ignore_errors=True)
        shutil.copytree(task, HERE / "lm_eval" / task)


if __name__ == "__main__":
    os.environ |= dict.fromkeys(["HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"], "1")
    os.environ["LOCAL_API_KEY"] = "none"
    with ThreadingHTTPServer(("127.0.0.1", 0), Models) as server, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.chdir(scratch)
        write_tasks()
        for run, program in zip((run_inspect, run_lm_eval), sys.argv[1:], strict=True):
            run(program, f"http://127.0.0.1:{server.server_port}/v1")
