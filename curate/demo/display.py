"""What `curate demo` prints."""

import shlex
from pathlib import Path

from curate.baselines.display import show_results
from curate.console.terminal import show
from curate.curation.splitting.display import show_splits
from curate.demo.flow import Demo


def show_demo(demo: Demo, folder: Path) -> None:
    agreement = demo.agreement
    show()
    show(f"Crawled {demo.articles} rows from two sites on loopback.")
    show(f"Replayed {agreement.answers} answers: Fleiss' kappa is {agreement.fleiss_kappa.value:.3f}.\n")
    show_splits(demo.splits)
    show_results(demo.results)
    show(demo.notice.replace(". ", ".\n"))
    show(f"\nReport: {demo.report}")
    command = f"curate -C {shlex.quote(str(folder))}"
    if demo.open_round is None:
        show(f"Next: `{command} status`, or `curate demo --studio`.")
        return
    [you] = demo.open_round.annotators
    show(f"\n{you.items} items wait for you at {you.url}\nLogin: {you.login}\nPassword: {you.password}")
    show(f"Afterwards: `{command} annotate sync`, and `{command} studio down`.")
