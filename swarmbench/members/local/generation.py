"""The `generate` mode: greedy text, or text sampled at a temperature, from the whole vocabulary or `top_p`.

Confidence is the geometric mean of the model's own probabilities, before any temperature, for the tokens
that it wrote, the one that ends the reply included.

Replies are written in stages that double in length. Most end in the first, so a high `max_tokens` does not
shrink their batches, and a reply that runs on does not keep its neighbours computing.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import torch
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList, TopPLogitsWarper

from swarmbench.calls import Question, Reply
from swarmbench.members.local import chat
from swarmbench.members.local.batching import batches, padded
from swarmbench.members.local.device import not_a_number
from swarmbench.members.local.model import Model
from swarmbench.members.local.prompts import Tokens, encode_prompt
from swarmbench.plan.member import MemberSpec

# Prompts and replies at the end of a stage, which together bound the attention cache.
CPU_BATCH_TOKENS = 4096
GPU_BATCH_TOKENS = 16384
FIRST_STAGE_TOKENS = 512


@dataclass
class _Draft:
    """A reply that is being written."""

    prompt: Tokens
    opener: str  # the tag with which the chat template opened the reasoning, if it did
    limit: int
    stream: torch.Generator
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)

    @property
    def next_stage(self) -> int:
        return min(max(FIRST_STAGE_TOKENS, len(self.tokens)), self.limit - len(self.tokens))


def replies(
    model: Model, spec: MemberSpec, questions: Sequence[Question], seeds: Sequence[int]
) -> Iterator[list[tuple[int, Reply]]]:
    drafts = dict(enumerate(_drafts(model, spec, questions, seeds)))
    if too_long := [index for index, draft in drafts.items() if draft.limit <= 0]:
        yield [(index, Reply(why="too_long")) for index in too_long]
    drafts = {index: draft for index, draft in drafts.items() if draft.limit > 0}
    while drafts:
        for batch in _batches(model, drafts):
            _write_stage(model, [drafts[index] for index in batch], spec.temperature or 0, spec.top_p or 1)
            if finished := [index for index in batch if _is_finished(model, drafts[index])]:
                yield [(index, _reply(model, drafts.pop(index))) for index in finished]


def _drafts(model: Model, spec: MemberSpec, questions: Sequence[Question], seeds: Sequence[int]) -> Iterator[_Draft]:
    assert spec.max_tokens is not None
    opener = chat.reasoning_opener(model.tokenizer, spec)
    for question, seed in zip(questions, seeds, strict=True):
        prompt = encode_prompt(model, spec, question.prompt)
        # Some templates let a word in the message switch thinking off.
        is_open = opener and chat.render(model.tokenizer, spec, question.prompt).endswith(opener)
        limit = min(spec.max_tokens, _room_to_reply(model, prompt))
        yield _Draft(prompt, opener if is_open else "", limit, torch.Generator(model.network.device).manual_seed(seed))


def _is_finished(model: Model, draft: _Draft) -> bool:
    return not draft.next_stage or any(token in model.stop_tokens for token in draft.tokens)


def _room_to_reply(model: Model, prompt: Tokens) -> int:
    if model.is_causal:
        return model.context - len(prompt)
    return model.context - len(model.decoder_start) if len(prompt) <= model.context else 0


def _batches(model: Model, drafts: dict[int, _Draft]) -> Iterator[list[int]]:
    """A batch has one length of stage, and one prompt length too if padding might not be ignored."""
    can_pad = not model.is_causal or model.maskable_length > 0
    groups: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for index, draft in drafts.items():
        size = len(draft.prompt) + len(draft.tokens) + draft.next_stage
        groups[draft.next_stage, 0 if can_pad else len(draft.prompt)][index] = size
    for sizes in groups.values():
        yield from batches(sizes, CPU_BATCH_TOKENS if model.on_cpu else GPU_BATCH_TOKENS)


class _TokenPicker(LogitsProcessor):
    """Picks each row's next token, notes its log-probability, and leaves `generate` no other choice.

    `generate` would sample every row from one random stream, so that a reply depended on its batch.
    """

    def __init__(self, temperature: float, top_p: float, streams: Sequence[torch.Generator]) -> None:
        self._temperature, self._streams = temperature, streams
        self._nucleus = TopPLogitsWarper(top_p) if temperature and top_p < 1 else None
        self.tokens: list[torch.Tensor] = []  # each of shape (rows, 1)
        self.log_probabilities: list[torch.Tensor] = []

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        log_probabilities = scores.log_softmax(-1)
        # The Gumbel-max trick: the argmax of this sum is a sample from softmax(scores / temperature).
        ranking = log_probabilities + self._temperature * self._noise(scores) if self._temperature else scores
        if self._nucleus:
            outside = self._nucleus(input_ids, scores / self._temperature).isinf()
            ranking = ranking.masked_fill(outside, -math.inf)
        tokens = ranking.argmax(-1, keepdim=True)
        self.tokens.append(tokens)
        self.log_probabilities.append(log_probabilities.gather(-1, tokens))
        return torch.full_like(scores, -math.inf).scatter_(-1, tokens, 0)

    def _noise(self, scores: torch.Tensor) -> torch.Tensor:
        uniform = [torch.rand(scores.shape[-1], generator=row, device=scores.device) for row in self._streams]
        return -(-torch.stack(uniform).log()).log()


@torch.inference_mode()
def _write_stage(model: Model, drafts: Sequence[_Draft], temperature: float, top_p: float) -> None:
    if model.is_causal:
        inputs = padded(model, [(*draft.prompt, *draft.tokens) for draft in drafts], left=True)
    else:
        inputs = padded(model, [draft.prompt for draft in drafts])
        inputs["decoder_input_ids"] = model.tensor([model.decoder_start + draft.tokens for draft in drafts])
    picker = _TokenPicker(temperature, top_p, [draft.stream for draft in drafts])
    settings = GenerationConfig(  # type: ignore[no-untyped-call]
        do_sample=False,
        max_new_tokens=drafts[0].next_stage,
        eos_token_id=model.stop_tokens or None,
        decoder_start_token_id=None if model.is_causal else model.decoder_start[0],
    )
    model.network.generate(**inputs, generation_config=settings, logits_processor=LogitsProcessorList([picker]))
    tokens = torch.cat(picker.tokens, -1).tolist()
    log_probabilities = torch.cat(picker.log_probabilities, -1).tolist()
    for draft, more_tokens, more_probabilities in zip(drafts, tokens, log_probabilities, strict=True):
        draft.tokens += more_tokens
        draft.log_probabilities += more_probabilities


def _reply(model: Model, draft: _Draft) -> Reply:
    tokens = draft.tokens
    stop = next((at for at, token in enumerate(tokens) if token in model.stop_tokens), None)
    written = len(tokens) if stop is None else stop + 1
    confidence = math.exp(fmean(draft.log_probabilities[:written]))
    if math.isnan(confidence):
        raise not_a_number(model.name)
    # Other special tokens stay: some models mark their reasoning with them, as with <think>.
    filler = (model.tokenizer.pad_token_id, model.tokenizer.bos_token_id)
    visible = [token for token in tokens[:stop] if token not in filler]
    text = model.tokenizer.decode(visible, skip_special_tokens=False, clean_up_tokenization_spaces=False)
    return Reply(
        text=draft.opener + text,  # without its opening tag, unfinished reasoning would be read as an answer
        why="truncated" if stop is None else None,
        confidence=round(confidence, 6),
        input_tokens=len(draft.prompt),
        output_tokens=written,
    )
