"""Checks on the state of the rows: their sources, language, encoding, dates and personal details."""

import unicodedata

import numpy as np
import pandas as pd
import regex

from curate.console.wording import counted, percent, tallied
from curate.curation.audit.finding import (
    FEWEST_ROWS_A_CLASS,
    Finding,
    flagged,
    not_measured,
    uneven,
)
from curate.curation.audit.rows import Rows
from curate.schemas.languages.columns import Columns
from curate.tables.columns import matching_columns
from curate.text.contacts import contacts_in
from curate.text.identify import identify_languages, is_identifiable, other_language
from curate.text.language_files import tables
from curate.text.profiles import profile
from curate.text.scripts import SAMPLE_LENGTH

FEW_OUTLETS, MOST_OF_A_CLASS = 4, 0.8
_SECOND_LANGUAGE_SHARE = 0.3
_GARBLED = {
    "read in the wrong encoding": "à[¦§]|â€|[ØÙ][\x80-\xbf„…†ˆŠ][ØÙÚÛ]|Ã[\x80-\xbf]",
    "lost characters": "\ufffd|[?]{3,} [?]{2,} [?]{2,}",
    "HTML": r"</(?:p|div|span|a|b|i|strong|script)>|<(?:br ?/?|p)>|<img "
    r"|&(?:nbsp|amp|quot|[lr][sd]quo|#[0-9]+);",
    "a printed list or byte string": r"""^(?:\[['"].*['"]\]|b'.*')$"""
    r"|(?:\\u[0-9a-f]{4}){3}|(?:\\x[0-9a-f]{2}){3}",
}


def class_sizes(rows: Rows) -> Finding:
    sizes = rows.table["label"].value_counts()
    share = float(sizes.iloc[0] / sizes.sum())
    if len(sizes) == 1:
        advice = "Crawl or import the other class, then audit again: most checks compare classes."
        return Finding("warn", share, f"Every row is {sizes.index[0]}.", advice)
    finding = f"The largest class has {counted(sizes.iloc[0], 'row')} and the smallest {sizes.iloc[-1]:,}."
    if sizes.iloc[-1] < FEWEST_ROWS_A_CLASS:
        return Finding("warn", share, finding, "Collect more rows: so few can be neither learned nor tested.")
    return Finding("ok", share, finding)


def few_outlets(rows: Rows) -> Finding:
    known = rows.table[rows.table["publisher"].notna()]
    if known.empty:
        return not_measured("no row has a known publisher", risky=True)
    counts = known.groupby(["label", "publisher"]).size().sort_values(ascending=False, kind="stable")
    top = counts.groupby(level="label").head(FEW_OUTLETS)
    shares = top.groupby(level="label").sum() / rows.table["label"].value_counts()
    label = str(shares.idxmax())
    leading = top.xs(label)
    finding = (
        f"{leading.sum():,} of the {label} rows ({percent(shares[label])}) come from "
        f"{counted(len(leading), 'publisher')}."
    )
    if shares[label] < MOST_OF_A_CLASS:
        if (unknown := rows.table["publisher"].isna().groupby(rows.table["label"]).mean()).max() > 0.5:
            reason = f"the publisher of {percent(unknown.max())} of the {unknown.idxmax()} rows is not known"
            return not_measured(reason, risky=True)
        return Finding("ok", float(shares[label]), finding)
    holders = known[(known["label"] == label) & known["publisher"].isin(leading.index)]
    return Finding(
        "warn",
        float(shares[label]),
        finding,
        "Results will describe these publishers more than the task. Add others, or say so when you publish.",
        [f"{outlet}: {counted(number, 'row')}" for outlet, number in leading.items()],
        flagged(holders, holders["publisher"]),
    )


def language(rows: Rows) -> Finding:
    sample = rows.sample
    openings = [text[:SAMPLE_LENGTH] for text in rows.texts["stored text"]]
    stated = sample["lang"].copy()
    unstated = np.flatnonzero(stated.isna())
    stated.iloc[unstated] = identify_languages([openings[row] for row in unstated])
    if stated.isna().mean() > 0.5:
        return not_measured("the rows' language is not known. Import them with --lang", risky=True)
    by_source = stated.groupby(sample["source"])
    shares = stated.groupby([sample["source"], stated]).transform("size") / by_source.transform("size")
    usual = by_source.transform(lambda langs: next(iter(langs.mode()), None))
    expected = stated.where(shares >= _SECOND_LANGUAGE_SHARE, usual).dropna()
    others = {
        row: other_language(openings[row], lang)
        for row, lang in zip(expected.index, expected.tolist(), strict=True)
    }
    if not any(others.values()) and (
        unknown := [code for code in expected.unique() if not is_identifiable(code)]
    ):
        return not_measured(
            f"{profile(unknown[0]).name} cannot be told from other languages in its script. List its common "
            "words under [identification] in the workspace's languages/CODE.toml",
            risky=True,
        )
    return _faulty_rows(
        rows,
        pd.Series({row: profile(code).name for row, code in others.items() if code}, dtype="str"),
        "in another language than the rest of their source, or than it declares",
        "Read them, and take them out with `curate audit --drop language`.",
    )


