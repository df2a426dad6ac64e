"""The example, end to end: the OpenCL device against Chainer's NumPy path."""

import functools
import gzip
import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_allclose

import clarray
from python_process import RUN, python, run_code
from simulator import simulated, slow

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "train_fashion_mnist.py"
OPENCL, NUMPY = "0", "-1"
BATCH_SIZE, ITERATIONS = 32, 20
TOLERANCE = 1e-3


def write_idx(path, values):
    header = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape)
    path.write_bytes(gzip.compress(header + values.astype(numpy.uint8).tobytes()))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """One epoch of ITERATIONS batches, in which each class is a coarse pattern under noise."""
    folder = tmp_path_factory.mktemp("données")
    generator = numpy.random.default_rng(0)
    patterns = generator.integers(128, size=(10, 7, 7)).repeat(4, axis=1).repeat(4, axis=2)
    for split, count in (("train", BATCH_SIZE * ITERATIONS), ("t10k", 2 * BATCH_SIZE + 5)):
        labels = generator.integers(10, size=count)
        images = patterns[labels] + generator.integers(128, size=(count, 28, 28))
        write_idx(folder / f"{split}-images-idx3-ubyte.gz", images)
        write_idx(folder / f"{split}-labels-idx1-ubyte.gz", labels)
    return folder


@dataclass
class Training:
    folder: Path
    log: list
    stdout: str
    stderr: str

    def column(self, name):
        return [entry[name] for entry in self.log if name in entry]

    def messages(self):
        """Standard error, less the count of warnings that PoCL prints at a cold compile."""
        return re.sub(r"(?m)^\d+ warnings? generated\.\n", "", self.stderr)


@pytest.fixture(scope="module")
def train(data, tmp_path_factory):
    """Runs the example, once for each set of options."""

    @functools.cache
    def run(device, *options, profile=None):
        out = tmp_path_factory.mktemp("result")
        common = [f"--data={data}", f"--out={out}", f"--batchsize={BATCH_SIZE}"]
        settings = simulated(profile) if profile else {}
        process = python(*RUN, EXAMPLE, f"--device={device}", *common, *options, **settings)
        return Training(out, json.loads((out / "log").read_text()), process.stdout, process.stderr)

    return run


@pytest.mark.parametrize(
    ("model", "profile"),
    [
        ("mlp", None),
        ("cnn", None),
        ("mlp", "radeon"),
        slow("cnn", "radeon"),
        slow("mlp", "vivante"),
        slow("cnn", "vivante"),
        slow("mlp", "apple-cpu"),
        slow("cnn", "apple-cpu"),
    ],
)
def test_losses_match_numpy(train, model, profile):
    options = (f"--model={model}", f"--iterations={ITERATIONS}")
    actual, expected = train(OPENCL, *options, profile=profile), train(NUMPY, *options)

    losses = actual.column("main/loss")
    assert len(losses) == ITERATIONS
    assert losses[-1] < 0.8 * losses[0]
    for name in ("main/loss", "main/accuracy", "test/main/loss", "test/main/accuracy"):
        assert_allclose(actual.column(name), expected.column(name), rtol=0, atol=TOLERANCE)

    device_name = "Simulated" if profile else clarray._core.device_table()[0]["name"]
    assert device_name in actual.stderr
    assert "simulator: refused" not in actual.stderr
    assert expected.stderr == ""


@pytest.mark.parametrize(
    ("model", "profile"), [("cnn", None), ("mlp", "radeon"), slow("cnn", "vivante")]
)
def test_capture_changes_no_value(train, model, profile):
    options = (f"--model={model}", f"--iterations={ITERATIONS}")
    actual = train(OPENCL, *options, "--capture", profile=profile)
    expected = train(OPENCL, *options, profile=profile)
    for name in ("main/loss", "main/accuracy", "test/main/loss", "test/main/accuracy"):
        assert actual.column(name) == expected.column(name)
    assert actual.messages() == expected.messages()
    assert "PerformanceWarning" not in actual.stderr
    assert "simulator: refused" not in actual.stderr


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["radeon", "vivante"])
def test_cnn_trains_in_256_megabytes_at_the_default_batch(train, profile):
    options = ("--model=cnn", "--batchsize=128", "--epoch=2")
    actual, expected = train(OPENCL, *options, profile=profile), train(NUMPY, *options)
    for name in ("main/loss", "test/main/loss"):
        assert_allclose(actual.column(name), expected.column(name), rtol=0, atol=TOLERANCE)
    assert "Simulated" in actual.stderr
    assert "simulator: refused" not in actual.stderr


