"""The licences of a release. The ids are the Hub's: https://huggingface.co/docs/hub/repositories-licenses."""

import re
from typing import NamedTuple

from curate.schemas.errors import UsageError

WEB_ADDRESS = re.compile(r"https?://[^\s<>\"{}]+")
_CREATIVE_COMMONS = {
    "by": ("2.0", "2.5", "3.0", "4.0"),
    "by-sa": ("3.0", "4.0"),
    "by-nd": ("4.0",),
    "by-nc": ("2.0", "3.0", "4.0"),
    "by-nc-sa": ("2.0", "3.0", "4.0"),
    "by-nc-nd": ("3.0", "4.0"),
}
_IN_SPDX = (
    *("MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "GPL-2.0", "GPL-3.0", "AGPL-3.0", "LGPL-3.0"),
    *("MPL-2.0", "Unlicense", "CDLA-Sharing-1.0", "CDLA-Permissive-1.0", "CDLA-Permissive-2.0"),
)
_URLS = {
    **{
        f"cc-{terms}-{version}": f"https://creativecommons.org/licenses/{terms}/{version}/"
        for terms, versions in _CREATIVE_COMMONS.items()
        for version in versions
    },
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "odc-by": "https://opendatacommons.org/licenses/by/1-0/",
    "odbl": "https://opendatacommons.org/licenses/odbl/1-0/",
    "pddl": "https://opendatacommons.org/licenses/pddl/1-0/",
    "c-uda": "https://spdx.org/licenses/C-UDA-1.0.html",
    "lgpl-lr": "https://spdx.org/licenses/LGPLLR.html",
    **{name.lower(): f"https://spdx.org/licenses/{name}.html" for name in _IN_SPDX},
}


class Licence(NamedTuple):
    id: str
    url: str | None = None


def parse_licence(written: str | None) -> Licence:
    if written is None:
        return Licence("unknown")
    if WEB_ADDRESS.fullmatch(written.strip()):
        return Licence("other", written.strip())
    name = "-".join(written.lower().replace("_", " ").split())
    for spelling in (name, name.removesuffix("-1.0"), f"{name}-1.0"):
        if spelling in _URLS:
            return Licence(spelling, _URLS[spelling])
    raise UsageError(
        f"{written!r} is not one of the Hugging Face Hub's licence ids for data. "
        f"Give the URL of the licence's text, or one of: {', '.join(_URLS)}."
    )
