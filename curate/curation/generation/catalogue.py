"""The default model of each method and language, its licence, and what each model wants to be told."""

import unicodedata

import regex

from curate.schemas.errors import UsageError
from curate.schemas.generation import ModelUsed
from curate.schemas.languages.generation import Generation
from curate.text.language_files import tables
from curate.text.normalise import normalise
from curate.text.pretrained.embedding import MULTILINGUAL_MODEL
from curate.text.pretrained.inference import INFERENCE_MODEL
from curate.text.profiles import profile

MASKED = "FacebookAI/xlm-roberta-base"
SUMMARISER = "csebuetnlp/mT5_multilingual_XLSum"
_PARAPHRASERS = {"bn": "csebuetnlp/banglat5_banglaparaphrase", "en": "humarin/chatgpt_paraphraser_on_T5_base"}
_TRANSLATORS = {("en", "bn"): "csebuetnlp/banglat5_nmt_en_bn", ("bn", "en"): "csebuetnlp/banglat5_nmt_bn_en"}
_ANY_TRANSLATOR = "facebook/m2m100_418M"

_LICENCES = {
    MASKED: "MIT",
    INFERENCE_MODEL: "MIT",
    MULTILINGUAL_MODEL: "Apache-2.0",
    _ANY_TRANSLATOR: "MIT",
    _PARAPHRASERS["en"]: "OpenRAIL",
    **dict.fromkeys((SUMMARISER, _PARAPHRASERS["bn"], *_TRANSLATORS.values()), "CC BY-NC-SA 4.0"),
}
_T5 = {"translate": "translate {source} to {target}: ", "summarize": "summarize: "}
_PREFIXES = {
    "chatgpt_paraphraser": {"paraphrase": "paraphrase: "},
    "flan-t5": {**_T5, "paraphrase": "Paraphrase this sentence: "},
    "madlad400": {"translate": "<2{target_code}> "},
    "t5-": _T5,
}
_QUOTES = regex.compile("[«»‹›❝❞〝〞《》「」]")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")


def paraphraser(lang: str | None) -> str:
    if lang is None or lang not in _PARAPHRASERS:
        raise UsageError(
            f"There is no default paraphraser for {profile(lang).name}. Name one with --model, or use "
            "--method backtranslate or --method llm."
        )
    return _PARAPHRASERS[lang]


def translator(source: str, target: str) -> str:
    return _TRANSLATORS.get((source, target), _ANY_TRANSLATOR)


def prefix(model: str, job: str, source: str = "", target: str = "", given: str | None = None) -> str:
    """What goes before each input when this model does this job."""
    known = next((jobs for family, jobs in _PREFIXES.items() if _family_name(model).startswith(family)), {})
    text = known.get(job, "") if given is None else given
    blanks = {
        "source": profile(source or None).name,
        "target": profile(target or None).name,
        "target_code": target,
    }
    for blank, value in blanks.items():
        text = text.replace(f"{{{blank}}}", value)
    return text


def wants_plain_text(model: str) -> bool:
    """Whether the model was trained on text that went through csebuetnlp's normaliser."""
    return "banglat5" in _family_name(model)


def plain_text(text: str) -> str:
    """As that normaliser leaves a text: in NFKC, with straight quotes and no accent on a Latin letter."""
    text = _QUOTES.sub('"', normalise(text).replace("`", "'"))
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    for each in tables(Generation).values():
        for written, wanted in each.for_banglat5.items():
            text = text.replace(written, wanted)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _family_name(model: str) -> str:
    return model.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()


def with_licences(models: set[str]) -> list[ModelUsed]:
    return [ModelUsed(model=model, licence=_LICENCES.get(model)) for model in sorted(models)]
