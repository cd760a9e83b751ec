"""`hf/` members against slow, plain definitions: two real small models, and tiny ones of other designs."""

import json
import math
import os
import re
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from msgspec.structs import replace

from swarmbench.calls import Question, Reply
from swarmbench.errors import InputError, StoppedError
from swarmbench.members import local
from swarmbench.members.local import LocalModels, pin
from swarmbench.members.local.probe import Probe
from swarmbench.plan.member import MemberSpec

pytestmark = pytest.mark.slow

T5 = "google/flan-t5-small"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    Question("What is the capital of France?", ["Rome", "Paris", "New York", "New Delhi"]),
    Question("Which of these would you use to keep dry on a rainy walk?", ["a fork", "a large umbrella"]),
    Question("What do bees make?", ["wool", "milk chocolate bars", "honey"]),
]
TINY = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,  # large enough for a token wrongly seen to move the scores
}
DESIGNS = {
    "learned-positions": ("gpt2", {}),
    "short-window": ("mistral", {"sliding_window": 4}),
    "long-window": ("mistral", {"sliding_window": 32}),
    "alibi": ("bloom", {}),
    "recurrent": ("mamba", {}),
    "convolution-hybrid": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "recurrent-hybrid": (
        "granitemoehybrid",
        {
            "layer_types": ["mamba", "attention"],
            "mamba_n_heads": 4,
            "mamba_d_state": 8,
            "mamba_chunk_size": 8,
        },
    ),
}


def member(name, mode, **settings):
    spec = MemberSpec(model=f"hf/{name}", mode=mode, **settings)
    return replace(spec, revision=pin(spec))


def ask(models, spec, questions, seeds=None):
    batches = models.answer(spec, questions, seeds or range(len(questions)))
    replies = sorted((pair for batch in batches for pair in batch), key=lambda pair: pair[0])
    assert [index for index, _ in replies] == list(range(len(questions)))
    return [replace(reply, seconds=None) for _, reply in replies]


def assert_same(replies, expected):
    for reply, other in zip(replies, expected, strict=True):
        assert replace(reply, confidence=None) == replace(other, confidence=None)
        assert reply.confidence == pytest.approx(other.confidence, abs=1e-4)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


class Reference:
    """One unpadded pass for each option or token, with nothing shared or cached."""

    def __init__(self, name):
        import torch
        import transformers

        self.seq2seq = transformers.AutoConfig.from_pretrained(name).is_encoder_decoder
        auto = transformers.AutoModelForSeq2SeqLM if self.seq2seq else transformers.AutoModelForCausalLM
        self.network = auto.from_pretrained(name, dtype=torch.float32).requires_grad_(False)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def prompt(self, message):
        if not self.tokenizer.chat_template:
            return self.tokenizer(message).input_ids
        chat = [{"role": "user", "content": message}]
        return self.tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids

    def predictions(self, prompt, reply):
        """Log-probabilities for each token of the reply, and for the one after it."""
        import torch

        if self.seq2seq:
            output = self.network(torch.tensor([prompt]), decoder_input_ids=torch.tensor([[0, *reply]]))
        else:
            output = self.network(torch.tensor([prompt + reply]), use_cache=False)
        return output.logits[0, -len(reply) - 1 :].log_softmax(-1)

    def cued(self, message, mode):
        """The tokens before an option, and the space that parts it from them."""
        gap = "" if self.seq2seq or self.tokenizer.chat_template else " "
        if self.seq2seq or mode == "letter":
            return self.prompt(message), gap
        return self.prompt(message) + self.tokenizer(f"{gap}The answer is", add_special_tokens=False).input_ids, " "

    def log_likelihood(self, message, option, mode="text"):
        prompt, gap = self.cued(message, mode)
        reply = self.tokenizer(gap + option, add_special_tokens=False).input_ids
        return self.predictions(prompt, reply)[range(len(reply)), reply].sum().item()

    def choose(self, question, mode):
        options = question.choices if mode == "text" else "ABCD"[: len(question.choices)]
        mean_length = sum(map(len, options)) / len(options)
        weights = [math.exp(self.log_likelihood(question.prompt, o, mode) * mean_length / len(o)) for o in options]
        return Reply(
            text=f"({'ABCD'[weights.index(max(weights))]})",
            confidence=max(weights) / sum(weights),
            input_tokens=len(self.cued(question.prompt, mode)[0]),
            output_tokens=0,
        )

    def generate(self, question, max_tokens):
        prompt, reply, total = self.prompt(question.prompt), [], 0.0
        while len(reply) < max_tokens and self.tokenizer.eos_token_id not in reply:
            best = self.predictions(prompt, reply)[-1].max(-1)
            reply.append(best.indices.item())
            total += best.values.item()
        return Reply(
            text=self.tokenizer.decode(reply, skip_special_tokens=True, clean_up_tokenization_spaces=False),
            why=None if self.tokenizer.eos_token_id in reply else "truncated",
            confidence=math.exp(total / len(reply)),
            input_tokens=len(prompt),
            output_tokens=len(reply),
        )


