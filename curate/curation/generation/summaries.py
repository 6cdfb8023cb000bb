"""Summarising texts. A summary depends on its text and the recipe alone, never on a label or a split."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.curation.generation import catalogue, checks, facts
from curate.curation.generation.contradiction import contradiction_for
from curate.curation.generation.engine import Engine, Input, Outputs
from curate.curation.generation.extracts import chunks, extract, token_counter
from curate.curation.generation.pieces import as_whole_sentences
from curate.curation.generation.seq2seq import Seq2Seq
from curate.curation.generation.swaps import swaps_numbers
from curate.schemas import faults
from curate.schemas.errors import UsageError
from curate.schemas.generation import SummaryRecipe
from curate.text.normalise import normalise
from curate.text.pretrained import batches
from curate.text.profiles import GENERIC, guess_language, profile

SPECIAL_TOKENS_OF_A_CLASSIFIER = 2
SHORTEST_SUMMARY_TOKENS = 8
TEXTS_AT_ONCE = 500
LEAST_SHARE_OF_KNOWN_WORDS = 0.4


@dataclass(frozen=True)
class Summary:
    text: str
    flag: str | None = None
    """What the model wrote that the article lacks."""
    written: str = ""
    """The model's own words, where it was flagged."""


def summaries_of(texts: Sequence[str], recipe: SummaryRecipe, engine: Engine) -> dict[str, Summary]:
    """A summary for each distinct text that reaches the limit."""
    count = token_counter(recipe.tokenizer)
    long = [
        text
        for batch in batches.chunks(dict.fromkeys(texts), TEXTS_AT_ONCE)
        for text, tokens in zip(batch, count(batch), strict=True)
        if tokens + SPECIAL_TOKENS_OF_A_CLASSIFIER >= recipe.max_tokens and text.strip()
    ]
    if recipe.method == "chunked":
        by_language = defaultdict(list)
        for text in long:
            by_language[_language(text)].append(text)
        return {
            text: summary
            for lang, group in by_language.items()
            for text, summary in _chunked(group, lang, recipe, engine).items()
        }
    extracts: list[str] = []
    with progress("Summarising", len(long)) as advance:
        for batch in map_batches(
            partial(_extracts, recipe), batches.chunks(long, TEXTS_AT_ONCE), engine.cluster
        ):
            extracts += batch
            advance(len(batch))
    return dict(zip(long, map(Summary, extracts), strict=True))


def unsupported(article: str, summary: str, lang: str | None = None) -> str | None:
    """What the summary states that the article does not."""
    if invented := facts.invented_numbers(article, summary, lang, lang):
        return "numbers that the article lacks: " + ", ".join(f"{number:f}" for number in sorted(invented))
    if names := facts.invented_names(article, summary, lang):
        return "names that the article lacks: " + ", ".join(names)
    if facts.known_share(article, summary) < LEAST_SHARE_OF_KNOWN_WORDS:
        return "mostly words that the article lacks"
    return faults.WORDS[faults.SWAPS_NUMBERS] if swaps_numbers(article, summary, lang) else None


def _extracts(recipe: SummaryRecipe, texts: list[str]) -> list[str]:
    count = token_counter(recipe.tokenizer)
    return [extract(text, recipe.budget, count) for text in texts]


def _language(text: str) -> str:
    lang = guess_language(text)
    return lang if lang and normalise(text, lang) == text else GENERIC.code


def _chunked(texts: list[str], lang: str, recipe: SummaryRecipe, engine: Engine) -> dict[str, Summary]:
    count = token_counter(recipe.tokenizer)
    inputs = {}
    for text in texts:
        parts = chunks(text, recipe.budget, count)
        share = max(recipe.budget // len(parts), SHORTEST_SUMMARY_TOKENS)
        inputs[text] = [(" ".join(part.split()), str(share)) for part in parts]
    task = Seq2Seq.for_job("summarize", recipe.model or catalogue.SUMMARISER, recipe, lang)
    asked = (item for items in inputs.values() for item in items)
    outputs = engine.run(task, asked, "Summarising chunks")
    if len(outputs) >= 10 and all("fault" in output for output in outputs.values()):
        raise UsageError(
            f"{task.model} cannot read {profile(lang).name}. Name another model with "
            "--model, or use --method extractive."
        )
    written = {item: _written(item[0], output, lang) for item, output in outputs.items()}
    judge = contradiction_for(recipe.contradiction_model)
    pairs = ((chunk, summary) for (chunk, _), summary in written.items())
    contradicted = judge.found_in(engine, pairs) if judge else set()

    def of_chunk(article: str, item: Input) -> Summary:
        (chunk, share), summary = item, written[item]
        broken = outputs[item].get("fault") or checks.malformed(chunk, summary)
        flag = (
            faults.WORDS[broken]
            if broken
            else unsupported(article, summary, None if lang == GENERIC.code else lang)
        )
        if not flag and (chunk, summary) in contradicted:
            flag = faults.WORDS[faults.CONTRADICTS]
        is_replaced = broken or (flag and not recipe.keep_flagged)
        return Summary(extract(chunk, int(share), count) if is_replaced else summary, flag, summary)

    summaries = {}
    for text, items in inputs.items():
        parts_of = [of_chunk(text, item) for item in items]
        joined = " ".join(part.text for part in parts_of)
        # The summariser counts its own tokens, which can be longer than the classifier's.
        if count([joined])[0] + SPECIAL_TOKENS_OF_A_CLASSIFIER >= recipe.max_tokens:
            joined = extract(joined, recipe.budget, count)
        flagged = [part for part in parts_of if part.flag]
        summaries[text] = Summary(
            joined,
            "; ".join(dict.fromkeys(str(part.flag) for part in flagged)) or None,
            " ".join(part.written for part in flagged),
        )
    return summaries


def _written(chunk: str, output: Outputs, lang: str) -> str:
    return as_whole_sentences(chunk, output["texts"][0], lang, cut=output["cut"]) if "texts" in output else ""
