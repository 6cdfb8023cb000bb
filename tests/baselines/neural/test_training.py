from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, get_linear_schedule_with_warmup

from curate.baselines.neural import training
from curate.baselines.neural.optimiser import Optimiser
from curate.baselines.neural.training import epoch_batches, seeded
from curate.schemas.errors import CurateError
from curate.text.pretrained.batches import pad, tokenise
from curate.text.pretrained.devices import best_device
from curate.text.pretrained.loading import load_model
from tests.baselines.neural.material import LABELS, UNUSED_WORD, examples, model, training_data

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
ON_CPU = best_device().type == "cpu"
PRECISIONS = {"fp32": 0.002, "bf16": 0.1} | ({"fp16": 0.1} if best_device().type == "cuda" else {})
TEXTS = examples(LABELS, 20, 3).texts


def flat(network):
    return torch.cat([weight.detach().cpu().flatten() for weight in network.parameters()])


def plain_loop(network, tokenizer, data, settings, by_length):
    rows = tokenise(tokenizer, data.train.texts, settings.max_tokens)
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
    )
    sizes = np.array([len(row) for row in rows])
    batches = [
        batch
        for epoch in range(settings.epochs)
        for batch in epoch_batches(sizes, settings.batch_size, (data.seed, epoch), by_length=by_length)
    ]
    schedule = get_linear_schedule_with_warmup(optimiser, 0, len(batches))
    network.train()
    for batch in batches:
        ids, mask = pad([rows[index] for index in batch], tokenizer.pad_token_id)
        optimiser.zero_grad()
        network(ids, attention_mask=mask, labels=torch.from_numpy(data.train.labels[batch])).loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip)
        optimiser.step()
        schedule.step()


@pytest.mark.parametrize("tokens_at_once", [2048, 64])
@pytest.mark.parametrize("precision", PRECISIONS)
def test_the_tuned_loop_moves_the_weights_as_the_plain_one(
    checkpoint, precision, tokens_at_once, monkeypatch
):
    for device in ("CPU", "GPU"):
        monkeypatch.setattr(f"curate.text.pretrained.encoder.{device}_TOKENS_AT_ONCE", tokens_at_once)
    changes = {"precision": precision, "epochs": 3, "learning_rate": 1e-3, "clip": 0.05}
    tuned, data = model("mbert", checkpoint(**NO_DROPOUT), **changes), training_data(count=90, val=0)
    with seeded(data.seed, best_device()):
        plain = tuned._untrained(data.classes).encoder.model.cpu()
    start = flat(plain)
    tuned.fit(data)
    encoder = tuned.network.encoder
    plain_loop(plain, encoder.tokenizer, data, tuned.settings, by_length=not encoder.packs)
    assert (flat(encoder.model) - flat(plain)).norm() < PRECISIONS[precision] * (flat(plain) - start).norm()


def test_only_the_vocabulary_rows_in_use_change(checkpoint):
    tuned = model("mbert", checkpoint(), epochs=1)
    tuned.fit(training_data())
    before = load_model(
        checkpoint(), AutoModelForSequenceClassification, new_head=True
    ).get_input_embeddings()
    encoder = tuned.network.encoder
    changed = (encoder.model.get_input_embeddings().weight.cpu() != before.weight).any(1)
    assert changed[encoder.tokenizer.convert_tokens_to_ids(["খবর", UNUSED_WORD])].tolist() == [True, False]


