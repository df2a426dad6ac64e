"""Arrays of more than 2^31 elements, whose indices need 64 bits."""

import numpy
import pytest

import clarray

pytestmark = pytest.mark.large

COUNT = 2**31 + 8


@pytest.fixture
def spike():
    """Zeros, but for a one at the very end."""
    array = clarray.zeros(COUNT, "int8")
    array[-1] = 1
    yield array
    del array
    clarray.get_default_memory_pool().free_all_blocks()


def test_argmax(spike):
    assert spike.argmax() == 2147483655


def test_reductions(spike):
    assert (spike.sum(), spike.max(), spike.any()) == (1, 1, True)
    assert spike[::-1].argmax() == 0
    assert float(spike.mean()) == pytest.approx(1 / COUNT, rel=1e-6)
    assert spike.reshape(-1, 8).sum(axis=0).tolist() == [0] * 7 + [1]
    assert spike.reshape(8, -1).argmax(axis=1).tolist() == [0] * 7 + [COUNT // 8 - 1]


def test_more_outputs_than_fit_32_bits(spike):
    assert clarray.broadcast_to(spike, (2, COUNT)).max(axis=0).argmax() == COUNT - 1


def test_elementwise(spike):
    spike += 2
    assert spike.sum() == 2 * COUNT + 1
    assert (spike.reshape(-1, 8) * clarray.arange(8, dtype="int8"))[-1, -2:].tolist() == [12, 21]


def test_small_view_far_into_the_memory(spike):
    assert (spike[-3:] + 1).tolist() == [1, 1, 2]
    assert (spike[7 :: 2**30] + 1).tolist() == [1, 1, 2]


def test_index_arrays(spike):
    indices = clarray.asarray([2**31 + 1, 0, -1])
    assert spike[indices].tolist() == [0, 0, 1]
    spike[indices] = clarray.asarray([5, 6, 7], "int8")
    assert spike[-7:].tolist() == [5, 0, 0, 0, 0, 0, 7]
    assert spike.sum() == 18


def test_copies(spike):
    assert spike.reshape(2, -1).T.ravel().argmax() == COUNT - 1
    assert clarray.concatenate([spike[:3], spike]).argmax() == COUNT + 2


def test_host_transfer(spike):
    host = spike.get()
    assert (host.argmax(), numpy.count_nonzero(host)) == (COUNT - 1, 1)
    host[2**31] = 2
    spike.set(host)
    assert spike.argmax() == 2**31


def test_arange_and_random():
    assert clarray.arange(COUNT, dtype="uint8")[-2:].tolist() == [6, 7]
    samples = clarray.random.RandomState(0).randint(1, 100, COUNT, "int8")
    assert (samples.min(), samples.max()) == (1, 99)


def test_dot(spike):
    assert spike.dot(spike) == 1


def test_scans(spike):
    spike[3] = 2
    totals = spike.cumsum(dtype="int8")
    assert (totals[2:4].tolist(), totals[-2:].tolist()) == ([0, 2], [2, 3])
    assert totals.sum() == 2 * (COUNT - 3) + 1
    assert spike.reshape(-1, 8).cumsum(1, "int8")[-1].tolist() == [0] * 7 + [1]
    assert spike.reshape(8, -1).cumsum(0, "int8")[-1, [3, -1]].tolist() == [2, 1]


def test_masks(spike):
    spike[3] = 1
    mask = spike.view("bool")
    assert clarray.flatnonzero(mask).tolist() == [3, COUNT - 1]
    assert clarray.argwhere(mask.reshape(-1, 8)).tolist() == [[0, 3], [COUNT // 8 - 1, 7]]
    assert spike[~mask].size == COUNT - 2


def test_sort(spike):
    spike[3], spike[-2] = 2, -1
    ordered = clarray.sort(spike)
    assert (ordered[:2].tolist(), ordered[-3:].tolist()) == ([-1, 0], [0, 1, 2])
    assert ordered.searchsorted(ordered[-1]) == COUNT - 1


def test_raw_kernel(spike):
    source = "__global__ void f(char* x, long long k) { (x + 1)[k - 2] = x[k] + 1; }"
    clarray.RawKernel(source, "f")((1,), (1,), (spike, COUNT - 1))
    assert spike[-2] == 2
