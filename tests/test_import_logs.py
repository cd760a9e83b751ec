import json
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from workspace import ROOT, SHARED, needs_shared

from swarmbench.plan.split_file import load_split

LOGS = ROOT / "tests" / "logs"
PUBLISHED = SHARED / "harness_logs"
IMPORTED = "out/split.yaml", "--answers", "out/answers.jsonl"


def import_logs(space, *arguments):
    ran = space.cli("import", *arguments, "-o", "out")
    assert ran.status == 0, ran.err
    return ran.out


def answers():
    """Each member's answers, or else its scores."""
    found = {}
    for row in map(json.loads, Path("out/answers.jsonl").read_text().splitlines()):
        found.setdefault(row["member"].removeprefix("openai-api/local/"), []).append(
            row.get("answer", row.get("score"))
        )
    return found


def scores(report):
    return [member["score"]["value"] for member in sorted(report["members"], key=lambda member: member["id"])]


def inspect_log(space, model, edit=lambda log: None):
    """The log of the model that has 3 of 4 colours right, as another model's."""
    log = json.loads((LOGS / "inspect/colours/ant.json").read_text())
    log["eval"] |= {"model": model, "run_id": model}
    log["samples"].sort(key=lambda sample: sample["id"])
    edit(log)
    return space.write(f"{len(list(space.folder.glob('*.json')))}.json", json.dumps(log))


def free_text_log(space, model, scorer, replies):
    """Every gold answer is 7. Each reply comes with the scorer's answer and its mark."""

    def edit(log):
        log["results"]["scores"] = [{"name": scorer, "params": {"numeric": True, "location": "any"}}]
        for sample, (reply, answer, value) in zip(log["samples"], replies, strict=True):
            sample |= {"choices": None, "target": "7", "output": {"completion": reply}}
            sample["scores"] = {scorer: {"value": value, "answer": answer}}

    return inspect_log(space, model, edit)


def lm_eval_logs(task, edit):
    """A copy of a task's logs, with the first model's rows and results edited."""
    shutil.copytree(LOGS / "lm_eval" / task, "logs")
    results_file, samples_file = sorted(Path("logs/ant").iterdir())
    rows, results = list(map(json.loads, samples_file.read_text().splitlines())), json.loads(results_file.read_text())
    edit(rows, results)
    samples_file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    results_file.write_text(json.dumps(results))
    return "logs"


def test_inspect_logs_align_by_content_whatever_was_shuffled(space):
    import_logs(space, LOGS / "inspect/colours")
    assert answers() == {"ant": [*"BAAA"], "bee": [*"BCC", ""], "cat": [*"CACC"]}
    report = space.run(*IMPORTED)
    assert (scores(report), report["swarm"]["value"]) == ([0.75, 0.5, 0.5], 0.875)


def test_the_order_of_the_files_changes_nothing(space):
    paths = sorted((LOGS / "inspect/colours").iterdir())
    import_logs(space, *paths)
    import_logs(space, *reversed(paths))


def test_epochs_of_one_item_are_one_unit(space):
    assert "--metric includes" in import_logs(space, LOGS / "inspect/sums")
    report = space.run(*IMPORTED)
    assert (report["items"], report["units"], scores(report)) == (6, 3, pytest.approx([2 / 3, 1, 1 / 3]))
    assert [item.cluster for item in load_split(Path(IMPORTED[0])).items[:3]] == ["1@1", "1@1", "2@1"]


def test_epochs_can_be_trials(space):
    assert "pass^2" in import_logs(space, LOGS / "inspect/sums", "--epochs", "trials")
    report = space.run(*IMPORTED)
    assert (report["units"], scores(report)) == (3, pytest.approx([2 / 3, 1, 1 / 3]))
    assert [(item.id, item.cluster) for item in load_split(Path(IMPORTED[0])).items] == [(id_, None) for id_ in "123"]
    assert space.read()["plan"]["repeats"] == 2


