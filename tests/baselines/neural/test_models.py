import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, pipeline

from curate.baselines.neural.specs import SPECS
from curate.schemas.errors import UsageError
from tests.baselines.neural.material import LABELS, TOPICS, VOCABULARY, examples, model, training_data
from tests.tiny_models import tiny_checkpoint

ARCHITECTURES = {"banglabert": "electra", "finetune": "xlm-roberta", "xlmr-cnn": "xlm-roberta"}
KINDS = ["small-net", "lstm", "bilstm", "conv-han", "mbert", "xlmr-cnn"]
ODD_TEXTS = ["", "!?", "unknown", "খবর " * 3000]


def accuracy(trained, classes):
    test = examples(classes, 60, 3)
    return np.mean(trained.probabilities(test.texts).argmax(1) == test.labels)


@pytest.mark.parametrize("name", [spec.name for spec in SPECS if spec.learns])
def test_every_model_beats_the_majority(name, checkpoint):
    trained = model(name, checkpoint(ARCHITECTURES.get(name, "bert")))
    trained.fit(training_data())
    assert accuracy(trained, LABELS) > 0.8


@pytest.mark.parametrize("name", ["finetune", "xlmr-cnn"])
@pytest.mark.parametrize("architecture", ["distilbert", "albert"])
def test_encoders_that_cannot_be_packed_learn_too(name, architecture, checkpoint):
    trained = model(name, checkpoint(architecture))
    trained.fit(training_data())
    assert accuracy(trained, LABELS) > 0.8


@pytest.mark.parametrize("name", KINDS)
def test_topics_are_learnt_without_validation_rows_and_survive_saving(name, checkpoint, tmp_path):
    trained, loaded = (model(name, checkpoint()) for _ in range(2))
    trained.fit(training_data(TOPICS, val=0))
    assert accuracy(trained, TOPICS) > 0.6

    texts = [*examples(TOPICS, 6, 4).texts, *ODD_TEXTS]
    together = trained.probabilities(texts)
    assert together.sum(1) == pytest.approx(1)
    assert np.vstack([trained.probabilities([text]) for text in texts]) == pytest.approx(together, abs=0.01)
    assert trained.probabilities([]).shape == (0, 3)

    trained.save(tmp_path)
    loaded.load(tmp_path)
    assert np.array_equal(loaded.probabilities(texts), together)
    assert {file.suffix for file in tmp_path.rglob("*.*")} == {".json", ".safetensors"}
    shares = loaded.diagnostics(["খবর wolf", "খবর " * 3000])
    assert shares["unknown_share"] > 0
    assert shares["truncated_share"] == (0 if name == "small-net" else 0.5)


def test_bengali_words_stay_whole():
    trained = model("small-net", epochs=1)
    trained.fit(training_data())
    assert set(trained.vocabulary) <= set(VOCABULARY)


def test_a_saved_encoder_opens_in_transformers_with_its_class_names(checkpoint, tmp_path):
    trained = model("mbert", checkpoint())
    trained.fit(training_data())
    trained.save(tmp_path)
    test = examples(LABELS, 4, 3)
    answers = pipeline("text-classification", str(tmp_path / "encoder"), device="cpu")(test.texts)
    assert [answer["label"] for answer in answers] == [LABELS[label] for label in test.labels]


@pytest.mark.parametrize("classes", [LABELS, TOPICS])
def test_fine_tuning_a_classifier_starts_a_new_output_layer(tmp_path, classes):
    source = AutoModelForSequenceClassification.from_pretrained(
        tiny_checkpoint(tmp_path, VOCABULARY, head=AutoModelForSequenceClassification)
    )
    source.classifier.bias.data = torch.tensor([9.0, -9.0])
    source.save_pretrained(tmp_path)
    trained = model("tm-mbert", str(tmp_path), epochs=1, learning_rate=1e-9)
    trained.fit(training_data(classes))
    assert trained.probabilities(["খবর"]) == pytest.approx(1 / len(classes), abs=0.05)


@pytest.fixture(scope="module")
def reversed_classifier(tmp_path_factory, checkpoint):
    """A trained classifier whose first output means fake, saved under any names for its outputs."""
    trained = model("mbert", checkpoint())
    trained.fit(training_data(LABELS[::-1]))

    def named(*names):
        folder = tmp_path_factory.mktemp("ready")
        trained.network.encoder.model.config.id2label = dict(enumerate(names))
        trained.save(folder)
        return str(folder / "encoder")

    return named


@pytest.mark.parametrize(
    ("names", "given"),
    [
        (("FAKE", "Real"), ()),
        (("LABEL_0", "LABEL_1"), ("fake", "authentic")),
        (("real", "fake"), ("Fake", "real")),
    ],
)
def test_study_a_mistake_4_label_order_comes_from_the_config_or_the_user(
    reversed_classifier, names, given, tmp_path
):
    ready, loaded = (model("ready-made", reversed_classifier(*names), labels=given) for _ in range(2))
    ready.fit(training_data())
    ready.save(tmp_path)
    loaded.load(tmp_path)
    assert accuracy(ready, LABELS) == accuracy(loaded, LABELS) > 0.8
    assert loaded.diagnostics(["খবর"])["label_order"] == ["fake", "authentic"]


@pytest.mark.parametrize("names", [("LABEL_0", "LABEL_1"), ("0", "1"), ("false", "true"), ("fake", "other")])
def test_study_a_mistake_4_label_order_is_never_guessed(reversed_classifier, names):
    with pytest.raises(UsageError, match="--set labels="):
        model("ready-made", reversed_classifier(*names)).fit(training_data())


@pytest.mark.parametrize("val", [24, 0])
@pytest.mark.parametrize(("names", "given"), [(("LABEL_0", "LABEL_1"), LABELS), (LABELS, ())])
def test_study_a_mistake_4_labelled_rows_expose_a_wrong_order(reversed_classifier, names, given, val):
    folder = reversed_classifier(*names)
    with pytest.raises(UsageError, match=r"with labels=fake,authentic\. Set that"):
        model("ready-made", folder, labels=given).fit(training_data(val=val))
    insisted = model("ready-made", folder, labels=given, check_labels=False)
    insisted.fit(training_data(val=val))
    assert accuracy(insisted, LABELS) < 0.2


def test_a_few_rows_do_not_overrule_the_order_of_labels(reversed_classifier):
    ready = model("ready-made", reversed_classifier(*LABELS))
    ready.fit(training_data(val=4))
    assert ready.outputs == list(LABELS)


@pytest.mark.parametrize("given", [("fake",), ("fake", "health"), ("fake", "authentic", "fake")])
def test_labels_must_name_a_class_for_each_output(reversed_classifier, given):
    with pytest.raises(UsageError, match="each of the 2 outputs"):
        model("ready-made", reversed_classifier("fake", "real"), labels=given).fit(training_data())


def test_an_encoder_with_no_trained_head_is_not_ready_made(checkpoint):
    with pytest.raises(UsageError, match="would be random"):
        model("ready-made", checkpoint(), labels=LABELS).fit(training_data())
