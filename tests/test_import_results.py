"""The results of agent benchmarks. These files are model-written, in the layouts that each tool's source gives."""

import json
import random
import shlex
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from workspace import SHARED, needs_shared

from swarmbench.errors import InputError
from swarmbench.importers.answers.usage import USAGE
from swarmbench.importers.importing import import_files
from swarmbench.importers.options import ImportOptions
from swarmbench.measure.repeats import all_pass
from swarmbench.plan.split_file import load_split


def save(name, document):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(document, indent=1))
    return name


def imported(space, *arguments):
    ran = space.cli("import", *arguments, "-o", "out")
    assert ran.status == 0, ran.err
    return ran.out


def refused(space, arguments, *words):
    space.cli("import", *arguments, "-o", "out").fails(2, *words)
    assert not Path("out").exists()


def rows():
    return list(map(json.loads, Path("out/answers.jsonl").read_text().splitlines()))


def scores():
    found = {}
    for row in rows():
        found.setdefault(row["member"], []).append(row["score"])
    return found


def usage(row):
    return {name: row[name] for name in USAGE if name in row}


def follow(space, printed):
    """The report of the command that `import` printed."""
    command = next(line for line in printed.splitlines() if line.startswith("Next"))
    return space.run(*shlex.split(command)[3:])


def tau(*trials, wording="Change flight"):
    return [
        {
            "task_id": task,
            "reward": reward,
            "info": {"task": {"instruction": f"{wording} {task}."}, "user_cost": 0.01},
            "traj": [{"role": "assistant", "content": "Hello."}],
            "trial": trial,
        }
        for trial, rewards in enumerate(trials)
        for task, reward in enumerate(rewards)
    ]


