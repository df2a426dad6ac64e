"""Outputs of batch normalisation give up their memory, and come back unchanged."""

import functools
import operator
import random
import threading

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from clarray import nn
from fusion_mode import fusion
from python_process import run_code
from simulator import simulated, slow

SHAPE = (4, 4, 128, 128)
BYTES = 2**20
COUNT = 12
RECENT = 4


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
    assert arrays_in(pool.used_bytes() - start) == 1
    assert_array_equal(total.get(), expected[0] + expected[1] + expected[2])
    del total
    assert pool.used_bytes() == start


@pytest.mark.parametrize("terms", [1, 3])
def test_dropped_inputs_make_room_in_a_full_pool(pool, terms):
    xs = [images(seed) for seed in range(terms)]
    expected = sum(normalized(x).get() for x in xs)
    total = functools.reduce(operator.add, map(normalized, xs))
    _later = layers()
    pool.set_limit(pool.used_bytes() + BYTES // 4)
    del xs
    _others = [clarray.empty(SHAPE, "f") for _ in range(terms - 1)]
    assert_array_equal(total.get(), expected)


def test_earlier_value_of_an_out_array_reaches_its_readers():
    """The window fills, and only the first of the two writes is old enough to run."""
    x, gamma, tiny = images(0), clarray.ones(4, "f"), clarray.ones(1, "f")
    large = clarray.ones((1024, 1024), "f")
    expected = normalized(x, gamma).get() + 1
    with fusion("always"):
        for count in range(112, 128):
            _keeps_the_device_busy = large @ large
            clarray.flush()
            out = clarray.full(SHAPE, count, "f")
            _fillers = [tiny + 1 for _ in range(count)]
            _takes_a_block = clarray.full(SHAPE, -1, "f")
            earlier = out[::-1] + 1
            clarray.add(normalized(x, gamma), 1, out=out)
            _later = [normalized(x, gamma) for _ in range(2 * RECENT)]
            assert_array_equal(earlier.get(), count + 1)
            assert_array_equal(out.get(), expected)


def test_kernel_that_the_driver_refuses_is_never_replayed():
    code = """
        import pytest, clarray, simulator
        from test_shelf import SHAPE, images, layers, normalized
        clarray.set_fusion("off")
        x, out = images(0), clarray.empty(SHAPE, "f")
        layers(), clarray.empty(SHAPE, "f").fill(1)
        y = normalized(x)
        simulator.fail(simulator.BUILD_PROGRAM_FAILURE, count=2**40, only="clBuildProgram")
        with pytest.raises(clarray.CompileError):
            clarray.ElementwiseKernel("float32 x", "float32 y", "y = x + 1")(y, out)
        _later = layers()
        out.fill(1)
        assert (out.get() == 1).all()
    """
    run_code(code, **simulated("radeon"))


def test_array_whose_input_was_lost_spoils_nothing_else():
    code = """
        import contextlib, pytest, clarray, simulator
        from test_shelf import RECENT, images, normalized
        clarray.set_fusion("always")
        x, gamma, weights = images(0), clarray.ones(4, "f"), images(1)
        before = weights.get()

        def forward():
            return [normalized(x, gamma) for _ in range(RECENT + 1)]

        for _ in range(2):  # from here on, this much memory is known to be there
            ys = forward()
            clarray.flush()
        simulator.fail(simulator.INVALID_OPERATION, count=2**40, only="clEnqueueNDRangeKernel")
        ys = None
        while ys is None:  # the engine's own thread may meet the failure before the pass ends
            with contextlib.suppress(clarray.DeviceError):
                ys = forward()
        for _ in range(2 * len(ys)):
            with contextlib.suppress(clarray.DeviceError):
                clarray.flush()
        simulator.stop_failing()
        with pytest.raises(clarray.DeviceError, match="no value"):
            weights += ys[0]
        assert (weights.get() == before).all()
    """
    run_code(code, **simulated("radeon"))


@pytest.mark.parametrize(("mode", "stride"), [("always", 17), slow("always", 1), slow("off", 1)])
def test_any_call_may_fail_among_replays_and_moves(mode, stride):
    code = f"""
        import itertools, numpy, clarray, simulator
        from failing_calls import HARMLESS_WHEN_WARM, attempt
        from test_shelf import BYTES, RECENT, images, normalized
        clarray.set_fusion("{mode}")
        pool = clarray.get_default_memory_pool()
        x = images(0)

        def prepare():
            pool.free_all_blocks()
            clarray.empty(12 * BYTES, "u1")[:1].get()
            inputs = [x * scale for scale in range(1, RECENT + 3)]
            ys = [clarray.nn.relu(normalized(each)) for each in inputs]
            clarray.flush()
            return inputs, ys

        def read(arrays):
            return [array.get().tobytes() for array in arrays]

        def work():
            large = clarray.ones(12 * BYTES, "u1")
            return read([ys[0] + ys[1], large[:4]])

        inputs, ys = prepare()
        expected, values = work(), read(inputs + ys)
        del inputs, ys
        used = pool.used_bytes()
        for status in (simulator.INVALID_OPERATION, simulator.ALLOCATION_FAILURE):
            for index in itertools.count(0, {stride}):
                inputs, ys = prepare()
                failed = attempt(work, expected, status, index, 1, HARMLESS_WHEN_WARM)
                assert read(inputs + ys) == values, failed
                del inputs, ys
                assert pool.used_bytes() == used, failed
                if not failed:
                    break
        assert simulator.calls("clEnqueueCopyBuffer") > 0
    """
    run_code(code, **simulated("radeon"))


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
