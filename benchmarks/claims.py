"""How many real debunks give a claim or a proposal, with no LLM: `python -m benchmarks.claims [--sample]`.

The rules were written from two thirds of the posts, chosen by a hash of the headline. `--sample` prints 100
proposals of the other third, for a reader to judge.
"""

import json
import random
import re
import sys
import zlib

import pandas as pd

from benchmarks import real_data, timed
from curate.crawlers.proposals import propose


def debunks():
    lines = (real_data() / "pages/fact-watch/scraped-text.jsonl").read_bytes().splitlines()
    headlines = pd.read_excel(real_data() / "data/topics/rumours.xlsx", engine="calamine")["text"]
    return {
        "Fact-watch": [
            (post["headline"], re.sub("<img[^>]*>", "", post["content"])) for post in map(json.loads, lines)
        ],
        "Rumour headlines": [(headline, "") for headline in headlines],
    }


def main():
    held_out = []
    for name, posts in debunks().items():
        seconds, found = timed(lambda posts=posts: [(post[0], propose(*post, "bn")) for post in posts])
        unseen = [each for each in found if zlib.crc32(each[0].encode()) % 3 == 2]
        held_out += [each for each in unseen if each[1]]
        for part, pairs in (("all", found), ("held out", unseen)):
            worded = sum(proposal is not None for _, proposal in pairs)
            print(f"{name}, {part}: {worded} of {len(pairs)} ({worded / len(pairs):.1%})")
        print(f"{name}: {1000 * seconds / len(posts):.1f} ms a post")
    for headline, proposal in random.Random(1).sample(held_out, 100) if "--sample" in sys.argv else ():
        print(f"{headline}\n  {proposal.wording}")


if __name__ == "__main__":
    main()
