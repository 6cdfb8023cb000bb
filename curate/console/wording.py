"""Numbers and texts as they stand in sentences."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2,000 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def tallied(counts: Iterable[tuple[object, int]]) -> str:
    """`3 fake, 1,200 authentic`. A count of 0 is left out."""
    return ", ".join(f"{count:,} {name}" for name, count in counts if count)


def shortened(text: str, longest: int) -> str:
    """On one line, and cut between words if it can be, since a cut inside one can leave half a letter."""
    text = " ".join(text[: 2 * longest].split())
    return text if len(text) <= longest else text[:longest].rsplit(" ", 1)[0] + " ..."


def percent(share: float) -> str:
    """0% and 100% only where they are exact."""
    if share in (0, 1) or 0.095 <= share < 0.995:
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