@pytest.mark.parametrize(
    ("task", "options", "expected"),
    [
        ("sums", ["--filter", "strict-match"], {"ant": ["18", "1200", "6"], "bee": ["", "1200", "7"]}),
        ("sums", ["--filter", "flexible-extract"], {"ant": ["18", "1200", "6"], "bee": ["18", "1200", "7"]}),
        ("colours", ["--metric", "acc"], {"ant": [*"BAAA"], "bee": [*"BCCA"]}),
        ("colours", ["--metric", "acc_norm"], {"ant": [*"BABA"], "bee": [*"BACB"]}),
    ],
)
def test_lm_eval_members_score_what_their_results_say(space, task, options, expected):
    import_logs(space, LOGS / "lm_eval" / task, *options)
    assert answers() == expected
    figure = f"exact_match,{options[1]}" if task == "sums" else f"{options[1]},none"
    results = sorted((LOGS / "lm_eval" / task).glob("*/results_*"))
    logged = [json.loads(path.read_text())["results"][task][figure] for path in results]
    assert scores(space.run(*IMPORTED)) == pytest.approx(logged)


@pytest.mark.parametrize("reverse", [False, True])
def test_the_default_filter_is_the_kindest_to_the_best_model(space, reverse):
    shown = import_logs(space, lm_eval_logs("sums", lambda rows, _: reverse and rows.reverse()))
    assert "marked by exact_match after flexible-extract; or pass --filter strict-match" in shown
    assert scores(space.run(*IMPORTED)) == pytest.approx([2 / 3, 1])


def test_so_is_the_default_among_acc_and_acc_norm(space):
    def edit(rows, results):
        for row in rows:
            row["acc_norm"] = 1.0
        results["results"]["colours"]["acc_norm,none"] = 1.0

    assert "marked by acc_norm; or pass --metric acc" in import_logs(space, lm_eval_logs("colours", edit))


def test_a_gold_that_is_a_numeric_choice_is_not_taken_for_a_position(space):
    def edit(rows, _):
        for row in rows:
            for request, text in zip(row["arguments"].values(), "120", strict=True):
                request["arg_1"] = f" {text}"
            row["target"] = "120"[int(row["target"])]

    import_logs(space, Path(lm_eval_logs("colours", edit), "ant"))
    assert load_split(Path(IMPORTED[0])).gold() == [*"BACA"]


def test_marks_that_answers_cannot_reproduce_are_taken_as_given(space):
    shown = import_logs(space, LOGS / "inspect/sums", "--metric", "includes")
    assert "would score 1 on item `2@1`" in shown
    report = space.run(
        *IMPORTED, "--swarm", space.swarm(protocol={"name": "recorded", "member": "openai-api/local/bee"})
    )
    assert (report["swarm"]["value"], scores(report)) == (1, pytest.approx([1 / 3, 1 / 3]))


def test_a_scoring_that_was_asked_for_is_never_replaced(space):
    ran = space.cli("import", LOGS / "inspect/sums", "-o", "out", "--metric", "includes", "--scoring", "number")
    ran.fails(2, "`2@1`", "its log gives 0", "--scoring given")


@pytest.mark.parametrize("scorer", ["match", "pattern", "custom"])
def test_gold_does_not_decide_which_answers_vote_together(space, scorer):
    right, wrong = ("ANSWER: 7", "7", "C"), ("ANSWER: 9", None, "I")
    import_logs(
        space,
        *(
            free_text_log(space, model, scorer, [said] * 4)
            for model, said in zip("abc", [right, wrong, wrong], strict=True)
        ),
    )
    assert space.run(*IMPORTED)["swarm"]["value"] == 0


def test_a_reply_that_the_log_could_not_read_stays_unread(space):
    import_logs(space, LOGS / "lm_eval/sums", "--filter", "strict-match")
    assert [member["no_answer"] for member in space.run(*IMPORTED)["members"]] == [0, 1]


def test_no_local_path_is_written_and_members_keep_apart(space):
    models = ["hf//home/me/a/tuned", "hf//home/me/b/tuned", "C:\\models\\base", "hf/org/name"]
    import_logs(space, *(space.folder / inspect_log(space, model) for model in models))
    assert list(answers()) == ["base", "tuned", "tuned#2", "hf/org/name"]
    assert not any(str(space.folder) in path.read_text() for path in Path("out").iterdir())


