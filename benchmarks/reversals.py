"""How many planted reversals and swapped numbers the checks catch, and how many faithful texts they drop.

A translation is an English original with a rewording in another language.
"""

import time
import tomllib
from pathlib import Path

import pandas as pd

from curate.curation.generation import checks
from curate.curation.generation.contradiction import Contradiction
from curate.curation.generation.engine import Engine
from curate.text.normalise import normalise
from curate.text.pretrained.inference import INFERENCE_MODEL


def planted():
    for kind, by_language in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        for lang, cases in by_language.items():
            for case, in_english in zip(cases, by_language["en"], strict=True):
                original, faithful, wrong = normalise(case, lang).split(" | ")
                english = in_english.split(" | ")[0]
                for truth, text in (("faithful", faithful), (kind, wrong)):
                    yield "rewording", lang, truth, original, text, checks.fault(original, text, lang)
                    if lang != "en":
                        fault = checks.translation_fault(english, text, "en", lang)
                        yield "translation", lang, truth, english, text, fault


def main():
    rows = pd.DataFrame(planted(), columns=["job", "lang", "truth", "original", "text", "fault"])
    pairs, model = list(zip(rows["original"], rows["text"], strict=True)), Contradiction(INFERENCE_MODEL)
    model(pairs[:1])
    started = time.process_time()
    contradicted = model.found_in(Engine(), pairs)
    seconds = time.process_time() - started
    rows["rules"], rows["model"] = rows["fault"].notna(), [pair in contradicted for pair in pairs]
    rows = rows.assign(cases=1, dropped=rows["rules"] | rows["model"])
    columns = ["cases", "rules", "model", "dropped"]
    print(rows.groupby(["job", "truth"])[columns].sum(), end="\n\n")
    print(rows.groupby(["job", "truth", "lang"])[columns].sum(), end="\n\n")
    print(
        rows[(rows["truth"] == "faithful") == rows["dropped"]][["job", "truth", "text", "fault"]].to_string()
    )
    print(f"\nThe model took {seconds / len(pairs):.2f} CPU seconds a pair.")


if __name__ == "__main__":
    main()
