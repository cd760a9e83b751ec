"""The `generate` mode: greedy text, or text sampled at a temperature from the whole vocabulary.

Confidence is the geometric mean of the model's own probabilities, before any temperature, for the tokens
that it wrote, the one that ends the reply included.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import torch
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from swarmbench.calls import Question, Reply
from swarmbench.members.local.batching import batches, padded
from swarmbench.members.local.device import not_a_number
from swarmbench.members.local.model import Model
from swarmbench.members.local.prompts import Tokens, encode_prompt
from swarmbench.plan.member import MemberSpec

# Prompts and the longest replies allowed, which together bound the attention cache.
CPU_BATCH_TOKENS = 4096
GPU_BATCH_TOKENS = 16384


def replies(
    model: Model, spec: MemberSpec, questions: Sequence[Question], seeds: Sequence[int]
) -> Iterator[list[tuple[int, Reply]]]:
    assert spec.max_tokens is not None
    prompts = [encode_prompt(model, spec, question.prompt) for question in questions]
    limits = [min(spec.max_tokens, _room_to_reply(model, prompt)) for prompt in prompts]
    if too_long := [index for index, limit in enumerate(limits) if limit <= 0]:
        yield [(index, Reply(why="too_long")) for index in too_long]
    for batch in _batches(model, prompts, limits):
        picker = _TokenPicker(model, spec.temperature or 0, [seeds[index] for index in batch])
        finished = _generate(model, [prompts[index] for index in batch], limits[batch[0]], picker)
        yield list(zip(batch, finished, strict=True))


def _room_to_reply(model: Model, prompt: Tokens) -> int:
    if model.is_causal:
        return model.context - len(prompt)
    return model.context - len(model.decoder_start) if len(prompt) <= model.context else 0


def _batches(model: Model, prompts: Sequence[Tokens], limits: Sequence[int]) -> Iterator[list[int]]:
    """A batch has one limit on its replies, and one prompt length too if padding might not be ignored."""
    can_pad = not model.is_causal or model.maskable_length > 0
    groups: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for index, (prompt, limit) in enumerate(zip(prompts, limits, strict=True)):
        if limit > 0:
            groups[limit, 0 if can_pad else len(prompt)][index] = len(prompt) + limit
    for sizes in groups.values():
        yield from batches(sizes, CPU_BATCH_TOKENS if model.on_cpu else GPU_BATCH_TOKENS)


class _TokenPicker(LogitsProcessor):
    """Picks each row's next token, notes its log-probability, and leaves `generate` no other choice.

    `generate` would sample every row from one random stream, so that a reply depended on its batch.
    """

    def __init__(self, model: Model, temperature: float, seeds: Sequence[int]) -> None:
        self._temperature = temperature
        self._streams = [torch.Generator(model.network.device).manual_seed(seed) for seed in seeds]
        self.tokens: list[torch.Tensor] = []  # each of shape (rows, 1)
        self.log_probabilities: list[torch.Tensor] = []

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        log_probabilities = scores.log_softmax(-1)
        # The Gumbel-max trick: the argmax of this sum is a sample from softmax(scores / temperature).
        ranking = log_probabilities + self._temperature * self._noise(scores) if self._temperature else scores
        tokens = ranking.argmax(-1, keepdim=True)
        self.tokens.append(tokens)
        self.log_probabilities.append(log_probabilities.gather(-1, tokens))
        return torch.full_like(scores, -math.inf).scatter_(-1, tokens, 0)

    def _noise(self, scores: torch.Tensor) -> torch.Tensor:
        uniform = [torch.rand(scores.shape[-1], generator=row, device=scores.device) for row in self._streams]
        return -(-torch.stack(uniform).log()).log()


@torch.inference_mode()
def _generate(model: Model, prompts: Sequence[Tokens], limit: int, picker: _TokenPicker) -> list[Reply]:
    inputs = padded(model, prompts, left=model.is_causal)
    if not model.is_causal:
        inputs["decoder_input_ids"] = model.tensor([model.decoder_start] * len(prompts))
    settings = GenerationConfig(  # type: ignore[no-untyped-call]
        do_sample=False,
        max_new_tokens=limit,
        eos_token_id=model.stop_tokens or None,
        decoder_start_token_id=None if model.is_causal else model.decoder_start[0],
    )
    model.network.generate(**inputs, generation_config=settings, logits_processor=LogitsProcessorList([picker]))
    tokens = torch.cat(picker.tokens, -1).tolist()
    log_probabilities = torch.cat(picker.log_probabilities, -1).tolist()
    return [_reply(model, *row) for row in zip(prompts, tokens, log_probabilities, strict=True)]


def _reply(model: Model, prompt: Tokens, tokens: list[int], log_probabilities: list[float]) -> Reply:
    stop = next((at for at, token in enumerate(tokens) if token in model.stop_tokens), None)
    written = len(tokens) if stop is None else stop + 1
    confidence = math.exp(fmean(log_probabilities[:written]))
    if math.isnan(confidence):
        raise not_a_number(model.name)
    # Other special tokens stay: some models mark their reasoning with them, as with <think>.
    filler = (model.tokenizer.pad_token_id, model.tokenizer.bos_token_id)
    visible = [token for token in tokens[:stop] if token not in filler]
    return Reply(
        text=model.tokenizer.decode(visible, skip_special_tokens=False, clean_up_tokenization_spaces=False),
        why="truncated" if stop is None else None,
        confidence=round(confidence, 6),
        input_tokens=len(prompt),
        output_tokens=written,
    )
