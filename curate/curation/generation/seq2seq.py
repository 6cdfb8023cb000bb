"""Paraphrase, translation and summary models. This module imports without torch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import chain, dropwhile, groupby
from typing import TYPE_CHECKING, Any, Self

from curate.curation.generation import catalogue
from curate.curation.generation.engine import Input, Outputs
from curate.schemas import faults
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.generation import Decoding
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME, fingerprint, located
from curate.text.profiles import language_code, profile

if TYPE_CHECKING:
    from curate.curation.generation.on_cpu import CpuWriter
    from curate.curation.generation.on_gpu import GpuWriter

MOST_UNKNOWN_TOKENS = 0.2
LONGEST_INPUT_TOKENS = 1024
GPU_BATCH_FACTOR = 16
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
        return repr((replace(self, model=fingerprint(self.model)), version("ctranslate2")))

    @property
    def batch_rows(self) -> int:
        return (32 if self.summarises else 128) * (GPU_BATCH_FACTOR if _has_gpu() else 1)

    @property
    def batch_characters(self) -> int:
        return (48_000 if self.summarises else 24_000) * (GPU_BATCH_FACTOR if _has_gpu() else 1)

    def __call__(self, batch: Sequence[Input]) -> list[Outputs | None]:
        with ONE_AT_A_TIME:
            writer = _writer(fingerprint(self.model), self.model, self.full_precision)
            tokenizer = writer.tokenizer
            longest = min(writer.positions or LONGEST_INPUT_TOKENS, LONGEST_INPUT_TOKENS)
            start = self._choose_languages(tokenizer, writer.first_token)
            texts = [item[0] for item in batch]
            if catalogue.wants_plain_text(self.model):
                texts = list(map(catalogue.plain_text, texts))
            sources = tokenizer([self.prefix + text for text in texts], verbose=False)["input_ids"]
            limits = {
                index: int(batch[index][1]) if self.summarises else 2 * len(ids) + 16
                for index, ids in enumerate(sources)
                if len(ids) <= longest and ids.count(tokenizer.unk_token_id) <= MOST_UNKNOWN_TOKENS * len(ids)
            }
            # A group has one length limit, and no output may depend on the other inputs of its batch.
            readable, started = sorted(limits, key=limits.__getitem__), []
            for _, members in groupby(readable, lambda index: self.summarises and limits[index]):
                group = list(members)
                limit, unrepeated = min(limits[group[-1]], longest - len(start)), 2 if self.summarises else 0
                started.append(
                    writer.write([sources[index] for index in group], start, limit, self.beams, unrepeated)
                )
            outputs: list[Outputs | None] = [{"fault": faults.UNREADABLE}] * len(batch)
            for index, hypotheses in zip(readable, chain(*started), strict=True):
                outputs[index] = self._decoded(tokenizer, hypotheses, limits[index])
            return outputs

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

    def _choose_languages(self, tokenizer: Any, first_token: int | None) -> list[int]:
        """Tell a multilingual tokenizer the source language. Return the ids that the output starts with."""
        if not hasattr(tokenizer, "src_lang"):
            return [] if first_token is None else [first_token]
        tokenizer.src_lang = self._language_token(tokenizer, self.source).strip("_")
        return [tokenizer.convert_tokens_to_ids(self._language_token(tokenizer, self.target))]

    def _language_token(self, tokenizer: Any, lang: str | None) -> str:
        """M2M100 writes Bengali as __bn__, NLLB as ben_Beng and mBART as bn_IN."""
        known = [*getattr(tokenizer, "lang_token_to_id", ()), *tokenizer.all_special_tokens]
        named = [
            token for token in known if (code := _LANGUAGE_TOKEN.fullmatch(token)) and _code(code[1]) == lang
        ]
        if named:
            # NLLB has some languages in two scripts.
            return str(max(named, key=lambda token: token.endswith(f"_{profile(lang).script}")))
        raise UsageError(
            f"{self.model} does not know the language {lang!r}. Name another model with --model."
        )


def _code(written: str) -> str:
    # NLLB's Pashto is the southern dialect, which CLDR does not fold into the language.
    return "ps" if written == "pbt" else language_code(written)


def _has_gpu() -> bool:
    from curate.text.pretrained.devices import best_device

    return best_device().type == "cuda"


@lru_cache(maxsize=2)
def _writer(_fingerprint: str, model: str, full_precision: bool) -> "CpuWriter | GpuWriter":
    if _has_gpu():
        from curate.curation.generation.on_gpu import GpuWriter

        return GpuWriter(model, full_precision)
    from curate.curation.generation.on_cpu import CpuWriter

    return CpuWriter(model, full_precision)