def tau2(domain="airline"):
    said = {"role": "assistant", "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
    messages = [{"role": "assistant", "usage": None}, said | {"role": "user"}, said, {"role": "tool"}, said]
    usual = {"trial": 0, "duration": 8.5, "agent_cost": 0.25, "user_cost": 9, "messages": messages}
    return {
        "info": {
            "num_trials": 1,
            "agent_info": {"implementation": "llm_agent", "llm": "ant"},
            "environment_info": {"domain_name": domain},
        },
        "tasks": [{"id": "0", "user_scenario": {"instructions": domain}}, {"id": "1"}],
        "simulations": [
            usual | {"task_id": "0", "termination_reason": "user_stop", "reward_info": {"reward": 1.0}},
            {"task_id": "1", "trial": 0, "termination_reason": "infrastructure_error", "reward_info": {"reward": 0}},
        ],
    }


def terminal_bench():
    def result(task, attempt, resolved, mode="unset", **more):
        fields = {"task_id": task, "instruction": f"Do {task}.", "is_resolved": resolved, "failure_mode": mode}
        return {"trial_name": f"{task}.{attempt}-of-2.run", "total_input_tokens": 0, **fields, **more}

    timed = {"agent_started_at": "2025-05-01T10:00:00+00:00", "agent_ended_at": "2025-05-01T10:01:30.500000+00:00"}
    results = [
        result("a", 2, False),
        result("a", 1, True, total_input_tokens=900, total_output_tokens=40, **timed),
        result("b", 1, None, "test_timeout", **timed),
        result("b", 2, None, "unknown_agent_error"),
    ]
    return {"id": "run", "results": results, "n_resolved": 1, "accuracy": 0.25}


def harbor_trial(task, reward, model="ant", suffix="x", **more):
    return {
        "task_name": task,
        "trial_name": f"{task}__{model}{suffix}",
        "task_checksum": task * 8,
        "source": "terminal-bench",
        "agent_info": {"name": "terminus-2", "version": "2", "model_info": {"name": model, "provider": "local"}},
        "agent_result": {"n_input_tokens": 50, "n_output_tokens": 5, "cost_usd": 0.5, "metadata": None},
        "agent_execution": {"started_at": "2026-01-01T00:00:00Z", "finished_at": "2026-01-01T00:00:20Z"},
        "started_at": "2025-12-31T23:00:00Z",
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        **more,
    }


def harbor_job(folder, *trials, planned=None):
    save(f"{folder}/result.json", {"id": folder, "n_total_trials": planned or len(trials), "stats": {}})
    for trial in trials:
        save(f"{folder}/{trial['trial_name']}/result.json", trial)
    return folder


def run_report(resolved="a", unresolved="b", error="c", empty_patch="d", incomplete="e"):
    ids = {"resolved": resolved, "unresolved": unresolved, "error": error, "empty_patch": empty_patch}
    ids["incomplete"] = incomplete
    return {"total_instances": len("".join(ids.values())), **{f"{kind}_ids": list(own) for kind, own in ids.items()}}


def swe_logs(folder, **resolved):
    for task, is_resolved in resolved.items():
        save(f"{folder}/{task}/run_instance.log", "")
        if is_resolved is not None:
            save(f"{folder}/{task}/report.json", {task: {"patch_exists": True, "resolved": is_resolved}})
    return folder


def submission(*resolved):
    return {"no_generation": ["z"], "no_logs": [], "resolved": resolved}


def promptfoo_result(city, success, provider="ant", prompt="Capital of {{city}}?", index=0, **more):
    test = {"vars": {"city": city}, "assert": [{"type": "contains", "value": city}]}
    return {
        "provider": {"id": provider, "label": ""},
        "prompt": {"raw": "filled in", "label": prompt},
        "testIdx": index,
        "testCase": test,
        "vars": test["vars"],
        "response": {"output": "Paris", "tokenUsage": {"prompt": 12, "completion": 3}},
        "tokenUsage": {"numRequests": 1, "assertions": {"prompt": 500}},
        "success": success,
        "score": 1 if success else 0.5,
        "failureReason": 0 if success else 1,
        "error": None if success else "Expected output to contain it",
        "latencyMs": 1500,
        "cost": 0,
        **more,
    }


def promptfoo(*results):
    return {"evalId": "eval-1", "results": {"version": 3, "results": results, "stats": {}}, "config": {}}


def test_all_pass_is_the_share_of_draws_that_all_pass():
    passes = np.random.default_rng(1).random((30, 5)) < 0.7
    expected = [[np.mean(list(map(all, combinations(row, j)))) for row in passes] for j in range(1, 6)]
    assert all_pass(passes) == pytest.approx(np.array(expected))


@needs_shared
@pytest.mark.parametrize("name", ["", "gpt-4o-airline.json"])
def test_tau_bench_gives_its_publishers_figures(space, name):
    printed = imported(space, SHARED / "tau_bench" / name)
    assert "pass^1 0.420, pass^2 0.273, pass^3 0.220, pass^4 0.200" in printed
    assert len(rows()) == 200
    assert not any(map(usage, rows()))


def test_each_file_is_a_member_and_the_printed_command_runs(space):
    team = tau([1, 1, 0], [1, 0, 0])
    team[2] |= {"info": {"error": "it raised"}, "traj": []}
    printed = imported(space, save("my team.json", team[::-1]), save("single.json", tau([0, 1, 0], [0, 0, 0])))
    assert scores() == {"my team": [1, 1, 1, 0, 0, 0], "single": [0, 0, 1, 0, 0, 0]}
    assert "pass^1 0.500, pass^2 0.333" in printed
    assert not any(map(usage, rows()))
    assert follow(space, printed)["uplift"]["value"] == pytest.approx(1 / 3)


def test_files_of_one_name_are_called_by_their_folders(space):
    imported(space, *(save(f"runs/{name}/out/results.json", tau([1, 0])) for name in ("team", "single")))
    assert list(scores()) == ["team", "single"]


def test_a_folders_runs_are_trials_unless_they_name_several_agents(space):
    for name, rewards in [("ant-0.0", [1, 0]), ("ant-0.0", [1, 1]), ("bee-0.0", [0, 0])]:
        save(f"both/act-{name}_range_0--1_user-ant-llm_{sum(rewards)}.json", tau(rewards))
    save("mine/10.json", tau([0, 1]))
    save("mine/9.json", tau([1, 1]))
    printed = imported(space, "both", "mine")
    assert scores() == {"act-ant-0.0": [1, 1, 0, 1], "act-bee-0.0": [0, 0], "mine": [1, 0, 1, 1]}
    assert "`act-bee-0.0` has 1 trial" in printed
    assert "--repeats 1" in printed
    assert "name no agent" in printed
    assert follow(space, printed)["uplift"]["value"] == -0.5


def test_results_that_do_not_match_are_refused(space):
    one = save("runs/one.json", tau([1, 0]))
    refused(space, [one, save("short.json", tau([1]))], "`short` lacks the tasks `1`")
    refused(space, [one, save("retail.json", tau([1, 0], wording="Return"))], "two different tasks called `0`")
    refused(space, [one, save("other.json", terminal_bench())], "import them apart")
    refused(space, [one, save("items.json", [{"question": "Why?", "answer": "So"}])], "each kind apart")
    refused(space, [save("twice.json", tau([1, 0]) + tau([1]))], "trial `0` of task `0` twice")
    refused(space, [save("high.json", tau([2]))], "not as tau-bench writes it", "reward")
    for option in (["--scoring", "text"], ["--metric", "speed"], ["--tasks", "5"], ["--epochs", "trials"]):
        refused(space, [one, *option], option[0], "does not apply")
    shutil.copy(one, "runs/copy.json")
    refused(space, ["runs"], "the same run", "count twice")


def test_tau2_bench_gives_the_agents_usage_and_not_the_users(space):
    retail = tau2("retail")
    for number, simulation in enumerate(retail.pop("simulations")):
        save(f"ant/retail/simulations/{number}.json", simulation)
    save("ant/retail/results.json", retail | {"simulation_index": []})
    save("ant/airline.json", tau2())
    imported(space, "ant")
    assert [row["item"] for row in rows()] == ["airline/0", "airline/1", "retail/0", "retail/1"]
    assert scores() == {"ant": [1, None, 1, None]}
    assert usage(rows()[0]) == {"cost": 0.25, "calls": 2, "input_tokens": 200, "output_tokens": 14, "seconds": 8.5}


def test_terminal_bench_counts_each_trial_once(space):
    save("run/results.json", terminal_bench())
    save("run/a/a.1-of-2.run/results.json", terminal_bench()["results"][1])
    assert "25.0% on 2 items x 2 trials (1 with no score" in imported(space, "run")
    assert scores() == {"run": [1, 0, 0, None]}
    assert list(map(usage, rows()[:2])) == [{"input_tokens": 900, "output_tokens": 40, "seconds": 90.5}, {}]


def test_an_unfinished_run_is_refused(space):
    save("run/results.json", terminal_bench())
    save("run/run_metadata.json", {"agent_name": "terminus", "dataset_size": 3, "n_attempts": 2})
    refused(space, ["run"], "unfinished, with 4 of 6 trials")
    refused(space, [harbor_job("job", harbor_trial("a", 1), planned=2)], "unfinished, with 1 of 2 trials")
    refused(space, [save("cut.json", tau2() | {"simulations": tau2()["simulations"][:1]})], "1 of 2 trials")


@pytest.mark.parametrize("source", ["job", "job/result.json", "."])
def test_a_harbor_job_has_a_member_for_each_model(space, source):
    step = {"agent_result": {"cost_usd": 0.25, "n_input_tokens": 0, "metadata": {"api_request_times_msec": [5, 6]}}}
    harbor_job(
        "job",
        harbor_trial("a", 1.0),
        harbor_trial("b", None, exception_info={"exception_type": "EnvironmentStartTimeoutError"}),
        harbor_trial("a", 1.0, "bee", reward_valid=False),
        harbor_trial("b", 0.5, "bee", agent_result=None, agent_execution=None, step_results=[step, step]),
    )
    save("job/b__antx/agent/result.json", harbor_trial("b", 1.0, suffix="forged"))
    printed = imported(space, source)
    assert scores() == {"ant": [1, None], "bee": [None, 0.5]}
    assert usage(rows()[0]) == {"cost": 0.5, "input_tokens": 50, "output_tokens": 5, "seconds": 20}
    assert usage(rows()[3]) == {"cost": 0.5, "calls": 4}
    assert follow(space, printed)["uplift"]["value"] == 0.25


def test_one_of_harbors_several_rewards_must_be_picked(space):
    job = harbor_job("job", harbor_trial("a", 1, verifier_result={"rewards": {"style": 1, "tests": 0}}))
    refused(space, [job], "`style`, `tests`", "--metric")
    imported(space, job, "--metric", "tests")
    assert scores() == {"job": [0]}


def test_every_task_of_a_swe_bench_report_counts(space):
    logs = swe_logs("logs", a=True, b=True, c=None)
    imported(space, save("ant.run.json", run_report()), logs)
    assert scores() == {"ant.run": [1, 0, 0, 0, None], "logs": [1, 1, 0, 0, 0]}


@pytest.mark.parametrize("source", [".", "logs/run_evaluation/one/ant"])
def test_swe_bench_logs_and_their_report_are_one_run(space, source):
    swe_logs("logs/run_evaluation/one/ant", a=True, b=False)
    save("ant.one.json", run_report())
    imported(space, source)
    assert list(scores().values()) == [[1, 0, 0, 0, None]]


def test_swe_bench_logs_alone_are_an_excerpt(space):
    assert "--tasks" in imported(space, swe_logs("ant", a=True, b=None))
    assert load_split(Path("out/split.yaml")).name == "out (excerpt)"


def test_a_submissions_unlisted_tasks_stay_in_the_denominator(space):
    files = [save(f"{name}/results/results.json", submission(*own)) for name, own in [("ant", "ab"), ("bee", "c")]]
    refused(space, files, "--tasks 500")
    refused(space, [*files, "--tasks", "3"], "has 3 tasks, but the runs list 4")
    imported(space, *files, "--tasks", "10")
    assert {name: (sum(own), len(own)) for name, own in scores().items()} == {"ant": (2, 10), "bee": (1, 10)}


def test_the_experiments_repository_names_the_set_by_its_folder(space):
    save("evaluation/lite/ant/results/results.json", submission("a", "b", "c"))
    save("evaluation/lite/bee/per_instance_details.json", {"a": {"resolved": True, "cost": 0.5, "api_calls": 9}})
    save("evaluation/verified/cat/results/results.json", submission("a"))
    refused(space, ["evaluation"], "has 500 tasks", "has 300")
    assert "ant, 1.0% on 300 items" in imported(space, "evaluation/lite")
    assert usage(rows()[300]) == {"cost": 0.5, "calls": 9}


def test_promptfoo_has_a_member_for_each_provider_and_prompt(space):
    results = [
        promptfoo_result(city, city == "Rome" or prompt == "terse", provider, prompt, index)
        for index, city in enumerate(["Rome", "Oslo", "Rome", "Oslo"])
        for provider in ("file://team.py", "http://me:secret@127.0.0.1/ask?key=secret")
        for prompt in ("Capital of {{city}}?", "terse")
    ]
    results[0] |= {"success": False, "failureReason": 2, "response": {"error": "503"}, "latencyMs": 0}
    results[1]["response"]["cached"] = True
    printed = imported(space, save("output.json", promptfoo(*results)))
    assert {name: sorted(own, key=str) for name, own in scores().items()} == {
        "file:team.py/prompt-1": [0, 0, 1, None],
        "file:team.py/terse": [1, 1, 1, 1],
        "http:127.0.0.1/ask/prompt-1": [0, 0, 1, 1],
        "http:127.0.0.1/ask/terse": [1, 1, 1, 1],
    }
    assert usage(rows()[-1]) == {"input_tokens": 12, "output_tokens": 3, "seconds": 1.5}
    assert sum("seconds" in row for row in rows()) == 14
    assert follow(space, printed)["uplift"]["value"] == -0.75


def test_promptfoo_tells_apart_two_unlabelled_copies_of_a_provider(space):
    results = [promptfoo_result("Rome", bool(column), promptIdx=column) for column in (0, 1)]
    imported(space, save("output.json", promptfoo(*results)), "--metric", "score")
    assert scores() == {"settings-1": [0.5], "settings-2": [1]}


def test_a_cached_reply_is_no_second_trial(space):
    for cached in (False, True):
        save(f"runs/{cached}.json", promptfoo(promptfoo_result("Rome", True, response={"cached": cached})))
    refused(space, ["runs"], "--no-cache")


def damaged(value, draw):
    """With one part, at any depth, left out or of another type."""
    if isinstance(value, dict | list) and value and draw.random() < 0.85:
        key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[key] = damaged(value[key], draw)
        if draw.random() < 0.1:
            del value[key]
        return value
    return draw.choice([None, "", "x", -1, 1e300, float("nan"), float("inf"), True, [], {}, [[]], {"x": {}}])


@pytest.mark.parametrize(
    "document",
    [
        tau([1, 0]),
        tau2(),
        terminal_bench(),
        {"n_total_trials": 1, "trial_results": [harbor_trial("a", 1)]},
        run_report(),
        submission("a") | {"generated": ["a"]},
        {"a": {"patch_exists": True, "resolved": True}},
        promptfoo(promptfoo_result("Rome", True)),
    ],
)
def test_a_damaged_file_gets_a_clear_error(space, document):
    draw, whole = random.Random(1), json.dumps(document)
    imported(space, save("run/one.json", document))
    shutil.rmtree("out")
    for source in ("run", "run/one.json"):
        space.write("run/one.json", whole[: draw.randrange(10, len(whole))])
        refused(space, [source], "one.json", "not valid JSON")
    errors = []
    for attempt in range(60):
        path = Path(save("run/one.json", damaged(json.loads(whole), draw)))
        try:
            import_files([path], Path(f"out-{attempt}"), ImportOptions("out"))
        except InputError as error:
            errors.append(str(error))
    assert {error.partition(":")[0] for error in errors} == {"run/one.json"}
