"""What each rank runs for test_chainermn.py: the function that the first argument names."""

import os
import signal
import sys
import threading
import warnings
from types import SimpleNamespace

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray
import parallel_model as parallel
from chainer_runs import F, L, chainer, noise
from clarray.chainer import CapturedUpdater, _buckets

import chainermn  # isort: skip

NAMES = "pure_nccl", "flat", "non_cuda_aware", "naive"


def link_of(*arrays):
    link = chainer.Link()
    with link.init_scope():
        for n, array in enumerate(arrays):
            setattr(link, f"p{n}", chainer.Parameter(array))
    return link


def updater_of(comm, model, kind=chainer.training.StandardUpdater, device=0, **options):
    """ChainerMN's first update only broadcasts, so that is done here, from models that differ."""
    model.to_device(device).first.W.array += comm.rank
    optimizer = chainermn.create_multi_node_optimizer(parallel.optimizer_of(model), comm, **options)
    optimizer.update()
    return kind(parallel.batches(comm.rank, comm.size), optimizer, device=device)


def train_as_one_device():
    expected = parallel.trained_alone()
    for name in NAMES:
        comm, model = chainermn.create_communicator(name), parallel.Network()
        parallel.train(updater_of(comm, model, device=comm.intra_rank % 2))
        parallel.assert_same_parameters(model, expected)
        comm.finalize()

    comm, model = chainermn.create_communicator(), parallel.Network()
    parallel.train(updater_of(comm, model, device=-1 if comm.rank == 1 else 0))
    parallel.assert_same_parameters(model, expected)

    comm, model = chainermn.create_communicator(allreduce_grad_dtype="float16"), parallel.Network()
    parallel.train(updater_of(comm, model))
    parallel.assert_same_parameters(model, expected, 1e-3)
    assert len(set(comm.mpi_comm.allgather(model.first.W.array.get().tobytes()))) == 1


def double_buffer():
    """Each step uses the gradient of the one before."""
    comm, model = chainermn.create_communicator(), parallel.Network()
    parallel.train(updater_of(comm, model, double_buffering=True), steps=2)
    parallel.assert_same_parameters(model, parallel.trained_alone(steps=1), 1e-6)


def normalize_over_all_ranks():
    expected = parallel.trained_alone(parallel.Network(L.BatchNormalization(16)))
    for name, on_host in ("pure_nccl", 1), ("flat", None):
        comm = chainermn.create_communicator(name)
        model = parallel.Network(chainermn.links.MultiNodeBatchNormalization(16, comm))
        parallel.train(updater_of(comm, model, device=-1 if comm.rank == on_host else 0))
        parallel.assert_same_parameters(model, expected, 1e-5)
        means = model.normalization.avg_mean
        before = clarray.asnumpy(means).copy()
        assert_allclose(before, expected.normalization.avg_mean.get(), 0, 1e-5)

        means += comm.rank
        chainermn.extensions.AllreducePersistent(model, comm)()
        assert_allclose(clarray.asnumpy(means), before + (comm.size - 1) / 2, 0, 1e-6)


def evaluate():
    comm = chainermn.create_communicator()
    device = (comm.rank + 1) % 2
    model, evaluator = parallel.Network().to_device(device), chainer.training.extensions.Evaluator
    expected = evaluator(parallel.batches(repeat=False), model, device=device)()["main/loss"]
    share = evaluator(parallel.batches(comm.rank, comm.size, repeat=False), model, device=device)
    actual = chainermn.create_multi_node_evaluator(share, comm)()["main/loss"]
    assert float(actual) == pytest.approx(float(expected), rel=1e-6)

    trainer = SimpleNamespace(observation={"loss": chainer.Variable(clarray.array(comm.rank, "f"))})
    aggregator = chainermn.extensions.ObservationAggregator(comm, "loss", "all", comm_trigger=bool)
    aggregator(trainer)
    assert trainer.observation["all"].array == (comm.size - 1) / 2

    shared = chainermn.iterators.create_multi_node_iterator(parallel.batches(comm.rank), comm)
    assert_array_equal(shared.next()[0][0], parallel.examples()[0][0])


def capture():
    comm = chainermn.create_communicator()
    for normalization, is_replayed in [
        (lambda: None, True),
        (lambda: chainermn.links.MultiNodeBatchNormalization(16, comm), False),
    ]:
        models = [parallel.Network(normalization()) for _ in range(2)]
        parallel.train(updater_of(comm, models[0]), 12)
        updater = updater_of(comm, models[1], CapturedUpdater)
        with warnings.catch_warnings(record=True) as caught:
            parallel.train(updater, 12)
        parallel.assert_same_parameters(*models, tolerance=0)
        assert (updater.report().replays > 0) == is_replayed
        assert any("eagerly" in str(w.message) for w in caught) != is_replayed


def average_over_buckets():
    """Whole numbers, so that every sum is exact."""
    _buckets.BUCKET_BYTES = 5 << 20
    shapes = (3,), (), (0, 2), (1100, 2501), (7, 5), (2**20,)
    dtypes = "float32", "float32", "float32", "float32", "float16", "float32"

    def values(rank):
        rng = numpy.random.default_rng(rank)
        pairs = zip(shapes, dtypes, strict=True)
        return [numpy.asarray(rng.integers(-9, 9, shape) * 12, dtype) for shape, dtype in pairs]

    for name, dtype in ("pure_nccl", None), ("pure_nccl", "float16"), ("naive", None):
        comm = chainermn.create_communicator(name, allreduce_grad_dtype=dtype)
        link = link_of(*values(comm.rank)).to_device(0)
        for parameter in link.params():
            parameter.grad = parameter.array.copy()
        link.p3.grad = clarray.asfortranarray(link.p3.grad)
        link.p4.array = clarray.asfortranarray(link.p4.array)
        comm.multi_node_mean_grad(link)
        comm.bcast_data(link)
        everyones = zip(*map(values, range(comm.size)), strict=True)
        for parameter, terms in zip(link.params(), everyones, strict=True):
            assert_array_equal(parameter.array.get(), terms[0], strict=True)
            assert_allclose(parameter.grad.get(), sum(terms) / comm.size, 1e-7)


