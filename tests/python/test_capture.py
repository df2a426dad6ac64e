"""`clarray.capture`: a replay gives what the function would, or else the function runs."""

import collections
import contextlib
import gc
import random
import threading
import warnings
import weakref

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray as cp
from clarray._util import PerformanceWarning
from python_process import run_code
from samples import DEVICE
from tuning_files import CLBLAST, entry, tuned

CALLS = 10
LARGE = 1 << 18  # float32 elements: such an array is worth computing twice


def noise(seed, *shape):
    return cp.asarray(numpy.random.default_rng(seed).normal(size=shape).astype("float32"))


def assert_same(actual, expected):
    assert_array_equal(actual.get(), expected.get(), strict=True)


def assert_replays(function, arguments_for, calls=CALLS):
    """Each call's results are read only at the end, so a replay that overwrote one would show."""
    captured = cp.capture(function)
    results = [captured(*arguments_for(n)) for n in range(calls)]
    for n, result in enumerate(results):
        assert_same(result, function(*arguments_for(n)))
    assert captured.report().replays >= calls // 2
    return captured


@contextlib.contextmanager
def one_message(reason):
    with pytest.warns(PerformanceWarning, match=reason) as caught:
        yield
    assert len(caught) == 1


@pytest.fixture(autouse=True)
def no_other_message():
    with warnings.catch_warnings():
        warnings.simplefilter("error", PerformanceWarning)
        yield


SCALE = cp.RawKernel(
    'extern "C" __global__ void scale(float* y, const float* x, float k, const float* unused)'
    "{ y[blockIdx.x] = x[blockIdx.x] * k; }",
    "scale",
)


def scale_raw(x, k=3):
    y = cp.empty(24, "float32")
    SCALE((24,), (1,), (y, x + 1, numpy.float32(k), None))
    return y + 1


def scatter(x):
    totals = cp.zeros(3, "float32")
    cp.add.at(totals, cp.arange(24) % 3, x.ravel())
    return totals


