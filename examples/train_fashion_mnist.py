"""Trains a small network on Fashion-MNIST with Chainer."""

import argparse
import gzip
from pathlib import Path

import chainer
import chainer.functions as F
import chainer.links as L
import numpy
from chainer import training
from chainer.training import extensions

# Where the Debian and Ubuntu package dataset-fashion-mnist puts its files.
PACKAGED_DATA = Path("/usr/share/datasets/fashion-mnist")
CLASSES = 10


class MLP(chainer.Chain):
    def __init__(self) -> None:
        super().__init__()
        with self.init_scope():
            self.hidden1 = L.Linear(28 * 28, 256)
            self.hidden2 = L.Linear(256, 128)
            self.output = L.Linear(128, CLASSES)

    def forward(self, images: chainer.Variable) -> chainer.Variable:
        h = F.relu(self.hidden1(images))
        h = F.relu(self.hidden2(h))
        return self.output(h)


class Block(chainer.Chain):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        with self.init_scope():
            self.conv = L.Convolution2D(inputs, outputs, ksize=3, pad=1, nobias=True)
            self.norm = L.BatchNormalization(outputs)

    def forward(self, images: chainer.Variable) -> chainer.Variable:
        return F.relu(self.norm(self.conv(images)))


class CNN(chainer.Chain):
    def __init__(self) -> None:
        super().__init__()
        with self.init_scope():
            self.block1 = Block(1, 16)
            self.block2 = Block(16, 32)
            self.block3 = Block(32, 32)
            self.hidden = L.Linear(32 * 7 * 7, 128)
            self.output = L.Linear(128, CLASSES)

    def forward(self, images: chainer.Variable) -> chainer.Variable:
        h = F.max_pooling_2d(self.block1(images), ksize=2)
        h = F.max_pooling_2d(self.block2(h), ksize=2)
        h = F.relu(self.hidden(self.block3(h)))
        return self.output(h)


MODELS = {"mlp": MLP, "cnn": CNN}


def read_idx(path: Path, header_size: int) -> numpy.ndarray:
    with gzip.open(path) as file:
        return numpy.frombuffer(file.read(), numpy.uint8, offset=header_size)


def read_split(folder: Path, split: str) -> chainer.datasets.TupleDataset:
    images = read_idx(folder / f"{split}-images-idx3-ubyte.gz", header_size=16)
    labels = read_idx(folder / f"{split}-labels-idx1-ubyte.gz", header_size=8)
    return chainer.datasets.TupleDataset(
        images.reshape(-1, 1, 28, 28) / numpy.float32(255), labels.astype(numpy.int32)
    )


def load_data(folder: Path | None) -> tuple[chainer.datasets.TupleDataset, ...]:
    """The training set and the test set, downloaded if there is no folder."""
    if folder is None:
        return tuple(chainer.datasets.get_fashion_mnist(ndim=3))
    return read_split(folder, "train"), read_split(folder, "t10k")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--model", choices=MODELS, default="mlp", help="the network")
    parser.add_argument("--device", "-d", default="0", help="a GPU's number, or -1 for NumPy")
    parser.add_argument("--epoch", "-e", type=positive, default=5, help="passes over the data")
    parser.add_argument(
        "--iterations", type=positive, help="stop at this mini-batch instead, and log every one"
    )
    parser.add_argument("--batchsize", "-b", type=positive, default=128, help="images in a batch")
    parser.add_argument("--seed", type=int, default=0, help="fixes the weights and the batches")
    parser.add_argument(
        "--data",
        type=Path,
        default=PACKAGED_DATA if PACKAGED_DATA.is_dir() else None,
        help="a folder with the four *-ubyte.gz files; without one they are downloaded",
    )
    parser.add_argument("--out", "-o", default="result", help="the folder for log and snapshots")
    parser.add_argument("--capture", action="store_true", help="record a step, and replay it")
    parser.add_argument("--resume", "-r", help="a snapshot to continue from")
    return parser.parse_args()


def make_trainer(args: argparse.Namespace) -> training.Trainer:
    device = chainer.get_device(args.device)
    device.use()

    # The weights are drawn on the host, so one seed starts every device from the same point.
    numpy.random.seed(args.seed)
    model = L.Classifier(MODELS[args.model]())
    model.to_device(device)
    optimizer = chainer.optimizers.Adam(alpha=0.002).setup(model)

    train, test = load_data(args.data)
    train_batches = chainer.iterators.SerialIterator(train, args.batchsize)
    test_batches = chainer.iterators.SerialIterator(
        test, args.batchsize, repeat=False, shuffle=False
    )

    each_epoch = (1, "epoch")
    if args.iterations is None:
        stop, checkpoint, log = (args.epoch, "epoch"), each_epoch, each_epoch
    else:
        stop = checkpoint = (args.iterations, "iteration")
        log = (1, "iteration")

    if args.capture:
        from clarray.chainer import CapturedUpdater  # the rest of the script also runs on CuPy

        updater = CapturedUpdater(train_batches, optimizer, device=device)
    else:
        updater = training.updaters.StandardUpdater(train_batches, optimizer, device=device)
    trainer = training.Trainer(updater, stop, out=args.out)
    trainer.extend(extensions.ExponentialShift("alpha", 0.7), trigger=each_epoch)
    evaluator = extensions.Evaluator(test_batches, model, device=device)
    trainer.extend(evaluator, name="test", trigger=checkpoint)
    trainer.extend(extensions.snapshot(), trigger=checkpoint)
    trainer.extend(extensions.LogReport(trigger=log))
    columns = ["main/loss", "main/accuracy", "test/main/loss", "test/main/accuracy"]
    trainer.extend(extensions.PrintReport(["epoch", "iteration", *columns, "elapsed_time"]))
    trainer.extend(extensions.ProgressBar(update_interval=50))
    return trainer


def main() -> None:
    args = parse_arguments()
    try:
        trainer = make_trainer(args)
        if args.resume is not None:
            chainer.serializers.load_npz(args.resume, trainer)
    except OSError as error:
        raise SystemExit(f"Cannot read the data or the snapshot: {error}") from None

    trainer.run()
    last_report = trainer.get_extension("LogReport").log[-1]
    print(f"Test accuracy: {last_report['test/main/accuracy']:.2%}")


if __name__ == "__main__":
    main()
