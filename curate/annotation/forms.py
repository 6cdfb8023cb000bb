"""The questions that rounds ask, and which answers they accept."""

from typing import get_args

from curate.annotation.wording import filled, wording
from curate.schemas.annotation import Choice, Form, FormRequest, WordingRequest
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.schemas.languages.form import FormWording
from curate.schemas.merging import Side
from curate.schemas.names import checked_name
from curate.text.labels import meaning_of
from curate.text.language_files import cached, tables
from curate.text.normalise import normalise, without_case
from curate.text.tokens import SENTENCE_MARKS

ACCEPT, EDIT, REJECT = "accept", "edit", "reject"
SKIP = "skip"
UNDECIDABLE = "cannot be labelled"
TOPICS = ("politics", "religion", "health", "miscellaneous")

LABEL_FORM = Form(
    task="label",
    field="label",
    choices=(
        Choice(
            value=FAKE,
            reasons=(
                "unrealistic content",
                "no trustworthy source",
                "satire or a joke",
                "misleading or sensational wording",
            ),
        ),
        Choice(
            value=AUTHENTIC,
            reasons=(
                "believable content",
                "reliable source",
                "details that can be checked",
                "known from other reports",
            ),
        ),
    ),
)
_REVIEW_CHOICES = (Choice(value=ACCEPT), Choice(value=EDIT), Choice(value=REJECT))
PARAPHRASE_FORM = Form(task="paraphrase", field="review", choices=_REVIEW_CHOICES)
CLAIM_FORM = Form(task="claim", field="claim", choices=_REVIEW_CHOICES)
MERGE_FORM = Form(
    task="merged values",
    field="merged values",
    question="Choose the workspace that has the right values",
    choices=tuple(Choice(value=side, title=side) for side in get_args(Side)),
)


def form_for(request: FormRequest) -> Form:
    """The form's stored values. `worded` adds what people read."""
    task = checked_name(request.task, "name of a task").lower()
    task = {"topics": "topic", "claims": "claim", "review": "paraphrase"}.get(task, task)
    for form in (LABEL_FORM, PARAPHRASE_FORM, CLAIM_FORM):
        if task == form.task:
            if request.choices:
                raise UsageError(
                    f"The task {task!r} has its own choices. To ask something else, name it: "
                    "--task stance --choices agree disagree."
                )
            return form
    values = [value.strip() for value in request.choices or (TOPICS if task == "topic" else ())]
    if len(values) < 2 or "" in values or len({spelling_key(value) for value in values}) < len(values):
        raise UsageError(
            f"The task {task!r} needs two or more different choices, as in --choices agree disagree. "
            "The tasks label, claim, topic and paraphrase need none."
        )
    return Form(task=task, field=task, choices=tuple(Choice(value=value) for value in values))


def worded(form: Form, language: str, request: WordingRequest, question: str | None = None) -> Form:
    words = wording(language)
    own_reasons = {FAKE: request.fake_reasons, AUTHENTIC: request.authentic_reasons}
    if not form.is_label and any(own_reasons.values()):
        raise UsageError("Reasons are asked only for fake and authentic, so they need --task label.")
    # A team's own choices are shown as they were typed.
    titles = words.titles if form.task in words.questions else {}
    choices = []
    for choice in form.choices:
        reasons = {reason: titles.get(reason, reason) for reason in choice.reasons}
        if own := own_reasons.get(choice.value):
            reasons = _own_reasons(own, titles)
        title = titles.get(choice.value, choice.value)
        choices.append(Choice(value=choice.value, title=title, reasons=tuple(reasons), reason_titles=reasons))
    question = question or words.questions.get(form.task) or filled(words.questions["other"], task=form.task)
    return form.model_copy(update={"question": question, "choices": tuple(choices)})


def _own_reasons(written: list[str], titles: dict[str, str]) -> dict[str, str]:
    """An empty text alone means that no reason is asked."""
    pairs = [[part.strip() for part in each.split("=", 1)] for each in written if each.strip()]
    reasons = {stored: shown[0] if shown else titles.get(stored, stored) for stored, *shown in pairs}
    if not all(map(all, pairs)) or len(set(map(spelling_key, reasons.values()))) < len(pairs):
        raise UsageError("Each reason needs words of its own, as in --fake-reasons invented 'old photo'.")
    return reasons


def adjudication_form(form: Form, language: str) -> Form:
    """The lead gives no reason, and may rule that nothing fits."""
    if form.is_merge:
        return form
    plain = form.model_copy(update={"choices": tuple(Choice(value=choice.value) for choice in form.choices)})
    plain = worded(plain, language, WordingRequest(), None if form.is_label else form.question)
    nothing = Choice(value=UNDECIDABLE, title=wording(language).titles[UNDECIDABLE])
    return plain.model_copy(update={"choices": (*plain.choices, nothing)})


class AnswerKey:
    """Finds a form's answers and reasons, as stored or as shown, in whatever case and spacing."""

    def __init__(self, form: Form) -> None:
        self._is_label = form.is_label
        self._labels = {spelling_key(choice.title): choice.value for choice in form.choices if choice.title}
        self._labels |= {spelling_key(choice.value): choice.value for choice in form.choices}
        self._reasons = {
            (choice.value, spelling_key(prefix + written)): reason
            for choice in form.choices
            for reason in choice.reasons
            for written in (reason, choice.title_of(reason))
            for prefix in ("", f"{choice.value}: ", f"{choice.title}: ")
        }

    def label(self, written: str) -> str | None:
        key = spelling_key(written)
        found = self._labels.get(key) or self._labels.get(key.rstrip(SENTENCE_MARKS))
        return found or (meaning_of(written) if self._is_label else None)

    def reason(self, label: str, written: str) -> str | None:
        return self._reasons.get((label, spelling_key(written)))


@cached
def is_skip(written: str) -> bool:
    words = (each.titles.get(SKIP, SKIP) for each in tables(FormWording).values())
    return spelling_key(written) in map(spelling_key, words)


@cached
def spelling_key(written: str) -> str:
    return " ".join(without_case(normalise(written)).split())