FUNCTIONS = {
    "elementwise": lambda x: (x + 1) * cp.exp(x),
    "views": lambda x: ((x + 1).T[1:, ::2] * 2)[::-1],
    "reductions": lambda x: (x - x.mean(axis=0)).max(axis=1),
    "two passes": lambda x: (cp.arange(LARGE, dtype="float32") * x[0, 0]).sum() + 1,
    "products": lambda x: cp.maximum((x + 1) @ x.T + 1, 0) @ x,
    "sort and scan": lambda x: cp.sort(x + 1).cumsum(axis=1) * 2,
    "gather": lambda x: (x + 1)[cp.array([3, 0, 3])] * 2,
    "scatter": scatter,
    "fft": lambda x: cp.fft.fft(x + 1).real * 2,
    "raw kernel": scale_raw,
    "float16": lambda x: (x.astype("float16")[:, 1:] + 1).T.copy().sum(axis=0),
    "empty": lambda x: x[:0] + 1,
    "an argument": lambda x: x[1],
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_replay_gives_the_functions_bits(name):
    assert_replays(FUNCTIONS[name], lambda n: [noise(n, 4, 6)])


@pytest.mark.skipif(DEVICE["max_work_group_size"] < 64, reason="CLBlast's tile does not fit")
def test_a_replay_of_products_on_clblast(tmp_path):
    code = """
        import numpy, clarray
        data = numpy.random.default_rng(0).integers(-9, 9, (8, 37, 37)).astype("float32")
        captured = clarray.capture(lambda x: (x + 1) @ x @ x.T + 1)
        for x, host in zip(clarray.asarray(data), data):
            assert (captured(x).get() == (host + 1) @ host @ host.T + 1).all()
        assert captured.report()[:4] == (4, 4, 4, 4)  # a core would take in the last sum
    """
    run_code(code, **tuned(tmp_path, entry(CLBLAST)))


def test_a_replay_does_not_call_the_function_and_checks_grow_rare():
    calls = []
    captured = cp.capture(lambda x: calls.append(0) or x + 1)
    for n in range(100):
        assert captured(cp.array(n)).item() == n + 1
    report = captured.report()
    assert (report.recordings, report.replays) == (len(calls), 100 - len(calls)) == (5, 95)


def test_a_plan_fuses_batches_and_drops_dead_work():
    def update(weights, gradients):
        cp.tanh(weights[0]) @ weights[0].T
        for weight, gradient in zip(weights, gradients, strict=True):
            weight -= 0.5 * gradient

    weights, gradients = ([noise(n + k, 2, 8) for n in range(6)] for k in (0, 10))
    expected = [w.get() for w in weights]
    captured = cp.capture(update)
    for _ in range(2):
        captured(weights, gradients)
    with cp.profile() as profile:
        captured(weights, gradients)
    assert [(launch.name, launch.ops) for launch in profile.launches] == [("multiply+subtract", 12)]
    assert captured.report()[:4] == (2, 1, 14, 1)
    for weight, host, gradient in zip(weights, expected, gradients, strict=True):
        step = numpy.float32(0.5) * gradient.get()
        assert_array_equal(weight.get(), host - step - step - step)


def test_arguments_and_results_may_be_nested():
    Pair = collections.namedtuple("Pair", "first second")

    @cp.capture
    def function(pair, *, options):
        return {"sum": [pair.first + pair.second * options["by"], None], "n": numpy.int8(2), 1: 0.5}

    for n in range(CALLS):
        result = function(Pair(cp.array(n), cp.array(1)), options={"by": 2, "name": "é"})
        assert result["sum"].pop(0).item() == n + 2
        assert result == {"sum": [None], "n": 2, 1: 0.5}
        assert type(result["n"]) is numpy.int8
    assert function.report().replays > 0


@pytest.mark.parametrize("values", [(1, 1.0, True), (0.0, -0.0), numpy.eye(2, dtype="float32")])
def test_each_value_besides_arrays_has_its_own_plan(values):
    def function(x, value):
        return 1 / (x * cp.asarray(value))

    x = cp.ones(1, "int8")
    assert_replays(function, lambda n: [x, values[n % len(values)]], calls=6 * len(values))


def test_a_method_has_plans_for_each_instance():
    class Layer:
        def __init__(self, n):
            self.bias = cp.array(n)

        @cp.capture
        def add(self, x):
            return x + self.bias

    layers = [Layer(1), Layer(2)]
    assert [layers[n % 2].add(cp.array(n)).item() for n in range(8)] == [1, 3, 3, 5, 5, 7, 7, 9]
    gone = weakref.ref(layers.pop())
    assert gone() is None
    assert [Layer(n).add(cp.array(0)).item() for n in range(6)] == list(range(6))


def test_a_new_shape_records_a_new_plan_and_the_oldest_goes():
    captured = cp.capture(lambda x: x + 1)

    def recordings_for(*lengths):
        before = captured.report().recordings
        for length in lengths:
            assert_same(captured(cp.arange(length)), cp.arange(1, length + 1))
        return captured.report().recordings - before

    assert recordings_for(2, 3, 2, 3, 2, 3) == 4
    assert recordings_for(*range(10, 41)) == 31
    assert (recordings_for(3), recordings_for(2)) == (0, 1)


def test_slices_of_a_data_set_share_a_plan():
    data, labels = noise(0, 60, 5), cp.arange(60, dtype="int8")
    assert_replays(
        lambda x, t: x.sum(axis=1) * t, lambda n: [a[3 * n : 3 * n + 3] for a in (data, labels)], 20
    )


def test_a_slice_that_is_written_is_not_copied():
    data, captured = cp.zeros(8), cp.capture(lambda x: x.__iadd__(1).sum())
    with one_message("other parts of arrays"):
        for n in range(8):
            captured(data[n : n + 1])
    assert_same(data, cp.ones(8))


@pytest.mark.parametrize("is_passed", [True, False])
def test_a_slice_of_an_array_that_is_written_is_not_copied(is_passed):
    data, written = cp.zeros(8), cp.zeros(8)
    captured = cp.capture(lambda x, whole=written: [whole.__iadd__(1), x * 1][1])
    rest = [written] * is_passed
    assert [captured(data[n : n + 1], *rest).item() for n in range(6)] == [0] * 6
    assert captured(written[1:2], *rest).item() == 7


@pytest.mark.parametrize("kind", [collections.OrderedDict, collections.Counter])
def test_other_dicts_are_watched(kind):
    given = kind(by=1, x=cp.array(1))
    captured = cp.capture(lambda given: given["x"] * given["by"])
    assert [captured(given).item() for _ in range(3)] == [1] * 3
    given["by"] = 2
    assert [captured(given).item() for _ in range(3)] == [2] * 3
    given["x"], _kept = cp.array(5), given["x"]
    assert captured(given).item() == 10
    assert captured.report().replays == 2


def test_a_host_generator_among_the_arguments():
    captured = cp.capture(lambda x, generator: x + (generator.random() < 2))
    generator = numpy.random.default_rng(0)
    with one_message("random numbers on the host"):
        assert [captured(cp.array(n), generator).item() for n in range(6)] == [1, 2, 3, 4, 5, 6]


def test_arguments_that_come_to_overlap():
    def function(a, b):
        a += 1
        return b * 2

    captured = cp.capture(function)
    for _ in range(4):
        assert captured(cp.zeros(()), cp.zeros(())).item() == 0
    same = cp.zeros(())
    assert captured(same, same).item() == 2


def test_an_argument_that_the_function_also_finds_by_itself():
    weight = cp.array(2)
    captured = cp.capture(lambda x: x * weight)
    assert [captured(weight).item() for _ in range(4)] == [4] * 4
    assert [captured(cp.array(n)).item() for n in range(4)] == [0, 2, 4, 6]
    assert captured(weight).item() == 4


def test_outside_arrays_may_be_written_or_replaced():
    state = {"total": cp.array(0), "step": cp.array(1)}
    captured = cp.capture(lambda: state["total"].__iadd__(state["step"]) * 1)
    totals = [captured().item() for _ in range(3)]
    state["step"][...] = 10
    totals.append(captured().item())
    state["step"] = cp.array(100)
    totals += [captured().item() for _ in range(3)]
    assert totals == [1, 2, 3, 13, 113, 213, 313]


def test_a_plan_holds_no_device_memory(pool):
    before = pool.used_bytes()
    outside = noise(0, 1000)
    kept = weakref.ref(outside)
    captured = cp.capture(lambda x: cp.sort(x + kept()) * 2)
    for n in range(4):
        captured(noise(n, 1000))
    del outside
    assert captured.report().replays == 2
    assert pool.used_bytes() == before


@pytest.mark.parametrize(
    "draw",
    [
        lambda: cp.random.rand(5, dtype="float32") + cp.random.randn(5, dtype="float32"),
        lambda: cp.random.randint(0, 1000, 5),
        lambda: cp.random.permutation(50),
        lambda: cp.random.gamma(2, size=5, dtype="float32"),
    ],
)
def test_random_numbers_are_the_eager_ones(draw):
    def run(function):
        cp.random.seed(1)
        results = [function().get() for _ in range(6)] + [cp.random.rand(2, dtype="float32").get()]
        cp.random.seed(2)
        return results + [function().get() for _ in range(3)]

    captured = cp.capture(draw)
    for actual, expected in zip(run(captured), run(draw), strict=True):
        assert_array_equal(actual, expected)
    assert captured.report().replays >= 5


def test_a_captured_function_within_another():
    inner = cp.capture(lambda x: x + 1)
    assert_replays(lambda x: inner(inner(x) * 2), lambda n: [noise(n, 3)])


def test_an_index_out_of_range_in_a_replay():
    table = cp.arange(4)
    captured = cp.capture(lambda i: table[i] + 1)
    assert [captured(cp.array([n])).item() for n in range(4)] == [1, 2, 3, 4]
    with pytest.raises(IndexError):
        captured(cp.array([9])).item()
    assert captured.report().replays == 3


def test_what_ran_before_an_exception_has_its_effect():
    total = cp.zeros((), "int32")

    @cp.capture
    def function():
        total.__iadd__(1)
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        function()
    assert total.item() == 1


def on_another_thread(x):
    doubled, results = x * 2, []
    thread = threading.Thread(target=lambda: results.append(doubled + 1))
    thread.start()
    thread.join()
    return results[0]


def on_another_stream(x):
    with cp.cuda.Stream():
        return x + 1


def waiting(x):
    y = x + 1
    cp.cuda.Device().synchronize()
    return y * 2


def keeping(x, n, kept=[]):  # noqa: B006
    kept[:] = [x * 2]
    return x + 1


OBSTACLES = {
    "reads a device value on the host": lambda x, n: x + 1 if (x * 2).sum() > 0 else x - 1,
    "reads a device value": lambda x, n: x[x > 0] * 2,
    "gives multiply a number that changes, from .* to": lambda x, n: x * n,
    "gives scale a number that changes": lambda x, n: scale_raw(x, n),
    "runs other ops": lambda x, n: cp.sin(x) if n % 2 else cp.cos(x),
    r"runs \d+ ops in one call": lambda x, n: sum([x] * (n + 1)),
    "uploads other data": lambda x, n: x + cp.array([n], "float32"),
    "uploads more than 4 MB": lambda x, n: x + cp.asarray(numpy.ones(5 << 20, "int8"))[0],
    "another part of an array": lambda x, n: x[n % 4] + 1,
    "draws random numbers on the host": lambda x, n: x + (random.random() < 2),
    "on the host; use clarray.random": lambda x, n: x + (numpy.random.rand() < 2),
    "makes or seeds a random generator": lambda x, n: cp.random.RandomState(0).rand(dtype="f") + x,
    "keeps a new array": keeping,
    "another thread": lambda x, n: on_another_thread(x),
    "changes the stream": lambda x, n: on_another_stream(x),
    "waits for the device": lambda x, n: waiting(x),
}


@pytest.mark.parametrize("reason", OBSTACLES)
def test_what_cannot_be_replayed_runs_eagerly_with_one_message(reason):
    function, calls = OBSTACLES[reason], iter(range(CALLS))
    captured = cp.capture(lambda x: function(x, next(calls)))
    with one_message(f"<lambda> runs eagerly, since it .*{reason}"):
        results = [captured(noise(n, 4, 6)) for n in range(CALLS)]
    for n, result in enumerate(results):
        assert_same(result, function(noise(n, 4, 6), n))
    assert captured.report().replays == 0


def test_state_that_is_bound_anew_runs_eagerly():
    state = {"h": cp.array(0)}

    def by_closure():
        state["h"] = state["h"] + 1
        return state["h"]

    def by_argument(given):
        given["h"] = given["h"] + 1
        return given["h"]

    for reason, call in [
        ("another array from call to call", cp.capture(by_closure)),
        ("changes a list or dict", lambda step=cp.capture(by_argument): step(state)),  # noqa: B008
    ]:
        state["h"] = cp.array(0)
        with one_message(reason):
            assert [call().item() for _ in range(CALLS)] == list(range(1, CALLS + 1))


def test_values_that_never_recur_run_eagerly():
    captured, x = cp.capture(lambda x, n: x + n), cp.array(0)
    with one_message("new values besides arrays"):
        assert [captured(x, n).item() for n in range(70)] == list(range(70))


def test_a_check_finds_a_change_that_replays_have_missed():
    settings, x = {"by": 1}, cp.array(1)
    captured = cp.capture(lambda x: x * settings["by"])
    for _ in range(4):
        captured(x)
    settings["by"] = 2
    with one_message(r"from 1 to 2 \(up to 4 replays have missed that\)"):
        assert [captured(x).item() for _ in range(5)] == [1, 1, 2, 2, 2]


def there_and_back(x):
    """Keeps sixteen arrays for a way back, as training does."""
    kept = [x]
    for _ in range(16):
        kept.append(kept[-1] * 0.5 + 1)
    total = kept[-1].sum()
    while kept:
        total = (kept.pop() * total).max()
    return total


def test_arrays_are_computed_again_to_save_memory(pool):
    x = abs(noise(0, LARGE)) / LARGE
    expected = there_and_back(x)
    pool.set_limit(pool.used_bytes() + 10 * x.nbytes)
    with pytest.raises(cp.OutOfMemoryError):
        there_and_back(x)
    captured = cp.capture(there_and_back)
    for _ in range(4):
        assert_same(captured(x), expected)


def test_later_layers_do_not_take_their_workspace_early():
    filters = [cp.ones((96, 96, 3, 3), "float32") / 864 for _ in range(9)]
    cp.zeros(LARGE * 64, "float32").sum().get()  # so the pool has had room to spare

    def temporary_bytes(layers):
        @cp.capture
        def network(x):
            for w in filters[:layers]:
                x = cp.nn.convolution(x, w, pad=1)
            return x

        for _ in range(3):
            network(cp.ones((4, 96, 16, 16), "float32"))
        return network.report().temporary_bytes

    assert temporary_bytes(9) < 1.25 * temporary_bytes(3)  # three need two temporary images


def test_an_array_is_not_computed_again_from_a_source_that_has_changed():
    def function(x):
        source = x + 1
        kept = [source * n for n in range(8)]
        total = sum(each.max() for each in kept)
        x += 1
        source += 1
        for each in kept:
            total = (each + total).max()
        return total + source.max()

    assert_replays(function, lambda n: [noise(n, LARGE)], calls=4)


@pytest.mark.parametrize("calls_before", [0, 1, 3])
def test_a_call_that_lacks_memory_loses_nothing(pool, calls_before):
    weight, x = cp.zeros((), "float32"), cp.ones(LARGE, "float32")
    captured = cp.capture(lambda: weight.__iadd__((x * 2)[::-1].cumsum()[0]) * 1)
    for _ in range(calls_before):
        captured()
    gc.collect()
    used = pool.used_bytes()
    pool.set_limit(used + x.nbytes // 2)
    with pytest.raises(cp.OutOfMemoryError):
        captured()
    pool.set_limit(0)
    assert pool.used_bytes() == used
    assert captured().item() == 2 * (calls_before + 1)


def test_threads_call_one_function_at_once():
    captured, results = cp.capture(lambda x: cp.sort(x + 1) * 2), {}

    def work(first):
        for n in range(first, first + 20):
            results[n] = captured(cp.array([n, 0])).tolist()

    threads = [threading.Thread(target=work, args=(first,)) for first in (0, 20, 40)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {n: [2, 2 * n + 2] for n in range(60)}


def test_only_a_function_can_be_captured():
    with pytest.raises(TypeError, match="capture takes a function, not int"):
        cp.capture(3)