@pytest.fixture(scope="module", autouse=True)
def on_the_cpu():
    """The references are exact only in full precision."""
    import torch

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("swarmbench.members.local.device.best_device", lambda: torch.device("cpu"))
        yield


@pytest.fixture(scope="module")
def models():
    models = LocalModels()
    yield models
    models.close()


@pytest.fixture(scope="module", params=[T5, SMOL])
def real(request):
    return request.param


@pytest.fixture(scope="module")
def reference(real):
    return Reference(real)


@pytest.fixture(scope="module")
def tokenizer():
    import transformers

    return transformers.AutoTokenizer.from_pretrained(SMOL)


@pytest.fixture
def tiny(tmp_path, tokenizer):
    """Saves a model with random weights, and gives its folder."""
    import torch
    import transformers

    def save(design="llama", *, template=None, **settings):
        torch.manual_seed(0)
        settings = TINY | {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id} | settings
        config = transformers.AutoConfig.for_model(design, **settings)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
        tokenizer.chat_template = template
        tokenizer.save_pretrained(tmp_path)
        return tmp_path

    return save


@pytest.mark.parametrize("mode", ["letter", "text"])
def test_choices_equal_the_reference(models, real, reference, mode):
    expected = [reference.choose(question, mode) for question in QUESTIONS]
    assert_same(ask(models, member(real, mode), QUESTIONS), expected)


def test_every_options_score_equals_the_reference_in_any_batch(models, real, reference):
    from swarmbench.members.local.likelihood import log_likelihoods
    from swarmbench.members.local.prompts import encode_fork

    spec = member(real, "text")
    model = models._load(spec)
    forks = [encode_fork(model, spec, question.prompt, question.choices) for question in QUESTIONS]
    expected = [[reference.log_likelihood(q.prompt, choice) for choice in q.choices] for q in QUESTIONS]
    for batch in ([0, 1, 2], [2, 0, 2], [1]):
        scores = log_likelihoods(model, [forks[index] for index in batch])
        assert scores == [pytest.approx(expected[index], abs=1e-3) for index in batch]


def test_greedy_text_equals_the_reference(models, real, reference):
    replies = ask(models, member(real, "generate", max_tokens=9), QUESTIONS)
    assert_same(replies, [reference.generate(question, 9) for question in QUESTIONS])
    assert None in {reply.why for reply in replies}


def test_the_model_makes_sense(models, real):
    """The reference loads weights in the same way, so it would agree with a model that was loaded wrongly."""
    question = Question("Tom lives in Paris. Where does Tom live?", ["Tokyo", "Paris", "Cairo"])
    assert ask(models, member(real, "text"), [question])[0].text == "(B)"


def test_a_sampled_reply_depends_only_on_its_own_seed(models, real):
    spec = member(real, "generate", max_tokens=6, temperature=1.5)
    first, second, _ = QUESTIONS
    together = ask(models, spec, [first, second, first], [7, 8, 2**53 - 1])
    assert_same(ask(models, spec, [first], [7]), together[:1])
    assert_same(ask(models, spec, [first, second], [2**53 - 1, 8]), [together[2], together[1]])
    assert together[0].text != together[2].text


@pytest.mark.parametrize("mode", ["letter", "text", "generate"])
def test_a_prompt_too_long_is_a_result(models, real, mode):
    questions = [Question("word " * 9000, ["yes", "no"]), QUESTIONS[0]]
    long, short = ask(models, member(real, mode, max_tokens=2), questions)
    assert long == Reply(why="too_long")
    assert short.text


def test_relative_positions_reach_past_the_declared_context(models):
    question = Question("It rained all day. " * 200 + "Tom lives in Paris. Where does Tom live?", ["Tokyo", "Paris"])
    (reply,) = ask(models, member(T5, "text"), [question])
    assert reply.text == "(B)"
    assert reply.input_tokens > 1000


