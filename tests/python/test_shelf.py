"""Outputs of batch normalisation give up their memory, and come back unchanged."""

import gc
import random
import threading

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from fusion_mode import fusion

SHAPE = (4, 4, 128, 128)
BYTES = 2**20
COUNT = 12
RECENT = 4


@pytest.fixture
def pool():
    gc.collect()
    pool = clarray.get_default_memory_pool()
    yield pool
    pool.set_limit(0)


def images(seed, shape=SHAPE):
    return clarray.asarray(numpy.random.default_rng(seed).standard_normal(shape, "f"))


def normalized(x, gamma=None):
    gamma = clarray.full(4, 1.5, "f") if gamma is None else gamma
    return nn.batch_norm(x, gamma, gamma)[0]


def layers(gamma=None):
    """Inputs, outputs, and what the outputs were when new."""
    xs = [images(seed) for seed in range(COUNT)]
    expected = [nn.relu(normalized(x, gamma)).get() for x in xs]
    return xs, [nn.relu(normalized(x, gamma)) for x in xs], expected


def arrays_in(byte_count):
    return round(byte_count / BYTES)


@pytest.mark.parametrize("mode", ["off", "always"])
def test_outputs_take_no_memory_until_they_are_used(pool, mode):
    pool.free_all_blocks()
    start = pool.total_bytes()
    with fusion(mode):
        _xs, ys, expected = layers()
        assert arrays_in(pool.used_bytes() - start) <= COUNT + RECENT
        for y, values in reversed(list(zip(ys, expected, strict=True))):
            assert_array_equal((y[::-1] * 2).get(), values[::-1] * 2)
        assert arrays_in(pool.total_bytes() - start) <= COUNT + RECENT + 3


def test_updating_gamma_brings_nothing_back(pool):
    gamma = clarray.full(4, 2, "f")
    _xs, ys, expected = layers(gamma)
    used = pool.used_bytes()
    gamma += 1
    assert pool.used_bytes() == used
    assert_array_equal(ys[0].get(), expected[0])


def write_by_mapping(array):
    clarray.map_to_host(array)[0] = 7


WRITES = [
    lambda array: array[0].fill(7),
    lambda array: array[0].set(numpy.full(SHAPE[1:], 7, "f")),
    write_by_mapping,
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("n", [0, COUNT - 1], ids=["shelved", "recent"])
def test_writes_to_an_input_or_an_output_are_kept_apart(write, n):
    xs, ys, expected = layers()
    write(xs[n])
    write(ys[n - 1])
    expected[n - 1][0] = 7
    _later = layers()
    for y, values in zip(ys, expected, strict=True):
        assert_array_equal(y.get(), values)


def test_dropped_inputs_are_not_kept(pool):
    start = pool.used_bytes()
    xs, ys, expected = layers()
    total = sum(ys[1:3], ys[0])
    _later = layers()
    del xs, ys, _later
    clarray.zeros(1)
    assert arrays_in(pool.used_bytes() - start) == 1
    assert_array_equal(total.get(), expected[0] + expected[1] + expected[2])
    del total
    assert pool.used_bytes() == start


def test_no_room_to_come_back_loses_nothing(pool):
    _xs, ys, expected = layers()
    pool.set_limit(pool.used_bytes() + BYTES // 2)
    with pytest.raises(MemoryError, match=str(BYTES)):
        ys[0].sum()
    pool.set_limit(0)
    assert_array_equal(ys[0].get(), expected[0])


def test_array_that_is_wanted_often_stays():
    _xs, ys, _ = layers()

    def ops_in_reads():
        with clarray.profile() as profile:
            _totals = [y.max() for y in ys]
        return sum(launch.ops for launch in profile.launches)

    counts = [ops_in_reads() for _ in range(8)]
    assert counts[0] > COUNT == counts[-1]


def test_threads_share_shelved_arrays():
    _xs, ys, expected = layers()
    maxima = [float(values.max()) for values in expected]
    found = {}

    def read(seed):
        order = random.Random(seed).choices(range(COUNT), k=30)
        with clarray.cuda.Stream():
            found[seed] = all(float(ys[n].max()) == maxima[n] for n in order)

    threads = [threading.Thread(target=read, args=(seed,)) for seed in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {0: True, 1: True, 2: True}


@pytest.mark.parametrize(
    ("seed", "mode"),
    [(0, "off"), (1, "auto")]
    + [pytest.param(seed, "always", marks=pytest.mark.exhaustive) for seed in range(2, 22)],
)
def test_random_program_agrees_with_the_host(pool, seed, mode):
    """Its arrays have several sizes, so they also borrow each other's blocks."""
    rng = random.Random(seed)
    pairs = []

    def partner(values):
        return rng.choice([pair for pair in pairs if pair[1].shape == values.shape])

    with fusion(mode):
        for step in range(400):
            action = rng.choice(["new", *["norm", "relu", "add"] * 3, "write", "read", "drop"])
            if len(pairs) > 40 or (pairs and action == "drop"):
                pairs.pop(rng.randrange(len(pairs)))
            elif not pairs or action == "new":
                array = images(step, (rng.choice([4, 5, 12]), *SHAPE[1:]))
                pairs.append((array, array.get()))
            else:
                array, values = rng.choice(pairs[-rng.choice([2, 40]) :])
                other, other_values = partner(values)
                if action == "norm":
                    expected = normalized(clarray.asarray(values)).get()
                    pairs.append((normalized(array), expected))
                elif action == "relu":
                    pairs.append((nn.relu(array), numpy.maximum(values, 0)))
                elif action == "add":
                    pairs.append((array + other[::-1], values + other_values[::-1]))
                elif action == "write":
                    array[1] = other[0]
                    values[1] = other_values[0]
                else:
                    assert_array_equal(array[:, 1].get(), values[:, 1])
            if rng.random() < 0.01:
                pool.free_all_blocks()
        for array, values in pairs:
            assert_array_equal(array.get(), values)
