"""Text operations on a whole Arrow column."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from curate.text.tokens import UNSPACED, UNSPACED_OPENING, spaced


def spaced_column(texts: Any) -> Any:
    """`spaced` of each text. A column that needs no spaces is returned as it is."""
    openings = pc.utf8_slice_codeunits(texts, 0, UNSPACED_OPENING)
    if not pc.any(pc.match_substring_regex(openings, UNSPACED)).as_py():
        return texts
    return pa.array([text and spaced(text) for text in texts.to_pylist()], texts.type)
