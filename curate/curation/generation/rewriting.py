"""The four ways to reword texts. Each piece of a text is checked, and one that fails stays as it was."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from curate.curation.generation import catalogue, checks, meaning
from curate.curation.generation.contradiction import contradiction_for
from curate.curation.generation.engine import Engine, Outputs
from curate.curation.generation.llm import LONGEST_PASSAGE, Chat
from curate.curation.generation.pieces import Pieces, in_form_of
from curate.curation.generation.replacement import FillGaps, replace_words
from curate.curation.generation.seq2seq import Seq2Seq
from curate.schemas import faults
from curate.schemas.articles import stable_id
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.generation import AugmentMethod, AugmentSettings
from curate.text.pretrained.checkpoints import located


@dataclass(frozen=True)
class Rewritten:
    text: str
    fault: str | None


@dataclass
class _Slot:
    """One piece of one augmented row."""

    original: str
    attempt: str
    """The model's first answer, which shows why a dropped row was dropped."""
    fault: str | None
    passed: list[str] = field(default_factory=list)


_Slots = list[tuple[Pieces, list[_Slot]]]


class Rewriter:
    """One method for the texts of one language. Making it checks the settings and loads nothing."""

    def __init__(self, method: AugmentMethod, lang: str | None, settings: AugmentSettings) -> None:
        self.lang, self.settings = lang, settings
        self.similarity = meaning.similarity_for(settings.meaning_model)
        # `--meaning-model none` asks for no checking model at all, unless the other one is named.
        is_off = (settings.meaning_model, settings.contradiction_model) == ("none", "auto")
        self.contradiction = None if is_off else contradiction_for(settings.contradiction_model)
        self._least = meaning.LEAST_AFTER_REPLACING if method == "replace" else meaning.LEAST_SIMILARITY
        self.attempt: Callable[[Engine, Sequence[str]], _Slots]
        named = settings.models.get(method)
        if method == "replace":
            require_extra("neural", "--method replace")
            self.models = [named or catalogue.MASKED]
            self.attempt = self._replaced
        elif method == "llm":
            if not (settings.endpoint and named):
                raise UsageError(
                    "--method llm sends your training texts to a server, so you must name it and its model: "
                    "--endpoint http://localhost:11434/v1 --model NAME."
                )
            self.models = [named]
            self._chat = Chat(settings.endpoint, named, settings.concurrency, settings.timeout)
            self.attempt = self._chatted
        elif method == "paraphrase":
            self.models = [named or catalogue.paraphraser(lang)]
            self._steps = [Seq2Seq.for_job("paraphrase", self.models[0], settings, lang)]
            self.attempt = self._generated
        else:
            self._plan_round_trip(named)
            self.attempt = self._generated

    def judged(self, engine: Engine, rows: _Slots) -> list[Rewritten]:
        """The drafts from what `attempt` made: `settings.copies` of each text, and those together."""
        waiting = [slot for _, slots in rows for slot in slots]
        while waiting := [slot for slot in waiting if slot.passed]:
            failed = self._faults(engine, {(slot.original, slot.passed[0]) for slot in waiting})
            waiting = [slot for slot in waiting if (slot.original, slot.passed[0]) in failed]
            for slot in waiting:
                slot.attempt = slot.passed.pop(0)
                slot.fault = failed[slot.original, slot.attempt]
        return [_draft(pieces, slots) for pieces, slots in rows]

    def _faults(self, engine: Engine, pairs: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """The fault of each (original, rewording) that one of the checking models refuses."""
        failed: dict[tuple[str, str], str] = {}
        if self.similarity:
            scores = engine.run(self.similarity, pairs, "Checking the meaning")
            failed = {pair: faults.DRIFTS for pair in pairs if scores[pair] < self._least}
        if self.contradiction:
            contradicted = self.contradiction.found_in(engine, pairs - failed.keys())
            failed |= dict.fromkeys(contradicted, faults.CONTRADICTS)
        return failed

    def _plan_round_trip(self, named: str | None) -> None:
        if self.lang is None:
            raise UsageError("Back-translation must know the language. Import the rows again with --lang.")
        via = self.settings.via or ("de" if self.lang == "en" else "en")
        if via == self.lang:
            raise UsageError(f"Some texts are in {via} already. Name another language with --via.")
        ways = [(self.lang, via), (via, self.lang)]
        given = [model.strip() for model in named.split(",")] if named else []
        self.models = [given[0], given[-1]] if given else [catalogue.translator(*way) for way in ways]
        self._steps = [
            Seq2Seq.for_job("translate", model, self.settings, *way)
            for model, way in zip(self.models, ways, strict=True)
        ]

    def _replaced(self, engine: Engine, texts: Sequence[str]) -> _Slots:
        cut = list(map(Pieces.by_sentence, texts))
        task = FillGaps(located(self.models[0]), self.settings.full_precision)
        repeated = (pieces for pieces in cut for _ in range(self.settings.copies))
        versions = replace_words(engine, task, cut, self.lang, self.settings)
        return [
            (pieces, list(map(self._checked, pieces.texts, sentences)))
            for pieces, sentences in zip(repeated, versions, strict=True)
        ]

    def _generated(self, engine: Engine, texts: Sequence[str]) -> _Slots:
        cut = list(map(Pieces.by_sentence, texts))
        latest: dict[str, Outputs] = {text: {"texts": [text]} for pieces in cut for text in pieces.texts}
        for step in self._steps:
            doing = "Paraphrasing" if step.source == step.target else f"Translating to {step.target}"
            inputs = {original: (last["texts"][0],) for original, last in latest.items() if "texts" in last}
            outputs = engine.run(step, inputs.values(), doing)
            latest.update({original: outputs[item] for original, item in inputs.items()})
        checked = {original: self._answered(original, outputs) for original, outputs in latest.items()}
        return [
            (pieces, [self._in_turn(checked[text], number) for text in pieces.texts])
            for pieces in cut
            for number in range(self.settings.copies)
        ]

    def _in_turn(self, slot: _Slot, number: int) -> _Slot:
        """Each augmented row starts from another of the beam's answers; the seed says from which."""
        first = (_drawn(str(self.settings.seed), slot.original) + number) % max(len(slot.passed), 1)
        return _Slot(slot.original, slot.attempt, slot.fault, slot.passed[first:] + slot.passed[:first])

    def _chatted(self, engine: Engine, texts: Sequence[str]) -> _Slots:
        cut = [Pieces.by_passage(text, LONGEST_PASSAGE) for text in texts]
        seeds = [str(_drawn(f"{self.settings.seed} {n}") % 2**31) for n in range(self.settings.copies)]
        asked = ((passage, seed) for pieces in cut for passage in pieces.texts for seed in seeds)
        replies = engine.run(self._chat, asked, "Asking for paraphrases")
        silence = {"fault": faults.NO_ANSWER}
        return [
            (pieces, [self._answered(text, replies.get((text, seed), silence)) for text in pieces.texts])
            for pieces in cut
            for seed in seeds
        ]

    def _answered(self, original: str, outputs: Outputs) -> _Slot:
        if "fault" in outputs:
            return _Slot(original, original, outputs["fault"])
        return self._checked(original, [in_form_of(original, text, self.lang) for text in outputs["texts"]])

    def _checked(self, original: str, answers: list[str]) -> _Slot:
        found = {answer: checks.fault(original, answer, self.lang) for answer in answers}
        passed = [answer for answer, fault in found.items() if fault is None]
        return _Slot(original, answers[0], found[answers[0]], passed)


def _drawn(*parts: str) -> int:
    return int(stable_id(*parts), 16)


def _draft(pieces: Pieces, slots: list[_Slot]) -> Rewritten:
    """A row is dropped when more of it failed than passed."""
    failed: Counter[str] = Counter()
    for slot in slots:
        if not slot.passed and slot.fault and slot.fault != faults.EQUALS_PARENT:
            failed[slot.fault] += len(slot.original)
    attempt = pieces.filled([slot.attempt for slot in slots])
    if faults.NO_ANSWER in failed:
        return Rewritten(attempt, faults.NO_ANSWER)
    if failed.total() > sum(len(slot.original) for slot in slots if slot.passed):
        return Rewritten(attempt, failed.most_common(1)[0][0])
    text = pieces.filled([slot.passed[0] if slot.passed else slot.original for slot in slots])
    return Rewritten(text, faults.EQUALS_PARENT if text == pieces.text else None)