@pytest.mark.parametrize("name", ["small-net", "bilstm", "conv-han", "mbert", "xlmr-cnn"])
@pytest.mark.parametrize("steps_done", [4, 6])
def test_an_interrupted_run_resumes_to_the_same_model(name, steps_done, checkpoint, tmp_path, monkeypatch):
    whole, resumed = (model(name, checkpoint(), epochs=3, save_every=0, learning_rate=2e-3) for _ in range(2))
    data, steps, learn = (
        training_data(count=48, checkpoints=tmp_path / "state"),
        [],
        training._Training._learn,
    )
    whole.fit(replace(data, checkpoints=None))

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == steps_done + 1:
            raise KeyboardInterrupt
        learn(*arguments)

    monkeypatch.setattr(training._Training, "_learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        resumed.fit(data)
    resumed.fit(data)
    assert len(steps) == 9 + 1
    # A GPU adds gradients up in no fixed order.
    tolerance = 0 if ON_CPU else 0.003
    assert resumed.history.losses == pytest.approx(whole.history.losses, abs=tolerance)
    assert resumed.probabilities(TEXTS) == pytest.approx(whole.probabilities(TEXTS), abs=tolerance)


def test_a_state_from_other_hardware_is_not_resumed(checkpoint, tmp_path, capsys):
    for precision in ("bf16", "fp32"):
        trained = model("mbert", checkpoint(), epochs=1, save_every=0, precision=precision)
        trained.fit(training_data(count=16, checkpoints=tmp_path))
    assert "starts again" in capsys.readouterr().err


def test_the_seed_decides_the_model():
    results = []
    for seed in (0, 0, 1):
        trained = model("small-net", epochs=1)
        trained.fit(training_data(seed=seed))
        results.append(trained.probabilities(TEXTS).tolist())
    assert results[0] == results[1] != results[2]


def test_the_best_epoch_on_validation_is_kept():
    data = training_data()
    data = replace(data, val=replace(data.val, labels=1 - data.val.labels))
    best = model("small-net", epochs=12, learning_rate=0.005)
    best.fit(data)
    stopped = model("small-net", epochs=best.history.kept_epoch, learning_rate=0.005, keep="last")
    stopped.fit(data)
    assert best.history.kept_epoch < 12
    assert np.array_equal(best.probabilities(TEXTS), stopped.probabilities(TEXTS))


@pytest.mark.parametrize(("balanced", "share"), [(True, 0.5), (False, 0.1)])
def test_classes_weigh_the_same_unless_told_otherwise(balanced, share):
    data = training_data(count=100, val=0)
    train = replace(data.train, texts=["খবর"] * 100, labels=(np.arange(100) < 10).astype(np.intp))
    trained = model("small-net", balanced=balanced, batch_size=100, epochs=100, dropout=0)
    trained.fit(replace(data, train=train))
    assert trained.probabilities(["খবর"])[0, 1] == pytest.approx(share, abs=0.03)


def test_a_diverged_run_is_an_error():
    with pytest.raises(CurateError, match="diverged"):
        model("small-net", learning_rate=1e30).fit(training_data())


def test_a_step_that_overflows_float16_is_skipped():
    trained = model("small-net", epochs=1)
    trained.fit(training_data())
    network = trained.network.to(best_device())
    network.device, network.dtype = best_device(), torch.float16
    optimiser, before = Optimiser(network, trained.settings), flat(network)
    optimiser.learning_rate.fill_(0.1)
    for factor, moves in ((torch.inf, False), (1.0, True)):
        optimiser.backward(network.bias.sum() * factor, first=True)
        optimiser.step()
        assert torch.equal(flat(network), before) != moves
    assert optimiser.state()["loss_scale"].item() == pytest.approx(2048, rel=0.01)


@pytest.mark.parametrize("by_length", [False, True])
def test_an_epoch_has_each_row_once(by_length):
    sizes = np.random.default_rng(0).integers(10, 500, 1003)
    batches = epoch_batches(sizes, 16, (0, 0), by_length=by_length)
    assert sorted(np.concatenate(batches)) == list(range(1003))
    padded = sum(sizes[batch].max() * len(batch) for batch in batches)
    assert (padded < 1.1 * sizes.sum()) == by_length


@pytest.mark.parametrize("name", ["mbert", "xlmr-cnn"])
def test_kept_outputs_of_frozen_layers_train_as_the_layers_themselves(name, checkpoint, monkeypatch):
    # One batch an epoch, since an encoder that is not packed groups its batches by length.
    changes = {"layers": 2, "top_layers": 1, "epochs": 3, "batch_size": 96, "precision": "fp32"}
    source = checkpoint(num_hidden_layers=3, **NO_DROPOUT)
    kept, computed = (model(name, source, **changes) for _ in range(2))
    kept.fit(training_data())
    monkeypatch.setattr("curate.text.pretrained.encoder.can_pack", lambda *_: False)
    computed.fit(training_data())
    assert kept.history.val_macro_f1 == computed.history.val_macro_f1
    assert kept.probabilities(TEXTS) == pytest.approx(computed.probabilities(TEXTS), abs=0.002)
    before, after = load_model(source).state_dict(), kept.network.encoder.model.base_model.state_dict()
    changed = {key[:15] for key in after if "pooler" not in key and not after[key].cpu().equal(before[key])}
    assert changed == {"encoder.layer.1"}
    assert not any(key.startswith("encoder.layer.2") for key in after)


@pytest.mark.parametrize(("count", "epochs"), [(16, 30), (400, 12), (4000, 4)])
def test_a_small_set_gets_more_epochs(count, epochs, checkpoint, monkeypatch):
    monkeypatch.setattr(training._Training, "_learn", lambda *_: None)
    trained = model("finetune", checkpoint(), epochs=None)
    trained.fit(training_data(count=count, val=0))
    assert len(trained.history.losses) == epochs


@pytest.mark.parametrize(("rate", "learnt"), [(1e-7, False), (0.01, True)])
def test_the_history_tells_whether_anything_was_learnt(rate, learnt):
    trained = model("small-net", learning_rate=rate)
    trained.fit(training_data())
    assert trained.history.learnt is learnt
