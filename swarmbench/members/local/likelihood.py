"""The log-probability of each option after its prompt, with shared tokens computed once.

Each of three layouts runs a batch in one pass, and says which of its logits predict each option's tokens.
"""

from collections.abc import Sequence
from itertools import islice

import torch
from transformers.modeling_outputs import BaseModelOutput

from swarmbench.members.local.batching import padded
from swarmbench.members.local.model import Model
from swarmbench.members.local.prompts import Fork, Tokens

MAX_TREE_TOKENS = 8192  # a tree's mask grows with the square of its size
ROOT = -1

# Logits of shape (places, vocabulary), and the place that predicts each token of each option of each fork.
Predictions = tuple[torch.Tensor, list[int]]


@torch.inference_mode()
def log_likelihoods(model: Model, forks: Sequence[Fork]) -> list[list[float]]:
    if not model.is_causal:
        logits, places = _after_encoder(model, forks)
    elif all(_fits_a_tree(model, fork) for fork in forks):
        logits, places = _as_tree(model, forks)
    else:
        logits, places = _as_rows(model, forks)
    targets = [token for fork in forks for option in fork.options for token in option]
    scores = iter(logits.float().log_softmax(-1)[places, targets].tolist())
    return [[sum(islice(scores, len(option))) for option in fork.options] for fork in forks]


def longest_input(model: Model, fork: Fork) -> int:
    """How much context the fork needs. An option's last token is predicted, but never read."""
    reply = max(map(len, fork.options)) - 1
    if model.is_causal:
        return len(fork.prompt) + reply
    return max(len(fork.prompt), len(model.decoder_start) + reply)


def batch_tokens(model: Model, fork: Fork) -> int:
    """The most tokens that the fork adds to a batch."""
    if _fits_a_tree(model, fork):
        return _tree_size(fork)
    rows = len({option[:-1] for option in fork.options})
    if model.is_causal:
        return rows * longest_input(model, fork)
    return len(fork.prompt) + rows * max(map(len, fork.options))


def _tree_size(fork: Fork) -> int:
    return len(fork.prompt) + sum(len(option) - 1 for option in fork.options)


def _fits_a_tree(model: Model, fork: Fork) -> bool:
    return longest_input(model, fork) <= model.maskable_length and _tree_size(fork) <= MAX_TREE_TOKENS


class _Tree:
    """A prefix tree of token sequences. Nodes are numbered as they are added, parents first."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[int, int], int] = {}  # by (parent, token)

    def extend(self, node: int, tokens: Tokens) -> list[int]:
        """The path that starts at `node` and follows `tokens`."""
        path = [node]
        for token in tokens:
            path.append(self._nodes.setdefault((path[-1], token), len(self._nodes)))
        return path

    def tokens(self) -> list[int]:
        return [token for _, token in self._nodes]

    def visibility(self) -> torch.Tensor:
        """Shape (nodes, nodes): each node sees itself and its ancestors."""
        visible = torch.eye(len(self._nodes), dtype=torch.bool)
        for (parent, _), node in self._nodes.items():
            if parent != ROOT:
                visible[node] |= visible[parent]
        return visible


def _as_tree(model: Model, forks: Sequence[Fork]) -> Predictions:
    """One unpadded row for the batch. Options share their prompt, and prompts their common opening."""
    tree = _Tree()
    nodes = []
    for fork in forks:
        prompt_end = tree.extend(ROOT, fork.prompt)[-1]
        for option in fork.options:
            nodes += tree.extend(prompt_end, option[:-1])
    visible = tree.visibility().to(model.network.device)
    dtype = model.network.dtype
    mask = torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)
    inputs = {
        "input_ids": model.tensor([tree.tokens()]),
        "attention_mask": mask[None, None],
        "position_ids": visible.sum(-1)[None] - 1,
    }
    return _causal_predictions(model, inputs, [(0, node) for node in nodes])


def _as_rows(model: Model, forks: Sequence[Fork]) -> Predictions:
    """A row for each distinct input. Padding comes last, where even a recurrent layer is unmoved by it."""
    rows: dict[Tokens, int] = {}
    cells = []
    for fork in forks:
        for option in fork.options:
            row = rows.setdefault(fork.prompt + option[:-1], len(rows))
            cells += [(row, len(fork.prompt) - 1 + step) for step in range(len(option))]
    return _causal_predictions(model, padded(model, list(rows)), cells)


def _causal_predictions(model: Model, inputs: dict[str, torch.Tensor], cells: list[tuple[int, int]]) -> Predictions:
    """Run the model, with logits only for the columns of the (row, column) cells."""
    rows, columns = model.tensor(cells).unbind(-1)
    kept, place_in_row = torch.unique(columns, return_inverse=True)
    if model.accepts("logits_to_keep"):
        logits = model.network(**inputs, use_cache=False, logits_to_keep=kept).logits
    else:
        logits = model.network(**inputs, use_cache=False).logits[:, kept]
    return logits.flatten(0, 1), (rows * len(kept) + place_in_row).tolist()


def _after_encoder(model: Model, forks: Sequence[Fork]) -> Predictions:
    """Encode each prompt once, then decode a row for each of its options' distinct inputs."""
    start = tuple(model.decoder_start)
    rows: dict[tuple[int, Tokens], int] = {}
    cells = []
    for owner, fork in enumerate(forks):
        for option in fork.options:
            row = rows.setdefault((owner, start + option[:-1]), len(rows))
            cells += [(row, len(start) - 1 + step) for step in range(len(option))]
    prompts = padded(model, [fork.prompt for fork in forks])
    encoded = model.network.get_encoder()(**prompts).last_hidden_state
    owners = [owner for owner, _ in rows]
    logits = model.network(
        encoder_outputs=BaseModelOutput(last_hidden_state=encoded[owners]),
        attention_mask=prompts["attention_mask"][owners],
        decoder_input_ids=padded(model, [tokens for _, tokens in rows])["input_ids"],
        use_cache=False,
    ).logits
    return logits.flatten(0, 1), [row * logits.shape[1] + column for row, column in cells]
