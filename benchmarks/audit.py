"""The audit's false alarms, its catch of wrong labels, and its time beside the first release.

python -m benchmarks.audit [--rows N] [--shuffles N] [--solvers] [--folder DIR]
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import curate
from benchmarks import real_data, timed
from benchmarks.building import both_releases
from benchmarks.workload import measured
from curate.curation.audit import label_errors
from curate.curation.audit.finding import why_classes_cannot_be_compared
from curate.curation.audit.rows import labelled_rows
from curate.curation.audit.run import CHECKS
from curate.modelling import content_blind, logistic
from curate.text.ngrams import Ngrams, Tfidf

ABOUT_LABELS = [name for name, check in CHECKS.items() if check.compares_classes]
ABOUT_LABELS += ["debunking", "boilerplate", "encoding"]
FINDINGS = ("warn", "fail")
FLIPPINGS = 5


def real_pair(workspace):
    data = real_data() / "data"
    fake = pd.read_csv(data / "banfakenews/LabeledFake-1K.csv").drop_duplicates("headline")
    paper = pd.read_csv(data / "inqilab/articles.csv.gz").dropna().drop_duplicates("body")
    paper = paper.sample(len(fake), random_state=0).assign(domain="dailyinqilab.com")
    curate.import_rows(workspace, fake, name="fakes", fake="0", topic="category", quiet=True)
    curate.import_rows(workspace, paper, name="paper", all="authentic", topic="section", quiet=True)
    return labelled_rows(workspace, 2 * len(fake), 0)


def accuracy(whole, shuffles):
    rng = np.random.default_rng(0)
    for size in (20, 60, 200):
        alarms, audits = Counter(), 0
        for _ in range(shuffles):
            sample = whole.sample.sample(size, random_state=rng).reset_index(drop=True)
            sample["label"] = rng.permutation(sample["label"].to_numpy())
            rows = replace(whole, table=sample, sample=sample)
            if not why_classes_cannot_be_compared(rows):
                audits += 1
                alarms.update(name for name in ABOUT_LABELS if CHECKS[name].run(rows).severity in FINDINGS)
        print(f"{size} rows, shuffled labels: {alarms.total()} findings in {audits} audits {dict(alarms)}")
    flips = flags = caught = 0
    for flipped in np.random.default_rng(0).random((FLIPPINGS, len(whole.sample))) < 0.03:
        labels = whole.sample["label"]
        sample = whole.sample.assign(
            label=labels.mask(flipped, labels.map({"fake": "authentic", "authentic": "fake"}))
        )
        found = label_errors.label_errors(replace(whole, sample=sample)).rows
        flips, flags = flips + flipped.sum(), flags + len(found)
        caught += sample["id"][flipped].isin(list(found)).sum()
    print(f"{FLIPPINGS} draws on {len(sample)} rows: {flips} flipped, {flags} flagged, {caught} both")


def solvers(rows):
    """The audit's own two solvers beside scikit-learn's, on the five folds that an audit fits."""
    importing = [measured("-c", f"import {name}")[0] for name in ("pandas", "pandas, sklearn.linear_model")]
    print(f"Importing sklearn.linear_model: {importing[1] - importing[0]:.2f} s")
    from sklearn.linear_model import LogisticRegression, Ridge

    texts, target = rows.texts["model's text"], rows.codes.astype(np.float32)
    blind = content_blind.features(texts)
    ngrams = Tfidf(Ngrams(words=(1, 1), chars=(4, 4))).fit_transform(texts)
    ways = {
        "logistic, curate": lambda kept: logistic.fit(blind[kept], target[kept]),
        "logistic, scikit-learn": lambda kept: LogisticRegression(class_weight="balanced").fit(
            blind[kept], target[kept]
        ),
        "ridge, curate": lambda kept: label_errors._ridge(ngrams, target, kept.astype(np.float32)),
        "ridge, scikit-learn": lambda kept: Ridge(solver="sparse_cg", tol=0.01).fit(
            ngrams[kept], target[kept]
        ),
    }
    for name, fit in ways.items():
        seconds, _ = timed(lambda fit=fit: [fit(rows.folds != fold) for fold in range(5)], repeats=3)
        print(f"{name:<24} {seconds:.3f} s")


def speed(folder, rows):
    """Each side builds its own splits of the same articles. The first audit fills numba's cache."""
    results = {}
    for name, run in both_releases(folder, rows):
        if not (folder / name / "splits").exists():
            run("build-splits")
        seconds, peak, printed = min(run("audit", "--splits", "default", "--json") for _ in range(2))
        checks = json.loads(printed)["checks"]
        findings = {check["name"]: check["severity"] for check in checks if check["severity"] != "ok"}
        results[name] = seconds, findings
        print(f"{name:<8} {seconds:5.1f} s {peak:.2f} GB  {findings}", flush=True)
    (before, old), (after, new) = results.values()
    print(f"{before / after:.1f}x as fast, with {'the same' if old == new else 'other'} findings")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--shuffles", type=int, default=30)
    parser.add_argument("--solvers", action="store_true")
    parser.add_argument("--folder", type=Path, help="keep the workspaces here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, curate.Workspace(Path(folder, "pair")) as workspace:
        if options.rows:
            speed(options.folder or Path(folder), options.rows)
        if options.shuffles or options.solvers:
            whole = real_pair(workspace)
        if options.shuffles:
            accuracy(whole, options.shuffles)
        if options.solvers:
            solvers(whole)


if __name__ == "__main__":
    main()