def garbled(rows: Rows) -> Finding:
    found = []
    for texts in rows.used_fields:
        # One pass for all faults spares most texts the others.
        suspects = texts[texts.str.contains("|".join(_GARBLED.values()))]
        for fault, pattern in _GARBLED.items():
            found.append(pd.Series(fault, suspects.index[suspects.str.contains(pattern)], "str"))
    faults = pd.concat(found)
    return _faulty_rows(
        rows,
        faults[~faults.index.duplicated()].sort_index(),
        "with garbled text or left-over markup",
        "Import them from a sound copy, or take them out with `curate audit --drop garbled`.",
    )


def contact_details(rows: Rows) -> Finding:
    found = pd.concat(map(contacts_in, [rows.sample["text"]] if rows.manifest else rows.used_fields))
    found = found[~found.index.duplicated()].sort_index()
    return _faulty_rows(
        rows,
        found.map(lambda contact: "e-mail address" if "@" in contact else "phone number"),
        "with a phone number or an e-mail address",
        "A release masks them, unless you give `--keep-contacts`. To leave these rows out, run "
        "`curate audit --drop contact_details`.",
    )


def encoding(rows: Rows) -> Finding:
    sample = rows.sample
    odd = {
        field: pd.Series([not unicodedata.is_normalized("NFC", text) for text in texts])
        for field, texts in rows.fields.items()
    }
    either = odd["body"] | odd["headline"]
    if not either.any():
        return Finding("ok", 0.0, "All stored text is in Unicode's normal form, NFC.")
    bodies, headlines = odd["body"].sum(), odd["headline"].sum()
    finding = f"Not in Unicode's normal form, NFC: {bodies:,} bodies and {headlines:,} headlines"
    by_source = odd["body"].groupby(sample["source"]).sum()
    shares = uneven(rows, either)
    details = flagged(sample[["id"]][either], "not NFC")
    if len(rows.classes) > 1 and not shares:
        return Finding("ok", float(either.mean()), f"{finding}, alike in all classes.", rows=details)
    return Finding(
        "warn",
        float(either.mean()),
        f"{finding} ({shares})." if shares else f"{finding}.",
        "The model's text is normalised. Normalise the stored text too before any other tool sees it.",
        [f"{source}: {number:,} bodies" for source, number in by_source.nlargest(5).items() if number],
        details,
    )


def date_formats(rows: Rows) -> Finding:
    names = (name for each in tables(Columns).values() for rank in each.ranks for name in rank.published)
    columns = matching_columns(rows.extra.columns, *names)
    written = pd.concat([rows.extra[column] for column in columns] or [pd.Series(dtype="str")])
    written = written[written != ""]
    written = written[~written.index.duplicated()]
    if written.empty:
        return not_measured("no import kept its dates as written")
    undated = rows.sample["published"].isna()
    forms = written.map({date: _date_form(date) for date in written.unique()}).where(
        ~undated[written.index], "unreadable"
    )
    forms = forms.combine_first(rows.sample["published"].dropna().map(lambda _: "ISO"))
    in_source = forms.groupby(rows.sample["source"])
    mixed = forms[(in_source.transform("nunique") > 1) | (forms == "unreadable")]
    lost = written[forms[written.index] == "unreadable"]
    share = len(lost) / len(forms)
    if mixed.empty:
        return Finding("ok", share, "Each source writes its dates in one way, and all were read.")
    listed = tallied(mixed.value_counts().items())
    if lost.empty:
        return Finding("ok", share, f"Dates are written in several ways ({listed}), and all were read.")
    return Finding(
        "warn",
        share,
        f"Dates are written in mixed or unreadable ways: {listed}.",
        "Rows with an unreadable date have none. Mend them in the file before you split by time.",
        list(lost.drop_duplicates().head(5)),
        flagged(rows.sample, lost),
    )


def _date_form(written: str) -> str:
    if regex.match(r"\s*[0-9]{4}-[0-9]{2}-[0-9]{2}", written):
        return "ISO"
    return "with a month's name" if regex.search(r"[\p{L}\p{M}]{3}", written) else "in other figures"


def _faulty_rows(rows: Rows, faults: "pd.Series[str]", what: str, advice: str) -> Finding:
    if faults.empty:
        return Finding("ok", 0.0, f"There are no rows {what}.")
    kinds = ", ".join(f"{fault}: {number:,}" for fault, number in faults.value_counts().items())
    finding = f"{counted(len(faults), 'row')} {what} ({kinds})."
    return Finding("warn", len(faults) / len(rows.sample), finding, advice, rows=flagged(rows.sample, faults))