def test_a_tie_is_marked_and_favours_no_position(models, real):
    replies = ask(models, member(real, "text"), [Question("Say yes.", ["yes indeed", "yes indeed"])] * 8)
    assert {(reply.finish, reply.confidence) for reply in replies} == {("tie", 0.5)}
    assert {reply.text for reply in replies} == {"(A)", "(B)"}


@pytest.mark.parametrize("design", DESIGNS)
def test_other_designs_equal_the_reference(models, tiny, design):
    name, settings = DESIGNS[design]
    folder = tiny(name, **settings)
    plain = Reference(folder)
    assert_same(ask(models, member(folder, "text"), QUESTIONS), [plain.choose(q, "text") for q in QUESTIONS])
    written = ask(models, member(folder, "generate", max_tokens=3), QUESTIONS)
    assert_same(written, [plain.generate(question, 3) for question in QUESTIONS])


@pytest.mark.parametrize(("top_p", "shares"), [(1, [4 / 7, 2 / 7, 1 / 7]), (0.8, [2 / 3, 1 / 3, 0])])
def test_samples_follow_the_tempered_distribution(top_p, shares):
    import torch

    from swarmbench.members.local.generation import _TokenPicker

    picker = _TokenPicker(2.0, top_p, [torch.Generator().manual_seed(seed) for seed in range(4000)])
    picker(None, torch.tensor([[16.0, 4, 1]]).log().expand(4000, 3))
    assert (picker.tokens[0].flatten().bincount(minlength=3) / 4000).tolist() == pytest.approx(shares, abs=0.025)


def test_the_smallest_nucleus_is_the_greedy_reply(models, real):
    narrow = member(real, "generate", max_tokens=6, temperature=1.5, top_p=1e-6)
    assert_same(ask(models, narrow, QUESTIONS), ask(models, member(real, "generate", max_tokens=6), QUESTIONS))


def test_the_checkpoints_own_sampling_defaults_are_ignored(models, tiny):
    folder = tiny()
    before = ask(models, member(folder, "generate", max_tokens=4), QUESTIONS)
    defaults = {"do_sample": True, "temperature": 5.0, "repetition_penalty": 0.1, "num_beams": 2}
    edit_json(folder / "generation_config.json", **defaults)
    assert ask(models, member(folder, "generate", max_tokens=4), QUESTIONS) == before


def test_a_reply_that_fills_the_context_is_truncated(models, tiny):
    spec = member(tiny("gpt2", n_positions=16), "generate", max_tokens=50)
    replies = ask(models, spec, QUESTIONS)
    assert {(reply.why, reply.input_tokens + reply.output_tokens) for reply in replies} == {("truncated", 16)}


@pytest.mark.parametrize(
    "written",
    [
        "<think>A?</think>B",
        "<|channel>thought\nA?<channel|>B",
        "<|channel|>analysis<|message|>A?<|end|><|start|>assistant<|channel|>final<|message|>B",
    ],
)
def test_reasoning_marks_stay_visible(models, tiny, written):
    from swarmbench.members.local.generation import _Draft, _reply

    model = models._load(member(tiny(), "generate"))
    model.tokenizer.add_special_tokens({"extra_special_tokens": re.findall("<.*?>", written)})
    tokens = model.tokenizer.encode(f"{written}<|im_end|>unused")
    assert _reply(model, _Draft((1,), "", 99, None, tokens, [0.0] * len(tokens))).text == written
    models.close()


@pytest.mark.parametrize("temperature", [None, 1.5])
def test_a_reply_written_in_stages_is_the_same(models, real, monkeypatch, temperature):
    spec = member(real, "generate", max_tokens=11, temperature=temperature)
    at_once = ask(models, spec, QUESTIONS)
    monkeypatch.setattr("swarmbench.members.local.generation.FIRST_STAGE_TOKENS", 2)
    assert_same(ask(models, spec, QUESTIONS), at_once)
    assert max(reply.output_tokens for reply in at_once) > 2


def test_a_high_cap_does_not_shrink_the_first_batch(models):
    spec = member(SMOL, "generate", max_tokens=32768)
    questions = [Question(f"What is the capital of {country}? Reply in one word.") for country in ("France", "Japan")]
    assert [len(batch) for batch in models.answer(spec, questions, [0, 1])] == [2]


