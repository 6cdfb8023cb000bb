"""Paraphrase, translation and summary models, run by CTranslate2. This module imports without it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any, Self

from curate.console.terminal import say
from curate.curation.generation import catalogue
from curate.curation.generation.engine import Input, Outputs
from curate.schemas import faults
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.generation import Decoding
from curate.text.pretrained.checkpoints import ONE_BATCH_AT_A_TIME, fingerprint, located
from curate.text.profiles import language_code, profile

MOST_UNKNOWN_TOKENS = 0.2
LONGEST_INPUT_TOKENS = 1024
MOST_CPU_LANES = 8
ROWS_A_CPU_LANE = 16
"""The same on every machine, since padding changes the rounding and so, now and then, a word."""
_LANGUAGE_TOKEN = re.compile("(?:__)?([a-z]{2,3})(?:__|_[A-Z][A-Za-z]+)")


@dataclass(frozen=True)
class Seq2Seq:
    """Inputs are (text,), or (text, the most tokens of its summary)."""

    model: str
    prefix: str = ""
    source: str | None = None
    target: str | None = None
    beams: int = 4
    full_precision: bool = False
    summarises: bool = False
    batch_rows: int = MOST_CPU_LANES * ROWS_A_CPU_LANE
    batch_characters: int = 24_000

    @classmethod
    def for_job(
        cls, job: str, model: str, decoding: Decoding, source: str | None, target: str | None = None
    ) -> Self:
        require_extra("neural", f"Running {model}")
        target = target or source
        prefix = catalogue.prefix(model, job, source or "", target or "", decoding.prefix)
        return cls(
            located(model),
            prefix,
            source,
            target,
            decoding.beams,
            decoding.full_precision,
            job == "summarize",
        )

    @property
    def identity(self) -> str:
        """Another release of CTranslate2 may write other words, so its outputs are kept apart."""
        settings = replace(self, model=fingerprint(self.model), batch_rows=0, batch_characters=0)
        return repr((settings, version("ctranslate2")))

    def __call__(self, batch: Sequence[Input]) -> list[Outputs | None]:
        with ONE_BATCH_AT_A_TIME:
            loaded = _loaded(fingerprint(self.model), self.model, self.full_precision)
            start = loaded.choose_languages(self.source, self.target)
            tokenizer = loaded.tokenizer
            texts = [item[0] for item in batch]
            if catalogue.wants_plain_text(self.model):
                texts = list(map(catalogue.plain_text, texts))
            sources = tokenizer([self.prefix + text for text in texts], verbose=False)["input_ids"]
            # A group has one length limit, and no output may depend on the other inputs of its batch.
            limits = [
                int(item[1]) if self.summarises else 2 * len(ids) + 16
                for item, ids in zip(batch, sources, strict=True)
            ]
            outputs: list[Outputs | None] = [{"fault": faults.UNREADABLE}] * len(batch)
            readable = [index for index, ids in enumerate(sources) if loaded.can_read(ids)]
            readable.sort(key=limits.__getitem__)
            started: list[tuple[int, Any]] = []
            for _, members in groupby(readable, lambda index: self.summarises and limits[index]):
                group = list(members)
                futures = self._start(loaded, [sources[index] for index in group], start, limits[group[-1]])
                started += zip(group, futures, strict=True)
            for index, future in started:
                hypotheses = [list(map(int, tokens[len(start) :])) for tokens in future.result().hypotheses]
                outputs[index] = self._decoded(tokenizer, hypotheses, limits[index])
            return outputs

    def _start(self, loaded: "_Loaded", sources: list[list[int]], start: list[str], limit: int) -> Any:
        return loaded.translator.translate_batch(
            [list(map(str, ids)) for ids in sources],
            [start] * len(sources) if start else None,
            asynchronous=True,
            max_batch_size=ROWS_A_CPU_LANE if loaded.translator.device == "cpu" else 0,
            beam_size=self.beams,
            num_hypotheses=self.beams,
            no_repeat_ngram_size=2 if self.summarises else 0,
            max_input_length=0,
            max_decoding_length=min(limit + len(start), loaded.longest),
            return_end_token=True,
        )

    def _decoded(self, tokenizer: Any, hypotheses: list[list[int]], limit: int) -> Outputs:
        end = tokenizer.eos_token_id
        # BART repeats its start token.
        hypotheses = [
            list(dropwhile(lambda token: token == tokenizer.bos_token_id, ids)) for ids in hypotheses
        ]
        ended = [ids[:-1] for ids in hypotheses if ids[-1:] == [end] and len(ids) <= limit]
        if self.summarises:
            best = hypotheses[0]
            text = tokenizer.decode([token for token in best if token != end])
            return {"texts": [text], "cut": best[-1:] != [end]}
        # Special tokens are kept, so that the checks see where a word was lost.
        return {"texts": tokenizer.batch_decode(ended)} if ended else {"fault": faults.CUT_OFF}


class _Loaded:
    def __init__(self, model: str, full_precision: bool) -> None:
        from transformers import AutoTokenizer

        from curate.curation.generation.conversion import FACTS_FILE, TOKENIZER_FOLDER, converted

        self.name = model
        folder = converted(model, full_precision=full_precision)
        facts = json.loads((folder / FACTS_FILE).read_text("utf-8"))
        self.first_token: int | None = facts["first_token"]
        self.longest: int = min(facts["positions"] or LONGEST_INPUT_TOKENS, LONGEST_INPUT_TOKENS)
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder / TOKENIZER_FOLDER)
        self.translator = _translator(folder, full_precision)

    def can_read(self, ids: list[int]) -> bool:
        unknown = ids.count(self.tokenizer.unk_token_id)
        return len(ids) <= self.longest and unknown <= MOST_UNKNOWN_TOKENS * len(ids)

    def choose_languages(self, source: str | None, target: str | None) -> list[str]:
        """Tell a multilingual tokenizer the source language. Return the ids that the output starts with."""
        tokenizer = self.tokenizer
        if not hasattr(tokenizer, "src_lang"):
            return [] if self.first_token is None else [str(self.first_token)]
        tokenizer.src_lang = self._language_token(source).strip("_")
        return [str(tokenizer.convert_tokens_to_ids(self._language_token(target)))]

    def _language_token(self, lang: str | None) -> str:
        """M2M100 writes Bengali as __bn__, NLLB as ben_Beng and mBART as bn_IN."""
        known = [*getattr(self.tokenizer, "lang_token_to_id", ()), *self.tokenizer.all_special_tokens]
        named = [
            token for token in known if (code := _LANGUAGE_TOKEN.fullmatch(token)) and _code(code[1]) == lang
        ]
        if named:
            # NLLB has some languages in two scripts.
            return str(max(named, key=lambda token: token.endswith(f"_{profile(lang).script}")))
        raise UsageError(f"{self.name} does not know the language {lang!r}. Name another model with --model.")


def _code(written: str) -> str:
    # NLLB's Pashto is the southern dialect, which CLDR does not fold into the language.
    return "ps" if written == "pbt" else language_code(written)


def _translator(folder: Path, full_precision: bool) -> Any:
    import torch
    from ctranslate2 import Translator

    from curate.text.pretrained.devices import best_device

    # T5 overflows in float16, which "auto" would choose on a GPU.
    options = {"compute_type": "float32" if full_precision else "int8_float32", "max_queued_batches": -1}
    if best_device().type == "cuda":
        try:
            on_gpu = Translator(str(folder), "cuda", **options)
            on_gpu.translate_batch([["1"]], max_decoding_length=1)
            return on_gpu
        except (RuntimeError, ValueError) as error:
            say(f"CTranslate2 cannot use this GPU, so it runs on the CPU: {error}")
    # Decoding is many small products: cores do better with a batch each than with one together.
    lanes = min(torch.get_num_threads(), MOST_CPU_LANES)
    return Translator(
        str(folder), inter_threads=lanes, intra_threads=torch.get_num_threads() // lanes, **options
    )


@lru_cache(maxsize=2)
def _loaded(_fingerprint: str, model: str, full_precision: bool) -> _Loaded:
    return _Loaded(model, full_precision)
