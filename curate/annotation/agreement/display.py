"""An agreement report in the terminal."""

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
        show_table(
            ("label", "reason", "answers", "share"),
            (
                (row.label, row.reason, row.answers, f"{row.share:.0%}")
                for row in sorted(reasons, key=lambda row: row.label)
            ),
            _title("Reasons", len(reasons), len(report.reasons), "commonest"),
        )
    if report.disputed:
        show_table(
            ("item", "votes"),
            (
                (
                    (row.headline or row.item)[:40],
                    ", ".join(f"{count} for {label}" for label, count in row.votes.items()),
                )
                for row in report.disputed
            ),
            _title("Disputed items", len(report.disputed), report.disputed_items, "most disputed"),
        )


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
        columns = 5 if report.weighted_kappa else 4
        show_table(
            ("annotator", "with", "items", "kappa", "weighted")[:columns],
            (
                (
                    each.first,
                    each.second,
                    each.items,
                    "undefined" if each.undefined else each.kappa,
                    each.weighted_kappa,
                )[:columns]
                for each in pairs
            ),
            _title("Cohen's kappa", len(pairs), len(report.pairs), "lowest"),
        )


def _show_gold(report: AgreementReport) -> None:
    scored = [score for score in report.annotators if score.gold_items]
    shown = (
        scored
        if len(scored) <= _MOST_ROWS
        else sorted(scored, key=lambda score: score.high or 0)[:_MOST_ROWS]
    )
    if shown:
        columns = 5 if any(score.fake_f1 is not None for score in shown) else 4
        show_table(
            ("annotator", "items", "accuracy", "95% interval", "fake F1")[:columns],
            (
                (row.worker, row.gold_items, row.accuracy, _span(row.low, row.high), row.fake_f1)[:columns]
                for row in shown
            ),
            _title("Against gold", len(shown), len(scored), "weakest"),
        )


def _span(low: float | None, high: float | None) -> str | None:
    return None if low is None else f"{low:.3f} to {high:.3f}"


def _title(title: str, shown: int, total: int, which: str) -> str:
    return title if shown == total else f"{title}: the {shown} {which} of {total:,}"