def average_odd_gradients():
    comm = chainermn.create_communicator("flat")
    link = link_of(*numpy.zeros((5, 4), "float32"), numpy.zeros(1, "float64")).to_device(0)
    link.p0.grad = link.p1.grad = clarray.full(4, comm.rank, "float32")
    link.p2.grad = clarray.broadcast_to(clarray.array(comm.rank, "float32"), 4)
    link.p3.grad = clarray.full(4, comm.size, "float32") if comm.rank == 0 else None
    link.p4.grad = None
    link.p5.grad = clarray.array([1 + 2.0**-40])
    with pytest.raises(ValueError, match="differ in their gradients"):
        comm.multi_node_mean_grad(link)
    comm.multi_node_mean_grad(link, zero_fill=True)
    middle = (comm.size - 1) / 2
    expected = [[value] * 4 for value in (middle, middle, middle, 1, 0)] + [[1 + 2.0**-40]]
    assert [parameter.grad.tolist() for parameter in link.params()] == expected
    with pytest.raises(ValueError, match="differ in their parameters"):
        comm.bcast_data(link_of(clarray.zeros(comm.rank + 1, "float32")))

    comm = chainermn.create_communicator(allreduce_grad_dtype="float16")
    link = link_of(clarray.zeros(2, "float32"))
    link.p0.grad = clarray.array([60000, 1 + 2.0**-12], "float32")
    comm.multi_node_mean_grad(link)
    assert link.p0.grad.tolist() == [60000, 1]
    link.p0.grad[0] = numpy.nan if comm.rank else 0
    with chainer.using_config("debug", True), pytest.raises(ValueError, match="diverged"):
        comm.multi_node_mean_grad(link)


def send_arrays():
    comm = chainermn.create_communicator()
    rank, ranks = comm.rank, range(comm.size)

    def check(actual, expected):
        for array, wanted in zip(actual, expected, strict=True):
            assert type(array) is clarray.ndarray
            assert_array_equal(array.get(), wanted, strict=True)

    for dtype in "float16", "float32", "int64":
        parts = [(numpy.arange(15).reshape(3, 5) + 20 * n).astype(dtype).T for n in ranks]
        ours = [clarray.asarray(part) for part in parts]
        check(comm.allgather(ours[rank]), parts)
        check([comm.allreduce(x=ours[rank])], [sum(parts)])
        check([comm.bcast(ours[1] if rank == 1 else None, root=1)], parts[1:2])
        check(comm.gather(ours[rank]) or [], parts if rank == 0 else [])
        check([comm.scatter(ours if rank == 0 else None)], [parts[rank]])
        check([comm.scatter(ours[0][: comm.size, 0])], [parts[0][rank, 0, ...]])
        check(comm.alltoall([part + rank for part in ours]), [parts[rank] + n for n in ranks])
        if rank == 0:
            comm.send((ours[0], ours[1][0]), 1, 7)
            comm.send(parts[0], dest=1, tag=8)
        elif rank == 1:
            check(comm.recv(0, 7), [parts[0], parts[1][0]])
            assert type(comm.recv(source=0, tag=8)) is numpy.ndarray
    with pytest.raises(TypeError, match="of one dtype"):
        comm.alltoall([clarray.zeros(1, "fe"[n % 2]) for n in ranks])
    with pytest.raises(TypeError, match="MPI cannot read OpenCL memory"):
        chainermn.communicators._memory_utility.array_to_buffer_object(ours[0])

    x = chainer.Variable(clarray.asarray(noise(rank, 3, "float32")))
    F.sum(sum(chainermn.functions.allgather(comm, x)) * (rank + 1)).backward()
    assert x.grad.tolist() == [sum(ranks) + comm.size] * 3


def kill_self():
    os.kill(os.getpid(), signal.SIGKILL)


def exit_beside_a_thread():
    threading.Thread(target=threading.Event().wait).start()
    sys.exit("no data")


FAILURES = {"raise": lambda: 1 / 0, "exit": exit_beside_a_thread, "kill": kill_self}


def checkpoint(folder, step, failure=None):
    """Rank 1 fails after an odd step. With no failure, this must resume from the step before."""
    comm, model, step = chainermn.create_communicator(), parallel.Network(), int(step)
    updater = updater_of(comm, model)
    trainer = chainer.training.Trainer(updater, (9, "iteration"), folder)
    checkpointer = chainermn.create_multi_node_checkpointer("run", comm)
    trainer.extend(checkpointer, trigger=(2, "iteration"))
    if failure and comm.rank == 1:
        trainer.extend(lambda _: FAILURES[failure](), trigger=lambda _: updater.iteration == step)
    checkpointer.maybe_load(trainer)
    assert updater.iteration == (0 if failure else step - 1)
    trainer.run()
    parallel.assert_same_parameters(model, parallel.trained_alone(steps=9))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