def test_one_models_tasks_join_into_one_member(space):
    import_logs(space, LOGS / "lm_eval")
    split = load_split(Path(IMPORTED[0]))
    assert (list(answers()), split.items[4].id, split.items[4].topic) == (["ant", "bee"], "sums/0", "sums")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda log: log.update(status="error"), ["unfinished", "`error`"]),
        (lambda log: log["samples"].pop(), ["unfinished", "3 of 4"]),
        (lambda log: log.update(samples=None), ["no samples"]),
        (lambda log: log["samples"][1].update(error={"message": "x"}), ["`2` ended in an error"]),
        (lambda log: log["samples"][1].update(scores={}), ["did not score `2`"]),
        (lambda log: log["samples"][1].update(input="Another?"), ["words differently", "`2`"]),
        (lambda log: log["samples"][2].update(target="B"), ["another gold", "`3`"]),
        (lambda log: log["samples"][1].update(id=1), ["`1` twice"]),
        (lambda log: log["samples"][0]["scores"]["choice"].update(value=7), ["`7`", "from 0 to 1"]),
        (lambda log: log["samples"][0]["scores"]["choice"].update(value="I"), ["0.7500", "average 0.5000"]),
        (lambda log: log["results"]["scores"][0].update(reducer="max", metrics={"mean": {"value": 1}}), ["`max`"]),
        (lambda log: [each.update(scores={"own": {"value": 1}}) for each in log["samples"]], ["marked by own"]),
        (lambda log: log["samples"][0].update(input=[1]), ["not as Inspect writes it"]),
        (lambda log: log["eval"].update(model="a", run_id="a"), ["the same run"]),
    ],
)
def test_inspect_logs_that_cannot_be_compared_are_refused(space, edit, words):
    space.cli("import", inspect_log(space, "a"), inspect_log(space, "b", edit), "-o", "out").fails(2, "1.json", *words)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda rows, _: rows.pop(3), ["lacks", "`0`"]),
        (lambda rows, _: rows.clear(), ["no samples"]),
        (lambda rows, _: rows[4]["doc"].update(question="Another?"), ["words differently", "`1`"]),
        (lambda rows, _: rows[5].update(target="8"), ["another gold", "`2`"]),
        (lambda rows, _: rows[3].update(exact_match=0), ["reports a score of 0.6667"]),
        (lambda rows, _: rows[3].update(resps=[]), [":4", "not as lm-eval writes"]),
        (lambda rows, _: [row.update(filter=row["filter"] + "-2") for row in rows], ["marked by", "--filter"]),
    ],
)
def test_lm_eval_logs_that_cannot_be_compared_are_refused(space, edit, words):
    space.cli("import", lm_eval_logs("sums", edit), "-o", "out").fails(2, *words)


def test_one_document_with_other_choices_is_another_question(space):
    logs = lm_eval_logs("colours", lambda rows, _: rows[1]["arguments"]["gen_args_1"].update(arg_1=" teal"))
    space.cli("import", logs, "-o", "out").fails(2, "words differently", "`1`")


def test_logs_are_not_joined_by_guesswork(space):
    shutil.copytree(LOGS / "lm_eval", "logs")
    for path in Path("logs/sums/ant").iterdir():
        shutil.copy(path, Path("logs", path.name.replace("_20", "_21")))
    space.cli("import", "logs", "-o", "out").fails(2, "which logs belong together")


def test_samples_need_their_results_file(space):
    samples = shutil.copy(next(LOGS.glob("lm_eval/sums/ant/samples_*")), ".")
    space.cli("import", samples, "-o", "out").fails(2, "can name its model")


def test_an_excerpt_says_so_in_the_splits_name(space):
    shown = import_logs(
        space, lm_eval_logs("sums", lambda _, results: results["n-samples"]["sums"].update(effective=9))
    )
    assert "only 3 of the 9 samples" in shown
    assert "out (excerpt)" in space.run(*IMPORTED)["sentence"]


def test_both_files_are_written_or_neither(space):
    space.write("out/answers.jsonl", "mine")
    space.cli("import", LOGS / "inspect/sums", "-o", "out").fails(2, "answers.jsonl", "holds something else")
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]


