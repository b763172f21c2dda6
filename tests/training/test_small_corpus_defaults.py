import pytest

from fastw2v.vectors.settings import SETTINGS, resolve

UNSET = {name: option.default for name, option in SETTINGS.items()}


@pytest.mark.parametrize(
    ("tokens", "given", "expected"),
    [
        (100, {}, (20, 100, 0.035)),
        (300_000, {}, (20, 15, 0.035)),
        (2_000_000, {}, (14, 12, 0.04)),
        (17_000_000, {}, (8, 10, 0.05)),
        (17_000_000, {"window": 20}, (20, 10, 0.05)),
        (10**9, {}, (8, 3, 0.05)),
        (300_000, {"window": 5}, (5, 38, 0.05)),
        (300_000, {"sg": False}, (8, 38, 0.05)),
        (300_000, {"min_alpha": 0.04}, (20, 15, 0.04)),
    ],
)
def test_a_small_corpus_gets_a_wider_window(tokens, given, expected):
    settings = resolve(UNSET | given, tokens)
    assert (settings.window, settings.epochs, settings.alpha) == expected
