"""The neural models' names and settings. This module imports without torch."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from curate.baselines.model import ModelSpec, Settings
from curate.baselines.neural.hypotheses import ZeroShotSettings

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, lt=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
TokenLimit = Annotated[int, Field(ge=8)]
Checkpoint = Annotated[str, Field(min_length=1)]
Precision = Literal["auto", "fp32", "bf16", "fp16"]


class TrainingSettings(Settings):
    epochs: Count | None = 10
    """None means 4, or more for a small set."""
    batch_size: Count = 32
    learning_rate: Annotated[Amount, Field(gt=0)] = 1e-3
    schedule: Literal["constant", "linear"] = "constant"
    warmup: Share = 0.0
    """The share of the steps over which the learning rate rises from zero."""
    weight_decay: Amount = 0.0
    clip: Amount = 1.0
    """The largest norm of a gradient. 0 turns clipping off."""
    balanced: bool = True
    """Each class weighs the same in the loss."""
    keep: Literal["best", "last"] = "best"
    """Which epoch's weights are kept. The best is the one with the highest macro F1 on validation rows."""
    save_every: Amount = 120
    """Seconds between the saved states that a killed run resumes from."""


class SmallNetSettings(TrainingSettings):
    epochs: Count | None = 50
    batch_size: Count = 8
    clip: Amount = 0.0
    vocabulary: Count = 5000
    units: Count = 16
    dropout: Share = 0.2


class WordSettings(TrainingSettings):
    learning_rate: Annotated[Amount, Field(gt=0)] = 2e-3
    vocabulary: Count = 30_000
    embedding_size: Count = 128
    units: Count = 64
    dropout: Share = 0.3


class LstmSettings(WordSettings):
    max_words: Count = 300
    bidirectional: bool = False


class ConvHanSettings(WordSettings):
    max_sentences: Count = 30
    sentence_words: Count = 30
    filters: Count = 64


class FineTuningSettings(TrainingSettings):
    checkpoint: Checkpoint = "FacebookAI/xlm-roberta-base"
    max_tokens: TokenLimit = 512
    epochs: Count | None = 4
    batch_size: Count = 16
    learning_rate: Annotated[Amount, Field(gt=0)] = 2e-5
    schedule: Literal["constant", "linear"] = "linear"
    weight_decay: Amount = 0.01
    layers: Annotated[int, Field(ge=0)] = 0
    """Keep only this many of the encoder's layers, from the bottom. 0 keeps all."""
    top_layers: Annotated[int, Field(ge=0)] = 0
    """Train only this many of the kept layers, from the top. 0 trains all, and the word embeddings."""
    precision: Precision = "auto"


class ConvolutionSettings(FineTuningSettings):
    max_tokens: TokenLimit = 64
    epochs: Count | None = 5
    batch_size: Count = 64
    learning_rate: Annotated[Amount, Field(gt=0)] = 5e-5
    schedule: Literal["constant", "linear"] = "constant"
    weight_decay: Amount = 0.0
    filters: Count = 30
    widths: Annotated[tuple[Count, ...], Field(min_length=1)] = (3, 4, 5)
    units: Count = 32


class ReadyMadeSettings(Settings):
    checkpoint: Checkpoint = "Tahsin-Mayeesha/bangla-fake-news-mbert"
    labels: tuple[str, ...] = ()
    """The class of each of the model's outputs, in order. Without it, the model's config must name them."""
    check_labels: bool = True
    """Stop if labelled rows clearly show that the outputs are in another order."""
    max_tokens: TokenLimit = 512
    precision: Precision = "auto"


_PRESETS = (
    ("mbert", "multilingual BERT", "google-bert/bert-base-multilingual-cased", "A"),
    ("tm-mbert", "TM-mBERT", "Tahsin-Mayeesha/bangla-fake-news-mbert", "A"),
    ("db-mbert", "DB-mBERT", "DeadBeast/mbert-base-cased-finetuned-bengali-fakenews", "A"),
    ("banglabert", "BanglaBERT, an ELECTRA model", "csebuetnlp/banglabert", "A"),
    ("bangla-bert-base", "BanglaBERT Base", "sagorsarker/bangla-bert-base", "A"),
    ("bangla-bert", "Kowsher's Bangla-BERT", "Kowsher/bangla-bert", "B"),
)
_QUICK = FineTuningSettings(epochs=None, warmup=0.1, layers=7, top_layers=3, learning_rate=2e-4)
_WORD_SEARCH = {"learning_rate": (5e-4, 1e-3, 2e-3, 5e-3), "units": (32, 64, 128), "dropout": (0.1, 0.3, 0.5)}
_ENCODER_SEARCH = {"learning_rate": (1e-5, 2e-5, 3e-5, 5e-5), "batch_size": (16, 32), "warmup": (0.0, 0.1)}
_KINDS: dict[type[Settings], tuple[str, Mapping[str, Sequence[Any]]]] = {
    SmallNetSettings: ("word_models:SmallNet", {"epochs": (50, 75), "units": (16, 32, 64)}),
    LstmSettings: ("word_models:Lstm", _WORD_SEARCH),
    ConvHanSettings: ("word_models:ConvHan", _WORD_SEARCH),
    FineTuningSettings: ("fine_tuning:FineTuned", _ENCODER_SEARCH),
    ConvolutionSettings: ("fine_tuning:Convolved", _ENCODER_SEARCH),
    ReadyMadeSettings: ("ready_made:ReadyMade", {}),
    ZeroShotSettings: ("zero_shot:ZeroShot", {}),
}


def _spec(name: str, description: str, settings: Settings, studies: str = "") -> ModelSpec:
    implementation, search = _KINDS[type(settings)]
    return ModelSpec(
        name,
        description,
        f"curate.baselines.neural.{implementation}",
        settings,
        search=search,
        studies=studies,
        needs_torch=True,
        learns=isinstance(settings, TrainingSettings),
    )


SPECS = [
    _spec("small-net", "One hidden layer on which words occur", SmallNetSettings(), "B"),
    _spec("lstm", "LSTM on learned word embeddings", LstmSettings(), "A"),
    _spec("bilstm", "Bi-LSTM on learned word embeddings", LstmSettings(bidirectional=True), "A"),
    _spec("conv-han", "Convolution, then attention over words and sentences", ConvHanSettings(), "A"),
    _spec(
        "finetune", "XLM-R, or finetune:ID_OR_FOLDER, fine-tuned", FineTuningSettings(epochs=None, warmup=0.1)
    ),
    _spec("quick", "As finetune, but only some layers learn; for a CPU", _QUICK),
    *(
        _spec(name, f"Fine-tuned {title}", FineTuningSettings(checkpoint=checkpoint), studies)
        for name, title, checkpoint, studies in _PRESETS
    ),
    _spec("xlmr-cnn", "XLM-R with three parallel convolutions", ConvolutionSettings(), "C"),
    _spec("ready-made", "ready-made:ID_OR_FOLDER, with no training", ReadyMadeSettings(), "A"),
    _spec("zero-shot", "The class whose hypothesis a text entails; no training", ZeroShotSettings()),
]