TURNS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant"
OFF = "enable_thinking is defined and not enable_thinking"
# What a template adds to its turns, how the model then thinks, and what a reply opens with.
ENDINGS = {
    "plain": ("\n", "never", ""),
    "open-tag": ("\n<think>\n", "always", "<think>\n"),
    "open-tag-and-words": ("\n<seed:think>Okay,", "always", "<seed:think>Okay,"),
    "closed-tag": ("\n<think></think>", "never", ""),
    "before-a-channel": ("{% if false %}<|channel|>final<|message|>{% endif %}", "always", ""),
    "inside-a-channel-header": ("<|channel|>", "always", "<|channel|>"),
    "final-channel": ("<|channel|>final<|message|>", "never", ""),
    "thought-channel": ("\n<|channel>thought\n", "always", "<|channel>thought\n"),
    "switch-closes-it": ("\n{% if " + OFF + " %}<think></think>{% endif %}", "optional", ""),
    "switch-opens-it": ("\n{% if not (" + OFF + ") %}<think>{% endif %}", "optional", "<think>"),
    "other-switch": ("\n{% if thinking is false %}</think>{% else %}<think>{% endif %}", "optional", "<think>"),
    "off-by-default": ("\n{% if not enable_thinking %}<|channel>thought\n<channel|>{% endif %}", "optional", ""),
    "idle-switch": ("\n{% if " + OFF + " %}Briefly: {% endif %}<think>", "always", "<think>"),
}


def probe(spec, models):
    return Probe(spec, None, None, lambda batch: [r.text for r in ask(models, batch.spec, batch.questions)])


@pytest.mark.parametrize("name", ENDINGS)
def test_a_template_tells_how_a_model_thinks_and_its_reply_shows_where(models, tiny, name):
    from swarmbench.members.local.thinking import thinking_of

    ending, thinking, opener = ENDINGS[name]
    spec = member(tiny(template=TURNS + ending + "{{ '' }}"), "generate", max_tokens=2, system="<think>")
    assert thinking_of(probe(spec, models)) == thinking
    (reply,) = ask(models, spec, [Question("What is <think> for?")])
    assert reply.text.startswith(opener)
    assert "<" not in reply.text.removeprefix(opener)


def test_a_model_that_opens_its_own_reasoning_always_thinks(tiny):
    from swarmbench.members.local.thinking import thinking_of

    spec = member(tiny(template="{# </think> #}" + TURNS), None)
    assert thinking_of(Probe(spec, None, None, lambda batch: ["<think>\nOkay, so"])) == "always"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (None, "<|im_start|>Be brief.\n\nHi"),
        (
            "{{ bos_token }}{{ strftime_now('%d %b %y') }}{% for m in messages %}|{{m.content}}{% endfor %}",
            "<|im_start|>01 Jan 25|Be brief.|Hi",
        ),
    ],
)
def test_a_prompt_has_its_system_text_one_start_token_and_a_fixed_date(models, tiny, template, expected):
    from swarmbench.members.local.prompts import encode_prompt

    spec = member(tiny(template=template), "generate", system="Be brief.")
    model = models._load(spec)
    model.tokenizer.add_bos_token = True
    assert model.tokenizer.decode(encode_prompt(model, spec, "Hi")) == expected


def test_a_template_whose_date_cannot_be_fixed_is_bad_input(models, tiny):
    spec = member(tiny(template="{% set day = '%d' %}{{ strftime_now(day) }}"), "letter")
    with pytest.raises(InputError, match="reads the clock"):
        ask(models, spec, QUESTIONS)


def test_a_template_that_refuses_a_system_message_is_bad_input(models, tiny):
    spec = member(tiny(template="{{ raise_exception('No system role') }}"), "letter", system="Be brief.")
    with pytest.raises(InputError, match=r"No system role.*move `system`"):
        ask(models, spec, QUESTIONS)


@pytest.mark.parametrize("choices", [None, ["", "yes"], ["x"] * 27])
def test_choices_that_cannot_be_scored_are_bad_input(models, tiny, choices):
    with pytest.raises(InputError, match="mode"):
        ask(models, member(tiny(), "text"), [Question("Well?", choices)])


