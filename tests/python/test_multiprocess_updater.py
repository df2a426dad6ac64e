"""Chainer's MultiprocessParallelUpdater."""

import signal
import textwrap

import pytest

from python_process import python, write
from several_devices import two_devices
from simulator import slow

PROGRAM = """
import multiprocessing, os, signal, sys, threading, pytest
from parallel_model import *

def updater_of(model, devices=(0, 1)):
    iterators = [batches(rank, len(devices)) for rank in range(len(devices))]
    updaters = chainer.training.updaters
    return updaters.MultiprocessParallelUpdater(iterators, optimizer_of(model), devices=devices)

def divide_by_zero():
    return 1 / 0

def die():
    os.kill(os.getpid(), signal.SIGKILL)

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
{}
"""


@pytest.fixture
def run(tmp_path):
    """It returns once the workers have ended too, since they hold its output open."""

    def run(code, method="fork", status=0):
        body = textwrap.indent(textwrap.dedent(code), "    ")
        script = write(tmp_path / "program.py", PROGRAM.format(body))
        return python(script, method, status=status, cwd=tmp_path, timeout=300, **two_devices())

    return run


@pytest.mark.parametrize(
    "method, devices", [("fork", (0, 1)), ("spawn", (1, 0, 1)), slow("forkserver", (0, 1, 0, 1))]
)
def test_workers_train_as_one_device_does(run, method, devices):
    code = f"""
        model = Network()
        train(updater_of(model, {devices}))
        assert_same_parameters(model, trained_alone())
    """
    run(code, method)


def test_parameters_of_several_dtypes_and_pieces_arrive_whole(run):
    run("""
        class Sums(chainer.ChainList):
            def forward(self, x, labels):
                return sum(F.cast(F.sum(link.b * link.b), "float32") for link in self) / 2

        def bias(size, dtype):
            link = chainer.Link()
            link.add_param("b", size, dtype, numpy.arange(size) % 8 + (dtype == "d") * 2.0**-40)
            return link

        model = Sums(bias(700_001, "f"), bias(3, "e"), bias(5, "d"))
        before = [link.b.array.copy() for link in model]
        iterators = [batches(), batches()]
        optimizer = chainer.optimizers.SGD(0.5).setup(model)
        updaters = chainer.training.updaters
        train(updaters.MultiprocessParallelUpdater(iterators, optimizer, devices=[0, 1]), 2)
        for link, start in zip(model, before):
            numpy.testing.assert_array_equal(link.b.array.get(), start / 4, strict=True)
    """)


TRAINER = "chainer.training.Trainer(updater_of(Failing({}), (0, 1, 1))).run()"


def test_a_workers_error_ends_the_run(run):
    errors = run(TRAINER.format("divide_by_zero"), status=1).stderr
    assert "ZeroDivisionError" in errors
    assert "the worker on @cupy:1 ended with exit code 1" in errors.splitlines()[-1]


def test_a_thread_does_not_keep_a_failed_worker(run):
    code = """
        clarray.chainer._workers._GRACE_SECONDS = 1
        def fail():
            threading.Thread(target=threading.Event().wait).start()
            divide_by_zero()
        train(updater_of(Failing(fail)))
    """
    assert "a worker has stopped" in run(code, status=1).stderr.splitlines()[-1]


def test_a_failure_after_the_last_step_is_raised_by_finalize(run):
    code = """
        module = chainer.training.updaters.multiprocess_parallel_updater
        module.scatter_params = lambda *_: divide_by_zero()
        updater = updater_of(Network())
        with pytest.raises(RuntimeError, match="exit code 1"):
            train(updater, steps=1)
        with pytest.raises(RuntimeError, match="make a new updater"):
            updater.update()
    """
    assert "ZeroDivisionError" in run(code).stderr


def test_a_parameter_with_no_shape_is_refused(run):
    code = """
        model = Network()
        with model.init_scope():
            model.lazy = L.Linear(None, 2)
        train(updater_of(model))
    """
    assert "/lazy/W has no shape" in run(code, status=1).stderr.splitlines()[-1]


def test_a_killed_worker_ends_the_run(run):
    assert "exit code -9" in run(TRAINER.format("die"), status=1).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "code, status",
    [
        (TRAINER.format("divide_by_zero, in_maker=True"), 1),
        ("train(updater_of(Failing(divide_by_zero, in_maker=True)))", 1),
        (TRAINER.format("die, in_maker=True"), -signal.SIGKILL),
        ("updater_of(Network()).update()", 0),
    ],
)
def test_workers_end_quietly_with_their_master(run, code, status):
    assert "Process _Worker" not in run(code, status=status).stderr


def test_forking_is_refused_once_opencl_is_in_use(run):
    code = "clarray.cuda.runtime.runtimeGetVersion(); updater_of(Network())"
    assert "'spawn' or 'forkserver'" in run(code, "fork", status=1).stderr