def archive(entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("log.eval", "w", method) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return Path("log.eval")


def test_an_older_archive_is_read_from_deflate(space):
    log = json.loads((LOGS / "inspect/colours/ant.json").read_text())
    samples = {f"samples/{sample['id']}_epoch_1.json": json.dumps(sample) for sample in log.pop("samples")}
    space.cli("import", archive(samples), "-o", "out").fails(2, "unfinished", "no header.json")
    import_logs(space, archive({"header.json": json.dumps(log), **samples}))
    assert answers() == {"ant": [*"BAAA"]}


def test_an_archive_cannot_unpack_past_its_limit_or_its_word(space):
    bomb = archive({"header.json": b" " * 30_000_000})
    space.cli("import", bomb, "-o", "out").fails(2, "unpacks to 30 MB", "limit of 20 MB")
    bomb.write_bytes(bomb.read_bytes().replace(struct.pack("<I", 30_000_000), struct.pack("<I", 100)))
    space.cli("import", bomb, "-o", "out").fails(2, "damaged archive")
    space.cli("import", archive({"header.json": "{}"}, zipfile.ZIP_BZIP2), "-o", "out").fails(2, "neither deflate")


def test_a_cut_off_archive_is_refused(space):
    Path("cut.eval").write_bytes((LOGS / "inspect/sums/ant.eval").read_bytes()[:5000])
    space.cli("import", "cut.eval", "-o", "out").fails(2, "damaged archive")


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "right"),
    [
        ("inspect/*15-17-00*", [8]),
        ("inspect/*15-18-04*", [8]),
        ("inspect/data_arc_qwen.json", [1]),
        ("inspect/data_arc_sonnet.json", [5]),
        ("inspect/log_formats.eval", [0]),
        ("inspect/log_formats.json", [0]),
        ("inspect/log_streaming.eval", [3]),
        ("inspect/mmlu-*", [0, 0]),
        ("lm_eval/pyfade/samples_*", [2, 1]),
        ("lm_eval/pyfade/eval_mmlu_pro_plus", [6, 3]),
    ],
)
def test_published_logs_keep_their_scores(space, pattern, right):
    import_logs(space, *PUBLISHED.glob(pattern))
    gold = load_split(Path(IMPORTED[0])).gold()
    assert [sum(map(str.__eq__, each, gold)) for each in answers().values()] == right


@needs_shared
@pytest.mark.parametrize(
    ("pattern", "words"),
    [("*no-samples.json", "`cancelled`"), ("*_popularity.json", "`cancelled`"), ("data_arc_*", "`4`, `5`")],
)
def test_published_logs_that_are_unfinished_or_differ(space, pattern, words):
    space.cli("import", *PUBLISHED.glob(f"inspect/{pattern}"), "-o", "out").fails(2, words)


@pytest.mark.parametrize(("edit", "reported"), [("NaN", 2 / 3), ("invalidated", 3 / 4)])
@pytest.mark.parametrize("options", [[], ["--scoring", "given"]])
def test_a_sample_whose_mark_does_not_stand_has_no_answer(space, edit, reported, options):
    def void(log):
        sample = next(each for each in log["samples"] if each["scores"]["choice"]["value"] == "C")
        if edit == "NaN":
            sample["scores"]["choice"]["value"] = float("nan")
        else:
            sample["invalidation"] = {"author": "me"}
        log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = reported

    shown = import_logs(space, inspect_log(space, "m", void), inspect_log(space, "n"), *options)
    assert "m, 2 of 4 (1 unscored or invalidated" in shown
    found = answers()
    assert [own for own, other in zip(found["m"], found["n"], strict=True) if own != other] == [None if options else ""]


def test_a_chunked_log_gives_what_a_plain_one_does(space):
    plain = inspect_log(space, "m")
    log = json.loads(Path(plain).read_text())
    with zipfile.ZipFile("chunked.eval", "w") as archive:
        for sample in log.pop("samples"):
            folder = f"samples/{sample['id']}_epoch_1"
            archive.writestr(f"{folder}/sample.json", json.dumps(sample | {"input": "attachment://2"}))
            archive.writestr(f"{folder}/attachments/0.json", '["other"]')
            archive.writestr(f"{folder}/attachments/1.json", json.dumps(["more", sample["input"]]))
            archive.writestr(f"{folder}/events/0.json", "[]")
            archive.writestr(f"{folder}/skeleton.json", "{}")
        archive.writestr("header.json", json.dumps(log))
    import_logs(space, plain)
    import_logs(space, "chunked.eval")  # which would refuse to replace anything else


@pytest.mark.parametrize("given", ["*", "run_*", "samples_*"])
def test_lm_eval_results_may_have_any_stem(space, given):
    shutil.copytree(LOGS / "lm_eval/sums/ant", "logs")
    (results,) = Path("logs").glob("results_*")
    results.rename(results.with_name(results.name.replace("results", "run")))
    import_logs(space, *Path("logs").glob(given))
    assert answers() == {"ant": ["18", "1200", "6"]}
