"""An agreement report in the terminal."""

from collections.abc import Sequence

from curate.annotation.agreement.report import AgreementReport
from curate.console.terminal import show, show_table

_MOST_ROWS = 10
_SHARED_ITEMS_TO_RANK = 10


def show_agreement(report: AgreementReport) -> None:
    people = f" by {report.annotator_count:,} annotators" if report.annotator_count else ""
    show(f"{report.answers:,} answers{people} on {report.items:,} items.")
    labels = [f"{label} ({count:,})" for label, count in report.labels.items()]
    show(f"Labels: {', '.join(labels[:_MOST_ROWS])}{', ...' if labels[_MOST_ROWS:] else '.'}")
    for note in report.notes:
        show(note)
    show()
    _show_coefficients(report)
    _show_pairs(report)
    _show_gold(report)
    if report.reasons:
        reasons = sorted(report.reasons, key=lambda row: -row.answers)[: 2 * _MOST_ROWS]
        reasons.sort(key=lambda row: row.label)
        shares = [(row.label, row.reason, row.answers, f"{row.share:.0%}") for row in reasons]
        title = _title("Reasons", len(reasons), len(report.reasons), "commonest")
        show_table(("label", "reason", "answers", "share"), shares, title)
    if report.disputed:
        disputed = [((row.headline or row.item)[:40], _votes(row.votes)) for row in report.disputed]
        title = _title("Disputed items", len(disputed), report.disputed_items, "most disputed")
        show_table(("item", "votes"), disputed, title)


def _show_coefficients(report: AgreementReport) -> None:
    estimates = report.estimates()
    show_table(
        ("measure", "value", "95% interval"),
        (
            (name, "undefined" if estimate.undefined else estimate.value, _span(estimate.low, estimate.high))
            for name, estimate in estimates.items()
        ),
    )
    for reason in dict.fromkeys(estimate.undefined for estimate in estimates.values() if estimate.undefined):
        show(f"Undefined because {reason}.\n")


def _show_pairs(report: AgreementReport) -> None:
    pairs = report.pairs
    if len(pairs) > _MOST_ROWS:
        telling = [pair for pair in pairs if pair.items >= _SHARED_ITEMS_TO_RANK] or pairs
        pairs = sorted(telling, key=lambda pair: 1 if pair.kappa is None else pair.kappa)[:_MOST_ROWS]
    if pairs and report.cohen_kappa is None:
        rows = [
            (
                each.first,
                each.second,
                each.items,
                "undefined" if each.undefined else each.kappa,
                each.weighted_kappa,
            )
            for each in pairs
        ]
        title = _title("Cohen's kappa", len(pairs), len(report.pairs), "lowest")
        _show_filled(("annotator", "with", "items", "kappa", "weighted"), rows, title)


def _show_gold(report: AgreementReport) -> None:
    scored = [score for score in report.annotators if score.gold_items]
    shown = scored
    if len(scored) > _MOST_ROWS:
        shown = sorted(scored, key=lambda score: score.high or 0)[:_MOST_ROWS]
    if shown:
        rows = [
            (row.worker, row.gold_items, row.accuracy, _span(row.low, row.high), row.fake_f1) for row in shown
        ]
        title = _title("Against gold", len(shown), len(scored), "weakest")
        _show_filled(("annotator", "items", "accuracy", "95% interval", "fake F1"), rows, title)


def _show_filled(headers: Sequence[str], rows: Sequence[Sequence[object]], title: str) -> None:
    """The last column is left out where it is empty."""
    columns = len(headers) - all(row[-1] is None for row in rows)
    show_table(headers[:columns], [row[:columns] for row in rows], title)


def _votes(votes: dict[str, int]) -> str:
    return ", ".join(f"{count} for {label}" for label, count in votes.items())


def _span(low: float | None, high: float | None) -> str | None:
    return None if low is None else f"{low:.3f} to {high:.3f}"


def _title(title: str, shown: int, total: int, which: str) -> str:
    return title if shown == total else f"{title}: the {shown} {which} of {total:,}"
