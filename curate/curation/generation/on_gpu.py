"""A sequence-to-sequence model on a GPU, run by transformers in batches that fill the memory.

CTranslate2's wheels need CUDA 12's cuBLAS, which torch no longer brings.
"""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import GenerationConfig

from curate.text.pretrained.batches import length_batches, pad
from curate.text.pretrained.devices import best_device, compute_dtype
from curate.text.pretrained.loading import load_seq2seq, quiet

COPIES_OF_THE_SCORES = 8
"""That the beam search holds of each beam's float32 scores over the vocabulary."""


class GpuWriter:
    def __init__(self, model: str, full_precision: bool) -> None:
        self.tokenizer, network = load_seq2seq(model)
        own, device = network.generation_config, best_device()
        self.first_token: int | None = own.forced_bos_token_id
        self.positions: int | None = getattr(network.config, "max_position_embeddings", None)
        # The checkpoint's penalties and least length are left out, as they are on a CPU.
        network.generation_config = GenerationConfig(
            decoder_start_token_id=network.config.decoder_start_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
            bad_words_ids=own.bad_words_ids,
        )
        self.network = network.to(device, torch.float32 if full_precision else compute_dtype(device))

    @torch.inference_mode()
    def write(
        self, sources: Sequence[list[int]], start: list[int], limit: int, beams: int, unrepeated: int
    ) -> list[list[list[int]]]:
        device, end = self.network.device, self.tokenizer.eos_token_id
        opening = torch.tensor([self.network.config.decoder_start_token_id, *start], device=device)
        written: list[list[list[int]]] = [[] for _ in sources]
        sizes = [beams * self._bytes_a_beam(len(ids) + limit) for ids in sources]
        for chosen in length_batches(sizes, spare_bytes()):
            ids, mask = pad([np.array(sources[index]) for index in chosen], self.tokenizer.pad_token_id)
            with quiet():
                sequences = self.network.generate(
                    ids.to(device),
                    attention_mask=mask.to(device),
                    decoder_input_ids=opening.repeat(len(chosen), 1),
                    max_new_tokens=limit,
                    num_beams=beams,
                    num_return_sequences=beams,
                    early_stopping=True,
                    no_repeat_ngram_size=unrepeated,
                )
            answers = sequences[:, len(opening) :].unflatten(0, (len(chosen), beams)).tolist()
            for index, own in zip(chosen, answers, strict=True):
                written[index] = [ids[: ids.index(end) + 1] if end in ids else ids for ids in own]
        return written

    def _bytes_a_beam(self, tokens: int) -> int:
        """The scores, and each layer's keys and values, which are copied when the beams are reordered."""
        config = self.network.config
        states = 4 * tokens * config.num_hidden_layers * config.hidden_size * self.network.dtype.itemsize
        return int(states + 4 * COPIES_OF_THE_SCORES * config.vocab_size)


def spare_bytes() -> int:
    """A share of the whole memory, not of what is free, so that two runs make the same batches."""
    return int(torch.cuda.get_device_properties().total_memory // 3)
