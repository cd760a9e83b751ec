"""A loaded model, and what its architecture allows."""

import inspect
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from swarmbench.errors import InputError
from swarmbench.members.local import device, source
from swarmbench.plan.member import MemberSpec

CONTEXT_SETTINGS = ("max_position_embeddings", "n_positions", "max_seq_len")
# T5 and its kin declare 512, but have only relative positions and go on answering well past that.
RELATIVE_CONTEXT = 2048


@dataclass(frozen=True)
class Model:
    name: str
    revision: str | None
    network: Any  # its interface differs by architecture
    tokenizer: Any
    stop_tokens: list[int]
    decoder_start: list[int]  # what an encoder-decoder's reply follows; empty for a causal model

    @property
    def is_causal(self) -> bool:
        return not self.network.config.is_encoder_decoder

    @property
    def on_cpu(self) -> bool:
        return bool(self.network.device.type == "cpu")

    @cached_property
    def context(self) -> int:
        """The most tokens that the model can read."""
        config = self.network.config.get_text_config()
        limits = (getattr(config, setting, None) for setting in CONTEXT_SETTINGS)
        declared = int(next((limit for limit in limits if limit and limit > 0), self.tokenizer.model_max_length))
        return max(declared, RELATIVE_CONTEXT) if hasattr(config, "relative_attention_num_buckets") else declared

    @cached_property
    def maskable_length(self) -> int:
        """Up to what length a mask and position ids alone decide what each token sees.

        Zero where a recurrent layer or a positional bias goes by a token's place in the row.
        """
        if not (self.is_causal and self.network.is_backend_compatible() and self.accepts("position_ids")):
            return 0
        layers = DynamicCache(config=self.network.config).layers
        if not layers or any(type(layer) not in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers):
            return 0
        return min(getattr(layer, "sliding_window", sys.maxsize) for layer in layers)

    def accepts(self, argument: str) -> bool:
        return argument in inspect.signature(self.network.forward).parameters

    def tensor(self, values: Any) -> torch.Tensor:
        return torch.tensor(values, device=self.network.device)


def load(spec: MemberSpec) -> Model:
    folder = source.fetch(spec)
    with _loading(spec):
        network = _read_network(folder)
    tokenizer = load_tokenizer(spec, folder)
    shipped = network.generation_config
    # `generate` fills every unset option from here: penalties, beams and the like would leak in.
    network.generation_config = transformers.GenerationConfig()  # type: ignore[no-untyped-call]
    stop_tokens = _token_ids(shipped.eos_token_id, tokenizer.eos_token_id)
    decoder_start = _decoder_start(shipped) if network.config.is_encoder_decoder else []
    return Model(spec.model_name, spec.revision, network, tokenizer, stop_tokens, decoder_start)


def load_tokenizer(spec: MemberSpec, folder: Path) -> Any:
    with _loading(spec):
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


@contextmanager
def _loading(spec: MemberSpec) -> Iterator[None]:
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except Exception as error:  # a bad file raises whatever its parser does
        if device.is_out_of_memory(error):
            raise MemoryError from error
        raise InputError(
            f"{spec.model} cannot be loaded ({source.first_line(error)}); use a causal or encoder-decoder "
            "model with its tokenizer, safetensors weights and no custom code"
        ) from error


def _read_network(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if _is_encoder_only(config):
        raise ValueError("it is an encoder, which writes no text")
    auto: Any = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    target = device.best_device()
    network, loading = auto.from_pretrained(
        folder,
        dtype=torch.float32 if target.type == "cpu" else "auto",
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if loading["missing_keys"]:  # transformers would fill them with random numbers
        raise ValueError(f"its weights lack {min(loading['missing_keys'])}")
    return network.to(target)


def _is_encoder_only(config: Any) -> bool:
    """BERT and its kin load as causal models, and then see the tokens that they are asked to predict."""
    decodes = config.is_encoder_decoder or getattr(config, "is_decoder", False)
    return type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not decodes


def _decoder_start(shipped: Any) -> list[int]:
    start = _token_ids(shipped.decoder_start_token_id, shipped.bos_token_id)[:1]
    return start + _token_ids(shipped.forced_bos_token_id)


def _token_ids(*settings: int | list[int] | None) -> list[int]:
    lists = ([setting] if isinstance(setting, int) else setting or [] for setting in settings)
    return [token for tokens in lists for token in tokens]
