"""A masked language model that proposes whole words for a gap. It scores nothing else."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import regex
import torch
from transformers import AutoModelForMaskedLM
from transformers.modeling_outputs import BaseModelOutput

from curate.curation.generation.engine import Input
from curate.text.normalise import normalise
from curate.text.pretrained.devices import best_device, compute_dtype
from curate.text.pretrained.encoder import Encoder
from curate.text.pretrained.loading import load_model, load_tokenizer
from curate.text.scripts import HAN, script_of

PROPOSALS = 8


class _PassThrough(torch.nn.Module):
    def forward(self, *_: Any, inputs_embeds: Any, **__: Any) -> BaseModelOutput:
        return BaseModelOutput(last_hidden_state=inputs_embeds)


class Filler:
    def __init__(self, model: str, full_precision: bool) -> None:
        network = load_model(model, AutoModelForMaskedLM)
        self.tokenizer = load_tokenizer(model)
        device = best_device()
        dtype = torch.float32 if full_precision else compute_dtype(device)
        self.encoder = Encoder(network, self.tokenizer, None, device, dtype)
        if not full_precision:
            self.encoder.freeze()
        self.head_alone = copy(network)
        self.head_alone._modules = {**network._modules, network.base_model_prefix: _PassThrough()}
        self.projection = network.get_output_embeddings()
        self._vocabulary = _whole_words(self.tokenizer)
        self._heads: dict[str | None, tuple[list[str], torch.Tensor, torch.Tensor]] = {}

    @torch.inference_mode()
    def propose(self, gaps: Sequence[Input]) -> list[list[tuple[str, float]]]:
        """For each (before, word, after), the likeliest words of the same script, with their chances."""
        rows, places = self._masked(gaps)
        states = torch.empty(len(rows), self.head_alone.config.hidden_size, device=self.encoder.device)
        for chosen, every in self.encoder.in_batches(lambda *batch: self.encoder.states(*batch)[0], rows):
            states[chosen] = every[np.arange(len(chosen)), places[chosen]].float()
        features = self._before_projection(states)
        by_script = defaultdict(list)
        for index, (_, word, _) in enumerate(gaps):
            by_script[script_of(word[0])].append(index)
        proposals: list[list[tuple[str, float]]] = [[] for _ in gaps]
        for script, members in by_script.items():
            names, weight, bias = self._head(script)
            best = torch.addmm(bias, features[members], weight.T).softmax(-1).topk(min(PROPOSALS, len(names)))
            for index, chances, words in zip(
                members, best.values.tolist(), best.indices.tolist(), strict=True
            ):
                proposals[index] = [(names[w], round(p, 4)) for w, p in zip(words, chances, strict=True)]
        return proposals

    def _masked(self, gaps: Sequence[Input]) -> tuple[list[Any], Any]:
        """Token ids with one mask for all of the word's tokens, and where the mask is."""
        encoded = self.tokenizer(
            ["".join(gap) for gap in gaps],
            return_offsets_mapping=True,
            split_special_tokens=True,
            verbose=False,
        )
        rows, places = [], []
        reach = (self.encoder.max_tokens - 3) // 2
        for (before, word, _), ids, spans in zip(
            gaps, encoded.input_ids, encoded.offset_mapping, strict=True
        ):
            inner = list(zip(ids, spans, strict=True))[1:-1]
            left = [token for token, (_, end) in inner if end <= len(before)][-reach:]
            right = [token for token, (start, _) in inner if start >= len(before) + len(word)][:reach]
            rows.append(np.array([ids[0], *left, self.tokenizer.mask_token_id, *right, ids[-1]], np.int32))
            places.append(1 + len(left))
        return rows, np.array(places)

    def _before_projection(self, states: torch.Tensor) -> torch.Tensor:
        """Run the model's own head, whatever its architecture, up to the product with the vocabulary."""
        caught: list[torch.Tensor] = []

        def catch(_: Any, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
            caught.append(inputs[0][0])
            return (inputs[0][:, :0],)

        with self.projection.register_forward_pre_hook(catch):
            self.head_alone(inputs_embeds=states[None])
        return caught[0]

    def _head(self, script: str | None) -> tuple[list[str], torch.Tensor, torch.Tensor]:
        if script not in self._heads:
            # Telling the script of every token takes a second, so a pattern leaves out most of them first.
            may_be = regex.compile(
                r"\p{L}" if script in (None, HAN) else rf"(?=\p{{L}})\p{{Script={script}}}"
            )
            words = {
                token: normalise(word)
                for token, word in self._vocabulary
                if may_be.match(word) and all(script_of(char) == script for char in word)
            }
            weight = self.projection.weight[list(words)]
            bias = self.projection.bias
            self._heads[script] = (
                list(words.values()),
                weight,
                weight.new_zeros(len(words)) if bias is None else bias[list(words)],
            )
        return self._heads[script]


def _whole_words(tokenizer: Any) -> list[tuple[int, str]]:
    """The tokens that begin a word. SentencePiece and BPE mark those, WordPiece the others."""
    tokens = tokenizer.get_vocab()
    openings = Counter(text[:1] for text in tokens)
    marker = next((mark for mark in "▁Ġ" if openings[mark] > 9), "")
    spelt = tokenizer.convert_tokens_to_string
    words = (
        (token, spelt([text]).strip() if marker == "Ġ" else text.removeprefix(marker))
        for text, token in tokens.items()
        if text.startswith(marker)
    )
    return sorted((token, word) for token, word in words if len(word) > 1)
