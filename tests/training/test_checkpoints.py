"""The shared epoch loop, through each trainer that uses it."""

import numpy as np
import pytest

import fastw2v

TEXT = [[f"t{i % 6}w{i * j % 23}" for j in range(10)] for i in range(300)]
EXACT = {"vector_size": 12, "epochs": 4, "threads": 1}
each_trainer = pytest.mark.parametrize("train", [fastw2v.train, fastw2v.train_glove])


def stop_after_two(model, epoch):
    if epoch.epoch == 2:
        raise KeyboardInterrupt


@each_trainer
def test_a_resumed_run_equals_an_unbroken_one(train, tmp_path):
    path, seen = tmp_path / "run.fw2v", []
    with pytest.raises(KeyboardInterrupt):
        train(TEXT, checkpoint=path, on_epoch=stop_after_two, **EXACT)
    halfway = fastw2v.load(path)
    resumed = train(TEXT, checkpoint=path, **EXACT)
    unbroken = train(TEXT, on_epoch=lambda model, _: seen.append(model), **EXACT)
    assert [len(model.history) for model in seen] == [1, 2, 3, 4]
    np.testing.assert_array_equal(seen[1].vectors, halfway.vectors)
    np.testing.assert_array_equal(resumed.vectors, unbroken.vectors)
    assert resumed.history[:2] == halfway.history
    assert [e.loss for e in resumed.history] == [e.loss for e in unbroken.history]


@each_trainer
def test_other_names_do_not_take_over_a_checkpoints_rows(train, tmp_path):
    text = [*TEXT, ["rareA", "t0w0", "rareB"]]
    options = EXACT | {"min_count": 5, "checkpoint": tmp_path / "run.fw2v"}
    train(text, names=["rareA"], **options)
    with pytest.raises(ValueError, match="made with another vocabulary"):
        train(text, names=["rareB"], **options)


def test_another_methods_checkpoint_is_refused(tmp_path):
    fastw2v.train_glove(TEXT, checkpoint=tmp_path / "run.fw2v", **EXACT)
    with pytest.raises(ValueError, match="made with another method"):
        fastw2v.train(TEXT, checkpoint=tmp_path / "run.fw2v", **EXACT)


def test_a_matrix_of_any_name_and_length_is_saved(tmp_path):
    model = fastw2v.train(TEXT, **EXACT)
    model._weights["pieces"] = np.arange(36, dtype=np.float32).reshape(3, 12)
    model.save(tmp_path / "m.fw2v")
    np.testing.assert_equal(fastw2v.load(tmp_path / "m.fw2v")._weights, model._weights)
