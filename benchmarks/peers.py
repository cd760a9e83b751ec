"""The speed targets, each measured side by side with its peer or its floor."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.stats
import yaml

from benchmarks import inputs, loopback
from benchmarks.timing import PEERS, SWARMBENCH, Row, Usage, process, seconds
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import RESAMPLES, resample
from swarmbench.measure.independence import Independence
from swarmbench.plan.split_file import load_split

# Two installations, so that torch does not slow the peer where it is not needed.
_LM_EVAL, _LM_EVAL_HF = PEERS / "api/bin/lm_eval", PEERS / "hf/bin/lm_eval"
_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_LETTERED = "{{prompt}}\n\n{% for choice in choices %}{{'ABCD'[loop.index0]}}. {{choice}}\n{% endfor %}"
_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def calls(folder: Path) -> Iterator[Row]:
    with loopback.serving() as url:
        ours, theirs, floor = zip(*(_calls(folder, url, count) for count in (2, 2000)), strict=True)
    yield _row("2,000 instant calls: CPU", ours[1].cpu_seconds, "lm-eval", theirs[1].cpu_seconds, "s")
    yield _row("2,000 instant calls: memory", ours[1].megabytes, "lm-eval", theirs[1].megabytes, "MB")
    each = [(many.cpu_seconds - few.cpu_seconds) / 1998 * 1000 for few, many in (ours, theirs, floor)]
    yield _row("Marginal CPU for a call", each[0], "lm-eval", each[1], "ms")
    yield _row("Marginal CPU for a call", each[0], "bare aiohttp", each[2], "ms")


def _calls(folder: Path, url: str, count: int) -> tuple[Usage, Usage, Usage]:
    entries = inputs.items(count)
    ours = [SWARMBENCH, "run", inputs.split(folder, entries[: count // 2]), "-m", "openai/m", "-m", "openai/n"]
    settings = f"model=m,base_url={url}/chat/completions,num_concurrent={loopback.CONCURRENCY},tokenized_requests=False"
    task = _task(folder, entries, output_type="generate_until", doc_to_text=_LETTERED, doc_to_target="answer")
    theirs = [_LM_EVAL, "--model", "local-chat-completions", "--model_args", settings, *task]
    return (
        process([*ours, "--concurrency", loopback.CONCURRENCY], folder, 21, {"OPENAI_BASE_URL": url}),
        process(theirs, folder, 9, _OFFLINE | {"HF_HOME": str(folder / "hf")}),
        process([sys.executable, loopback.__file__, url, count], folder, 21),
    )


def _task(folder: Path, entries: list[dict[str, object]], **settings: object) -> list[object]:
    data = {"data_files": {"test": str(inputs.json_lines(folder / f"{len(entries)}.jsonl", entries))}}
    task = {"task": "drawn", "dataset_path": "json", "dataset_kwargs": data, "test_split": "test", **settings}
    (folder / "tasks").mkdir(exist_ok=True)
    (folder / "tasks/drawn.yaml").write_text(json.dumps(task))
    return [
        "--include_path",
        "tasks",
        "--tasks",
        "drawn",
        "--apply_chat_template",
        "--log_samples",
        "--output_path",
        "out",
    ]


def latency(folder: Path) -> Iterator[Row]:
    command = [SWARMBENCH, "run", inputs.split(folder, inputs.items(10_000)), "-m", "openai/m", "-m", "openai/n"]
    with loopback.serving(0.2) as url:
        ours = process([*command, "--concurrency", 256], folder, env={"OPENAI_BASE_URL": url})
    yield _row("20,000 calls of 200 ms, 256 at once", ours.seconds, "the ideal", 20_000 * 0.2 / 256, "s")


def intervals(_: Path) -> Iterator[Row]:
    for members, count in ((5, 1_000), (33, 14_000), (9, 100_000)):
        scores = inputs.right_answers(members + 1, count).astype(float)
        ours = seconds(lambda scores=scores: _our_intervals(scores))
        theirs = seconds(lambda scores=scores: _scipy_intervals(scores), runs=3 if count < 10_000 else 1)
        yield _row(f"All intervals, {members} x {count:,}", ours, "scipy", theirs, "s")


def _our_intervals(scores: np.ndarray) -> object:
    units = np.arange(scores.shape[1])
    independence = Independence(scores[1:], units, seed=1)
    columns = {"swarm": scores[0], "members": scores[1:], **independence.columns()}
    sums = resample(columns, units, seed=1)
    uplift = estimators.uplift(sums["swarm"], sums["members"], list(map(str, range(len(scores) - 1))))
    return estimators.mean(sums["swarm"]), estimators.means(sums["members"]), uplift, independence.n_eff(sums)


def _scipy_intervals(scores: np.ndarray) -> object:
    def statistics(drawn: np.ndarray, axis: int) -> np.ndarray:
        means = drawn.mean(axis)
        members = np.moveaxis(drawn[1:] - means[1:, ..., None], 0, -2)
        products = members @ members.swapaxes(-1, -2)
        scale = np.einsum("...ii->...i", products) ** -0.5
        size = len(means) - 1
        phi = (np.einsum("...i,...ij,...j->...", scale, products, scale) - size) / (size * (size - 1))
        return np.stack([*means, means[0] - means[1:].max(axis=0), size / (1 + (size - 1) * phi.clip(0, 1))])

    batch = max(1_000_000 // scores.size, 1)
    return scipy.stats.bootstrap(
        (scores,), statistics, n_resamples=RESAMPLES, batch=batch, axis=-1, method="percentile"
    )


def loading(folder: Path) -> Iterator[Row]:
    path = inputs.split(folder, inputs.items(100_000))
    theirs = seconds(lambda: yaml.load(path.read_text(), yaml.CSafeLoader))
    yield _row("Loading and checking 100,000 items", seconds(lambda: load_split(path)), "CSafeLoader", theirs, "s")


def help_text(folder: Path) -> Iterator[Row]:
    ours, theirs = (process([command, "--help"], folder, 15, _OFFLINE).seconds for command in (SWARMBENCH, _LM_EVAL))
    yield _row("`--help`", ours, "lm-eval", theirs, "s")


def local_model(folder: Path) -> Iterator[Row]:
    entries = inputs.items(300)
    split, recorded = inputs.split(folder, entries), inputs.answers(folder, entries, 1)
    asked = {
        "text": ("{{prompt}}", "choices"),
        "letter": (_LETTERED + "\nAnswer with the letter of your choice.", list("ABCD")),
    }
    for mode, (prompt, options) in asked.items():
        (folder / "swarm.yaml").write_text(json.dumps({"members": [{"model": f"hf/{_LOCAL_MODEL}", "mode": mode}]}))
        ours = process([SWARMBENCH, "run", split, "--swarm", "swarm.yaml", "--answers", recorded], folder, 1)
        target = "{{'ABCD'.index(answer)}}"
        task = _task(
            folder,
            entries,
            output_type="multiple_choice",
            doc_to_text=prompt,
            doc_to_choice=options,
            doc_to_target=target,
        )
        model = ["--model", "hf", "--model_args", f"pretrained={_LOCAL_MODEL},dtype=float32", "--device", "cpu"]
        theirs = process([_LM_EVAL_HF, *model, "--batch_size", 16, *task], folder, 1, _OFFLINE)
        yield _row(f"SmolLM2-135M on 300 items, `{mode}` mode", ours.seconds, "lm-eval", theirs.seconds, "s")


def scale(folder: Path) -> Iterator[Row]:
    usages = []
    for count in (10_000, 100_000):
        entries = inputs.items(count)
        run = ["run", inputs.split(folder, entries), "--answers", inputs.answers(folder, entries, 33), "--force"]
        usages.append([process([SWARMBENCH, *words, "a.json"], folder, 1) for words in ([*run, "-o"], ["verify"])])
    for name, small, large in zip(("run", "verify"), *usages, strict=True):
        yield (
            f"`{name}`, 33 x 100,000",
            str(large),
            f"33 x 10,000: {small}",
            f"{large.seconds / small.seconds:.1f} times as long",
        )


def _row(work: str, ours: float, peer: str, theirs: float, unit: str) -> Row:
    ratio = f"{theirs / ours:.1f} times less" if ours < theirs else f"{ours / theirs:.2f} times as much"
    return work, f"{ours:.3g} {unit}", f"{peer}: {theirs:.3g} {unit}", ratio
