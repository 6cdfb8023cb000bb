"""Invented rows whose words mean nothing, for planting one fault at a time."""

import random
from datetime import date, timedelta

import pandas as pd

from curate.annotation.closing import close_rounds
from curate.annotation.importing import import_answers
from curate.curation.audit.run import audit
from curate.schemas.articles import Article, stable_id
from curate.schemas.splits import Manifest
from curate.store.articles import add_articles
from curate.store.splits import write_splits

_LETTERS = {
    "bn": ("কখগচজটতদনপবমরলসহ", ["", "া", "ি", "ু", "ে"], "।"),
    "fa": ("بپتجچدرزسشفقکگلمن", ["", "ا", "و", "ی"], "."),
    "en": ("bcdfgklmnprstv", list("aeiou"), "."),
}
ANNOTATORS = ["first.reader@example.org", "second.reader@example.org", "third.reader@example.org"]


def vocabulary(lang):
    consonants, vowels, _ = _LETTERS[lang]
    rng = random.Random(lang)
    made = ("".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(4)) for _ in range(400))
    return list(dict.fromkeys(made))


def invented_rows(count, *, seed=0, lang="bn", signal=False, labels=("fake", "authentic")):
    """Fields of articles. With `signal`, each class prefers some words, none of which gives it away."""
    rng, words, stop = random.Random(seed), vocabulary(lang), _LETTERS[lang][2]
    rows = []
    for number in range(count):
        side = number % len(labels)
        weights = [4 if signal and index % len(labels) == side else 1 for index in range(len(words))]
        lines = [
            " ".join(rng.choices(words, weights, k=rng.randint(6, 12))) for _ in range(rng.randint(7, 12))
        ]
        outlet = f"paper{rng.randrange(12)}.example"
        rows.append(
            {
                "id": stable_id(lang, str(seed), str(number)),
                "source": "invented",
                "outlet": outlet,
                "url": f"https://{outlet}/{seed}/{number}",
                "lang": lang,
                "headline": lines[0],
                "body": " ".join(line + rng.choice([stop, stop, ",", "!"]) for line in lines[1:]),
                "published": date(2019, 1, 1) + timedelta(days=rng.randrange(1500)),
                "given_label": labels[side],
                "given_basis": "imported",
            }
        )
    return rows


def fakes(rows):
    return [row for row in rows if row["given_label"] == "fake"]


def store(workspace, rows):
    add_articles(workspace, (Article(**row) for row in rows))
    return workspace


def check(workspace, rows, name):
    return audit(store(workspace, rows), checks=[name]).check(name)


def ids(rows):
    return {row["id"] if isinstance(row, dict) else row.id for row in rows}


def by_hand(workspace, **parts):
    """Splits that no rule of `build-splits` has touched."""
    frames = {part: pd.DataFrame({"group": row["id"], **row} for row in rows) for part, rows in parts.items()}
    named = {"body": "text", "given_label": "label"}
    manifest = Manifest(name="by-hand", curate_version="0")
    write_splits(workspace, manifest, ((part, rows.rename(columns=named)) for part, rows in frames.items()))


def hold_round(workspace, rows, folder):
    """Three people answer on the rows, from a file named after one of them. The third errs on every fifth."""
    reasons = {"fake": "satire or a joke", "authentic": "reliable source"}
    lines = ["item,worker,label,reason"]
    for number, row in enumerate(rows):
        for seat, annotator in enumerate(ANNOTATORS):
            label = row["given_label"]
            if seat == 2 and number % 5 == 0:
                label = "fake" if label == "authentic" else "authentic"
            reason = "as I told second.reader" if seat == 0 and number == 1 else reasons[label]
            lines.append(f"{row['id']},{annotator},{label},{reason}")
    path = folder / "answers of first.reader.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    import_answers(workspace, [path])
    close_rounds(workspace)
