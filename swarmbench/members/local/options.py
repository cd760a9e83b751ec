"""The `letter` and `text` modes: choose the option that the model is likeliest to reply with.

An option's score is its log-probability divided by its length in characters, as in lm-eval's `acc_norm`:
otherwise the shortest would be favoured, and unlike tokens, characters are the same for every model. No
end-of-reply token is scored. A letter is an option one character long.

Confidence is the winner's share of probability among the options, once each is scaled to their mean
length. Where lengths are equal, as for letters, that is its plain share.

An exact tie is settled by the question's seed and marked `finish="tie"`. Taking the first option would
favour a position, and giving no answer would weaken the member that the swarm has to beat.
"""

import math
import random
from collections.abc import Iterator, Sequence
from statistics import fmean
from string import ascii_uppercase

from swarmbench.calls import Question, Reply
from swarmbench.errors import InputError
from swarmbench.members.local.batching import batches
from swarmbench.members.local.device import not_a_number
from swarmbench.members.local.likelihood import batch_tokens, log_likelihoods, longest_input
from swarmbench.members.local.model import Model
from swarmbench.members.local.prompts import Fork, encode_fork
from swarmbench.plan.member import MemberSpec

CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 4096


def replies(
    model: Model, spec: MemberSpec, questions: Sequence[Question], seeds: Sequence[int]
) -> Iterator[list[tuple[int, Reply]]]:
    forks = [_fork(model, spec, question) for question in questions]
    sizes = {
        index: batch_tokens(model, fork)
        for index, fork in enumerate(forks)
        if longest_input(model, fork) <= model.context
    }
    if too_long := [index for index in range(len(forks)) if index not in sizes]:
        yield [(index, Reply(why="too_long")) for index in too_long]
    for batch in batches(sizes, CPU_BATCH_TOKENS if model.on_cpu else GPU_BATCH_TOKENS):
        finished = []
        for index, totals in zip(batch, log_likelihoods(model, [forks[i] for i in batch]), strict=True):
            shares = _shares(totals, _options(spec, questions[index]))
            if any(map(math.isnan, shares)):
                raise not_a_number(model.name)
            finished.append((index, _choose(shares, len(forks[index].prompt), seeds[index])))
        yield finished


def _options(spec: MemberSpec, question: Question) -> Sequence[str]:
    if not question.choices or len(question.choices) > len(ascii_uppercase):
        raise InputError(f"{spec.model}: mode {spec.mode} needs 1 to 26 choices an item; use mode generate")
    return ascii_uppercase[: len(question.choices)] if spec.mode == "letter" else question.choices


def _fork(model: Model, spec: MemberSpec, question: Question) -> Fork:
    options = _options(spec, question)
    fork = encode_fork(model, spec, question.prompt, options)
    if not (fork.prompt and all(fork.options) and all(options)):  # an empty option would be certain
        raise InputError(
            f"{spec.model} finds no tokens in the prompt or a choice of {question.prompt[:40]!r}; "
            "mend that item, or use another mode"
        )
    return fork


def _shares(log_probabilities: Sequence[float], options: Sequence[str]) -> list[float]:
    mean_length = fmean(map(len, options))
    scores = [total / len(text) * mean_length for total, text in zip(log_probabilities, options, strict=True)]
    weights = [math.exp(score - max(scores)) for score in scores]
    return [weight / sum(weights) for weight in weights]


def _choose(shares: Sequence[float], input_tokens: int, seed: int) -> Reply:
    best = max(shares)
    leaders = [letter for letter, share in zip(ascii_uppercase, shares, strict=False) if share == best]
    return Reply(
        text=f"({random.Random(seed).choice(leaders)})",
        confidence=round(best, 6),
        input_tokens=input_tokens,
        output_tokens=0,
        finish="tie" if len(leaders) > 1 else None,
    )