@pytest.mark.parametrize("mode", ["letter", "generate"])
def test_scores_that_are_not_numbers_stop_the_run(tiny, mode):
    models, spec = LocalModels(), member(tiny(), mode, max_tokens=2)
    models._load(spec).network.lm_head.weight.data[5] = math.nan
    with pytest.raises(StoppedError, match="not numbers"):
        ask(models, spec, QUESTIONS)


def test_running_out_of_memory_stops_the_run(tiny):
    import torch

    models, spec = LocalModels(), member(tiny(), "letter")
    models._load(spec).network.register_forward_pre_hook(lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(StoppedError, match="ran out of cpu memory"):
        ask(models, spec, QUESTIONS)


def test_a_failed_download_stops_the_run(monkeypatch):
    def fail(*args, **kwargs):
        raise ConnectionError("peer closed the connection\nafter 12 bytes")

    spec = member(T5, "letter")
    monkeypatch.setattr("huggingface_hub.is_offline_mode", lambda: False)
    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(StoppedError, match=r"failed \(peer closed the connection\);"):
        ask(LocalModels(), spec, QUESTIONS)


def test_a_model_is_kept_until_another_is_needed_and_freed_before_that_loads(tiny, monkeypatch):
    from swarmbench.members.local import model

    loaded, load = [], model.load

    def watched_load(spec):
        assert all(earlier() is None for earlier in loaded)
        result = load(spec)
        loaded.append(weakref.ref(result.network))
        return result

    monkeypatch.setattr(model, "load", watched_load)
    models, folder = LocalModels(), tiny()
    for mode in ("letter", "text"):
        ask(models, member(folder, mode), QUESTIONS)
    ask(models, member(tiny("gpt2"), "letter"), QUESTIONS)
    models.close()
    assert [network() for network in loaded] == [None, None]


def test_missing_weights_are_not_made_up(models, tiny):
    folder = tiny()
    edit_json(folder / "config.json", num_hidden_layers=3)
    with pytest.raises(InputError, match="weights lack"):
        ask(models, member(folder, "letter"), QUESTIONS)


def test_an_encoder_is_refused(models, tiny):
    with pytest.raises(InputError, match="encoder, which writes no text"):
        ask(models, member(tiny("bert"), "letter"), QUESTIONS)


def test_pickled_weights_are_refused(models, tiny):
    import torch

    folder = tiny()
    torch.save(Reference(folder).network.state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="safetensors"):
        ask(models, member(folder, "letter"), QUESTIONS)


def test_a_models_own_code_is_never_run(models, tiny):
    folder = tiny()
    (folder / "custom.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit_json(folder / "config.json", model_type="custom", auto_map={"AutoConfig": "custom.Config"})
    with pytest.raises(InputError, match="no custom code"):
        ask(models, member(folder, "letter"), QUESTIONS)
    assert not (folder / "ran").exists()


def test_a_folder_is_pinned_by_its_content(tiny):
    folder = tiny()
    spec = member(folder, "letter")
    assert re.fullmatch("sha256:[0-9a-f]{64}", spec.revision)
    (folder / ".DS_Store").touch()
    assert pin(spec) == spec.revision
    edit_json(folder / "config.json", rms_norm_eps=0.1)
    with pytest.raises(InputError, match="not those of revision"):
        ask(LocalModels(), spec, QUESTIONS)


def test_pinning_works_offline_and_imports_no_torch():
    commit = pin(MemberSpec(model=f"hf/{T5}"))
    assert re.fullmatch("[0-9a-f]{40}", commit)
    script = (
        "import sys; from swarmbench.members.local import MemberSpec, pin;"
        f"print(pin(MemberSpec(model='hf/{T5}')), {{'torch', 'transformers'}} & set(sys.modules))"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=offline, cwd=Path(__file__).parents[1])
    assert printed.decode().split() == [commit, "set()"]


@pytest.mark.parametrize("name", ["nobody/no-such-model", "./no/such/folder", ""])
def test_an_unknown_model_is_one_line_with_its_mend(name, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"\A.*; (check the name|write hf/OWNER/NAME).*\Z"):
        pin(MemberSpec(model=f"hf/{name}"))


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=re.escape('pip install ".[local]"')):
        pin(MemberSpec(model=f"hf/{T5}"))


def test_a_chat_model_scores_lower_case_options_by_their_meaning(models):
    question = Question("What color is a ripe tomato?", ["silver", "violet", "red", "blue"])
    assert [reply.text for reply in ask(models, member(SMOL, "text"), [question])] == ["(C)"]
