"""The questions that rounds ask, and which answers they accept."""

from functools import lru_cache

from curate.schemas.annotation import Choice, Form, FormRequest
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.schemas.names import checked_name
from curate.text.labels import meaning_of
from curate.text.normalise import normalise
from curate.text.tokens import SENTENCE_MARKS

ACCEPT, EDIT, REJECT = "accept", "edit", "reject"
UNDECIDABLE = "cannot be labelled"
TOPICS = ("politics", "religion", "health", "miscellaneous")

LABEL_FORM = Form(
    task="label",
    field="label",
    question="Is this fake or authentic?",
    choices=(
        Choice(
            value=FAKE,
            title="Fake",
            reasons=(
                "unrealistic content",
                "no trustworthy source",
                "satire or a joke",
                "misleading or sensational wording",
            ),
        ),
        Choice(
            value=AUTHENTIC,
            title="Authentic",
            reasons=(
                "believable content",
                "reliable source",
                "details that can be checked",
                "known from other reports",
            ),
        ),
    ),
)
PARAPHRASE_FORM = Form(
    task="paraphrase",
    field="review",
    question="Does the copy say the same as the original?",
    choices=(
        Choice(value=ACCEPT, title="Accept"),
        Choice(value=EDIT, title="Edit"),
        Choice(value=REJECT, title="Reject"),
    ),
)


def form_for(request: FormRequest, question: str | None = None) -> Form:
    task = checked_name(request.task, "name of a task").lower()
    task = {"topics": "topic", "review": "paraphrase"}.get(task, task)
    for form in (LABEL_FORM, PARAPHRASE_FORM):
        if task == form.task:
            if request.choices:
                raise UsageError(
                    f"The task {task!r} has its own choices. To ask something else, name it: "
                    "--task stance --choices agree disagree."
                )
            return form.model_copy(update={"question": question or form.question})
    values = [value.strip() for value in request.choices or (TOPICS if task == "topic" else ())]
    if len(values) < 2 or "" in values or len({spelling_key(value) for value in values}) < len(values):
        raise UsageError(
            f"The task {task!r} needs two or more different choices, as in --choices agree disagree. "
            "The tasks label, topic and paraphrase need none."
        )
    return Form(
        task=task,
        field=task,
        question=question or f"Which {task} fits this text best?",
        choices=tuple(Choice(value=value, title=value) for value in values),
    )


def adjudication_form(form: Form) -> Form:
    """The lead gives no reason, and may rule that nothing fits."""
    choices = [Choice(value=choice.value, title=choice.title) for choice in form.choices]
    nothing = Choice(value=UNDECIDABLE, title=UNDECIDABLE.capitalize())
    return form.model_copy(update={"choices": (*choices, nothing)})


class AnswerKey:
    """Finds a form's answers and reasons in whatever case and spacing they were typed."""

    def __init__(self, form: Form) -> None:
        self._labels = {spelling_key(choice.value): choice.value for choice in form.choices}
        self._is_label = form.field == "label"
        self._reasons = {
            (choice.value, spelling_key(written)): reason
            for choice in form.choices
            for reason in choice.reasons
            for written in (reason, reason_on_sheet(choice, reason))
        }

    def label(self, written: str) -> str | None:
        key = spelling_key(written)
        found = self._labels.get(key) or self._labels.get(key.rstrip(SENTENCE_MARKS))
        return found or (meaning_of(written) if self._is_label else None)

    def reason(self, label: str, written: str) -> str | None:
        return self._reasons.get((label, spelling_key(written)))


def reason_on_sheet(choice: Choice, reason: str) -> str:
    return f"{choice.value}: {reason}"


@lru_cache(maxsize=4096)
def spelling_key(written: str) -> str:
    return " ".join(normalise(written).casefold().split())
