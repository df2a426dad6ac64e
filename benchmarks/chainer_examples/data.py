"""Made-up data in the formats that Chainer's examples read, with a pattern for them to learn."""

from pathlib import Path

import numpy
from numpy.typing import NDArray
from PIL import Image

WORDS = 10_000


def write_all(folder: Path) -> None:
    rng = numpy.random.default_rng(0)

    def dataset(name: str) -> Path:
        path = folder / "pfnet" / "chainer" / name
        path.mkdir(parents=True)
        return path

    mnist = dataset("mnist")
    x, y = _images(rng, 6_200, 784)
    numpy.savez(mnist / "train.npz", x=x[200:], y=y[200:])
    numpy.savez(mnist / "test.npz", x=x[:200], y=y[:200])

    x, y = _images(rng, 3_264, 3072)
    numpy.savez(
        dataset("cifar") / "cifar-10.npz",
        train_x=x[64:],
        train_y=y[64:],
        test_x=x[:64],
        test_y=y[:64],
    )

    ptb = dataset("ptb")
    vocabulary = "".join(f"w{n}\n" for n in range(WORDS))
    (ptb / "vocab.txt").write_text(vocabulary)
    every_word = numpy.arange(WORDS, dtype="int32")
    numpy.savez(ptb / "train.npz", x=numpy.concatenate([_text(rng, 90_000), every_word]))
    for name in "valid", "test":
        numpy.savez(ptb / f"{name}.npz", x=_text(rng, 40))

    (folder / "vocabulary.txt").write_text(vocabulary)
    sentences = [_text(rng, length) for length in rng.integers(5, 40, 3_200)]
    for name, step in ("source", 1), ("target", -1):
        lines = (" ".join(f"w{n}" for n in sentence[::step]) for sentence in sentences)
        (folder / f"{name}.txt").write_text("\n".join(lines))

    x, y = _images(rng, 64, 16 * 16 * 3)
    for n, pixels in enumerate(x):
        Image.fromarray(pixels.reshape(16, 16, 3)).resize((256, 256)).save(folder / f"{n}.jpg")
    listing = "".join(f"{n}.jpg {label}\n" for n, label in enumerate(y))
    (folder / "images.txt").write_text(listing * 25)
    numpy.save(folder / "mean.npy", numpy.full((3, 256, 256), 128, "float32"))


def _images(
    rng: numpy.random.Generator, count: int, size: int
) -> tuple[NDArray[numpy.uint8], NDArray[numpy.uint8]]:
    """Ten patterns, under noise."""
    labels = rng.integers(10, size=count, dtype="uint8")
    patterns = rng.integers(96, size=(10, size), dtype="uint8")
    return patterns[labels] + rng.integers(160, size=(count, size), dtype="uint8"), labels


def _text(rng: numpy.random.Generator, length: int) -> NDArray[numpy.int32]:
    """Words whose frequencies follow Zipf's law, as those of real text do."""
    return (WORDS ** rng.random(length) - 1).astype("int32")
