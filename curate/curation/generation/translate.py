"""`curate translate`: a collection in another language. Each row follows its original's label and group."""

from collections import Counter
from typing import Any

import pandas as pd

from curate.curation.generation import catalogue, checks, derived
from curate.curation.generation.contradiction import contradiction_for
from curate.curation.generation.engine import Engine, Outputs
from curate.curation.generation.lexicon import knows_facts
from curate.curation.generation.pieces import Pieces, in_form_of_language
from curate.curation.generation.seq2seq import Seq2Seq
from curate.schemas import faults
from curate.schemas.articles import Article, Lineage, stable_id
from curate.schemas.errors import UsageError
from curate.schemas.generation import Example, TranslateReport, TranslateSettings
from curate.schemas.history import Cause
from curate.schemas.names import checked_name
from curate.store.articles import add_articles
from curate.store.filters import check_sources
from curate.store.generated import dropped_by_people, usable_rows
from curate.store.summaries import save_summary
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from curate.text.profiles import language_code, profile

METHOD = "translate"
EXAMPLES = 3
LARGEST_SHARE_LEFT_OUT = 0.2
_INHERITED = ("kind", "outlet", "published", "fake_kind", "pinned_split")

_Sentence = tuple[str, str | None]
"""A translation, and its fault."""


def translate(
    workspace: Workspace, settings: TranslateSettings, cluster: str | None = None
) -> TranslateReport:
    """Store the translations as the source `settings.name`. Those that fail a check are stored as dropped."""
    target = language_code(settings.to)
    name = checked_name(settings.name or f"{settings.source}-{target}")
    settings = settings.model_copy(update={"name": name, "to": target})
    check_sources(workspace, [settings.source])
    if name == settings.source:
        raise UsageError("The translations need a name of their own. Give another --as.")
    derived.check_collection_name(workspace, name, (METHOD,), "--as")
    rows, notes = _originals(workspace, settings)
    tasks = {
        lang: Seq2Seq.for_job(
            METHOD, settings.model or catalogue.translator(lang, target), settings, lang, target
        )
        for lang in sorted(set(rows["lang"]))
    }
    engine, judge = Engine(workspace, cluster), contradiction_for(settings.contradiction_model)
    articles: list[Article] = []
    examples: list[Example] = []
    left_out = 0
    for lang, task in tasks.items():
        records = derived.records(rows[rows["lang"] == lang])
        cut = [
            [Pieces.by_sentence(normalise(row[field], lang)) for field in ("headline", "body")]
            for row in records
        ]
        asked = ((text,) for fields in cut for pieces in fields for text in pieces.texts)
        outputs = engine.run(task, asked, f"Translating from {lang} to {target}")
        done = {text: _best(text, output, lang, target) for (text,), output in outputs.items()}
        passed = [(original, text) for original, (text, fault) in done.items() if not fault]
        for original, text in judge.found_in(engine, passed) if judge else ():
            done[original] = text, faults.CONTRADICTS
        for row, (headline, body) in zip(records, cut, strict=True):
            articles.append(article := _translated(row, headline, body, done, task, settings))
            if not article.dropped:
                left_out += sum(done[text][1] is not None for text in body.texts)
                if len(examples) < EXAMPLES:
                    original, text = headline.text or body.text, article.headline or article.body
                    examples.append(Example(id=article.id, original=original, text=text))
    by_people = dropped_by_people(workspace, name)
    articles = [
        each.model_copy(update={"dropped": by_people.get(each.id, each.dropped)}) for each in articles
    ]
    add_articles(workspace, articles, replace=True, cause=Cause("generate"))
    if unknown := [profile(lang).name for lang in (*tasks, target) if not knows_facts(lang)]:
        notes.append(f"Negations and number words are not counted in {' or '.join(unknown)}.")
    if left_out:
        notes.append(f"{left_out:,} sentences failed a check, and are left out of their translations.")
    kept = {article.lineage.parent_id for article in articles if article.lineage and not article.dropped}
    report = TranslateReport(
        name=name,
        rows=len(rows),
        translated=len(kept),
        labels=derived.counts(rows["label"][rows["id"].isin(kept)].fillna("unlabelled")),
        dropped=dict(Counter(article.dropped for article in articles if article.dropped).most_common()),
        models=catalogue.with_licences({each.model for each in (*tasks.values(), judge) if each}),
        examples=examples,
        notes=notes,
    )
    save_summary(workspace, METHOD, name, report.model_dump(mode="json"))
    return report


def _originals(workspace: Workspace, settings: TranslateSettings) -> tuple[pd.DataFrame, list[str]]:
    rows = usable_rows(workspace, settings.source, ("id", "headline", "body", "label", "lang", *_INHERITED))
    if settings.only:
        rows = rows[rows["label"] == settings.only].reset_index(drop=True)
    if settings.from_language:
        rows["lang"] = language_code(settings.from_language)
    else:
        rows["lang"] = pd.Series(
            derived.languages(rows["lang"], rows["headline"] + " " + rows["body"]), dtype="str"
        )
    wanted = rows["lang"].notna() & (rows["lang"] != settings.to)
    if not wanted.any():
        raise UsageError(
            f"{settings.source!r} has no {settings.only or 'usable'} rows in a known language other than "
            f"{settings.to}. Check --to and --only, or name the rows' language with --from."
        )
    skipped = (
        f"{(~wanted).sum():,} rows were passed over: they are in {settings.to}, or in an unknown language."
    )
    notes = [] if wanted.all() else [skipped]
    return derived.sample_by_label(rows[wanted], settings.limit, settings.seed), notes


def _best(original: str, output: Outputs, source: str, target: str) -> _Sentence:
    """The first of the beam's answers that passes, or else the first with its fault."""
    if "fault" in output:
        return original, output["fault"]
    texts = [in_form_of_language(original, text, target) for text in output["texts"]]
    checked = [(text, checks.translation_fault(original, text, source, target)) for text in texts]
    return min(checked, key=lambda sentence: sentence[1] is not None)


def _translated(
    row: dict[Any, Any],
    headline: Pieces,
    body: Pieces,
    done: dict[str, _Sentence],
    task: Seq2Seq,
    settings: TranslateSettings,
) -> Article:
    """A failed sentence is left out of a long body. In a headline or a short text, it drops the row."""
    failed = [text for text in body.texts if done[text][1]]
    if sum(map(len, failed)) <= LARGEST_SHARE_LEFT_OUT * sum(map(len, body.texts)):
        failed = []
    found = [done[text][1] for text in (*headline.texts, *failed)]
    dropped = next(filter(None, found), None) if headline.spans or body.spans else faults.EMPTY

    def filled(pieces: Pieces) -> str:
        sentences = (done[text] for text in pieces.texts)
        return normalise(
            pieces.filled(["" if fault and not dropped else text for text, fault in sentences]), settings.to
        )

    return Article(
        id=stable_id(METHOD, settings.name, row["id"], settings.to),
        source=settings.name,
        headline=filled(headline),
        body=filled(body),
        lang=settings.to,
        dropped=dropped,
        lineage=Lineage(parent_id=row["id"], method=METHOD, model=task.model, seed=settings.seed),
        **{field: row[field] for field in _INHERITED},
    )