@pytest.mark.slow
def test_trained_cnn_infers_on_a_vivante(train, data):
    snapshot = train(NUMPY, "--model=cnn", "--epoch=1").folder / f"snapshot_iter_{ITERATIONS}"
    code = f"""
        import pathlib, runpy, clarray, numpy
        clarray.alias_cupy()
        import chainer
        example = runpy.run_path({str(EXAMPLE)!r})
        model = example["CNN"]()
        chainer.serializers.load_npz({str(snapshot)!r}, model, path="updater/model:main/predictor/")
        _, test = example["load_data"](pathlib.Path({str(data)!r}))
        images, labels = chainer.dataset.concat_examples(test)
        with chainer.no_backprop_mode(), chainer.using_config("train", False):
            expected = model(images).array
            scores = model.to_device(0)(clarray.asarray(images)).array
        numpy.testing.assert_allclose(scores.get(), expected, rtol=0, atol={TOLERANCE})
        assert scores.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()
        assert (expected.argmax(axis=1) == labels).mean() > 0.5  # so it was trained
    """
    assert "simulator: refused" not in run_code(code, **simulated("vivante")).stderr


def test_the_benchmark_times_this_cnn():
    run_code(f"""
        import runpy, numpy
        from clarray._bench.libraries import LOADERS
        from clarray._bench.training import networks, trainer
        kit = trainer.load_kit(LOADERS["numpy"](), "float32")
        import chainer
        [network] = (each for each in networks.NETWORKS if each.name == "example CNN")
        twin, model = network.build(kit).predictor, runpy.run_path({str(EXAMPLE)!r})["CNN"]()
        blocks = model.block1, model.block2, model.block3
        links = [link for block in blocks for link in (block.conv, block.norm)]
        copies = [layer for layer in twin if isinstance(layer, chainer.Link)]
        for copy, link in zip(copies, [*links, model.hidden, model.output], strict=True):
            for parameter, source in zip(copy.params(), link.params(), strict=True):
                parameter.copydata(source)
        images = network.draw_batch(kit)[0][:4]
        numpy.testing.assert_array_equal(twin(images).array, model(images).array)
    """)


@pytest.mark.parametrize(("first", "second"), [(OPENCL, OPENCL), (OPENCL, NUMPY), (NUMPY, OPENCL)])
def test_snapshot_resumes(train, first, second):
    snapshot = train(first, "--epoch=1").folder / f"snapshot_iter_{ITERATIONS}"
    resumed = train(second, "--epoch=2", f"--resume={snapshot}")
    uninterrupted = train(NUMPY, "--epoch=2")

    # The first epoch's entry, with its time, can only have come from the snapshot.
    assert resumed.log[0] == train(first, "--epoch=1").log[0]
    assert resumed.column("iteration") == [ITERATIONS, 2 * ITERATIONS]
    for name in ("main/loss", "test/main/loss"):
        assert_allclose(resumed.column(name), uninterrupted.column(name), rtol=0, atol=TOLERANCE)
    assert "Test accuracy: 100.00%" in resumed.stdout


@pytest.mark.parametrize("option", ["--data", "--resume"])
def test_missing_input_is_named(data, tmp_path, option):
    options = ["--device=-1", f"--data={data}", option, "not there"]
    error = python(*RUN, EXAMPLE, *options, status=1, cwd=tmp_path).stderr
    assert "not there" in error
    assert "Traceback" not in error
