"""What fuses, what is never allocated or compiled, and when work starts.

test_random_programs.py checks that none of it changes a result.
"""

import numpy
import pytest
from numpy.testing import assert_array_equal

import clarray
from fusion_mode import fusion
from python_process import run_code
from samples import whole_numbers
from simulator import simulated, slow

SHAPE = (37, 52)
TRIES = 5

momentum = clarray.ElementwiseKernel("T g, T lr", "T p, T v", "v = 0.5 * v - lr * g; p += v", "sgd")


def launches_of(work):
    """The names of the launches. A pause of the process can cut a group, so it has a few tries."""
    runs = []
    with fusion("always"):
        for _ in range(TRIES):
            with clarray.profile() as profile:
                held = work()
            del held
            runs.append([launch.name for launch in profile.launches if launch.ops > 0])
    return min(runs, key=len)


@pytest.fixture
def a():
    return clarray.asarray(whole_numbers(SHAPE, "float32"))


def softmax(a):
    e = clarray.exp(a - a.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def scale_then_step(a):
    return momentum(a * 2, 0.5, a + 1, clarray.zeros_like(a))[0] * 3


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (lambda a: (a + a) * (a + a) * (a / 2), ["add+add+multiply+divide+multiply"]),
        (lambda a: ((a - 1) ** 2).sum(), ["subtract+power+sum"]),
        (softmax, ["max", "subtract+exp+sum", "divide"]),
        (lambda a: (a - 1) / clarray.sqrt(a[0] + 9), ["add+sqrt", "subtract+divide"]),
        (scale_then_step, ["multiply+add+assignment+sgd+multiply"]),
        (lambda a: (a * 2)[::-1] + 1, ["multiply", "add"]),
        (lambda a: (a + 1, a * 2)[1], ["multiply"]),
    ],
)
def test_launches(work, expected, a):
    assert launches_of(lambda: work(a)) == expected


def test_updates_of_many_parameters_share_launches():
    shapes = [(n + 1, 3 * n + 2) for n in range(20)]
    hosts = [[whole_numbers(shape, "float32") + n for n in range(3)] for shape in shapes]
    arrays = [[clarray.asarray(host) for host in state] for state in hosts]

    def update():
        for n, (g, p, v) in enumerate(arrays):
            momentum(g, n, p, v)

    assert launches_of(update) == ["sgd", "sgd"]
    for n, ((g, p, v), (_, actual, _)) in enumerate(zip(hosts, arrays, strict=True)):
        for _ in range(TRIES):
            v[...] = 0.5 * v - n * g
            p[...] += v
        assert_array_equal(actual.get(), p)


def fractions(*shape):
    """With these, a skipped rounding or another order of terms changes the last bits."""
    return clarray.asarray(numpy.random.default_rng(shape).uniform(-1, 1, shape).astype("f"))


@pytest.fixture
def layer():
    """An input, weights and a bias. There are too few terms for any device to split them."""
    return fractions(37, 52), fractions(52, 52), fractions(52)


def as_one_expression(x, w, b):
    return clarray.maximum(x @ w.T + b, 0)


def as_chainer_writes_it(x, w, b):
    y = x.dot(w.T)
    y += b
    return clarray.maximum(y, 0)


@pytest.mark.parametrize("work", [as_one_expression, as_chainer_writes_it])
def test_a_product_takes_a_bias_and_an_activation(work, layer):
    results = []
    (launch,) = launches_of(lambda: results.append(work(*layer)))
    assert launch.split("+")[1:] == ["add", "maximum"]
    with fusion("off"):
        assert {y.get().tobytes() for y in results} == {work(*layer).get().tobytes()}


def test_a_product_needs_a_second_launch_only_if_out_overlaps_an_operand(layer):
    x, w, _ = layer
    out = clarray.empty_like(x)
    assert len(launches_of(lambda: clarray.matmul(x, w.T, out=out))) == 1
    assert_array_equal(out.get(), (x @ w.T).get())

    for _ in range(TRIES - 1):
        out = out @ w.T
    assert len(launches_of(lambda: clarray.matmul(x, w.T, out=x))) == 2
    assert_array_equal(x.get(), out.get())


def test_an_op_that_reads_another_whole_array_does_not_join_a_product(layer, a):
    x, w, _ = layer
    assert launches_of(lambda: x @ w.T + a) == ["matmul", "add"]


def test_updates_share_a_launch_across_a_product(layer):
    x, w, _ = layer
    first, second = ([fractions(size) for _ in range(3)] for size in (20, 28))

    def work():
        momentum(first[0], 0.5, *first[1:])
        product = x @ w.T
        momentum(second[0], 0.5, *second[1:])
        return product

    assert sorted(launches_of(work)) == ["matmul", "sgd"]


def test_off_launches_each_op_even_if_its_result_is_dropped(a):
    with fusion("off"), clarray.profile() as profile:
        (a + 1) * 2
    assert [launch.name for launch in profile.launches] == ["add", "multiply"]


def test_a_group_is_compiled_only_once_it_recurs():
    run_code("""
        import clarray
        a = clarray.ones(5, "f")
        counts = []
        for _ in range(8):
            with clarray.profile() as profile:
                b = (a + 1) * 2 - 3
            counts.append(len(profile.launches))
        assert counts[0] == 3 and min(counts) == 1, counts
    """)


def test_a_fault_is_raised_even_if_the_result_is_dropped():
    exponents = clarray.asarray([1, -1])
    with fusion("always"):
        exponents ** (exponents * 2)
        with pytest.raises(ValueError, match="negative"):
            clarray.cuda.Device().synchronize()


def test_the_first_of_several_faults_is_the_one_raised(a):
    seven, nine = clarray.asarray([70]), clarray.asarray([90])
    with fusion("always"):
        first, second = a[0].take(seven), a[0].take(nine)
        with pytest.raises(IndexError, match="index 70"):
            (first + 1 + second).get()


def test_integers_viewed_as_float16_keep_their_bits():
    bits = numpy.arange(2**16, dtype="uint16")
    on_device = clarray.asarray(bits)
    with fusion("always"):
        nans = clarray.where(clarray.isnan(on_device.view("float16")), on_device, 0)
    assert_array_equal(nans.get(), numpy.where(numpy.isnan(bits.view("float16")), bits, 0))


@pytest.mark.parametrize("code", ["x * x", "x + x + 1", "-x", "0 - x - x"])
def test_overflow_in_a_users_kernel_wraps_in_the_ops_after_it(code):
    x = numpy.array([46341, 2**31 - 1, -(2**31)], "int32")
    kernel = clarray.ElementwiseKernel("int32 x", "int32 y", f"y = {code}")
    with fusion("always"):
        for _ in range(2):  # a kernel's first call runs alone
            assert_array_equal(kernel(clarray.asarray(x)).astype("int64").get(), eval(code))


def test_bad_mode_is_refused():
    with pytest.raises(ValueError, match="off, auto or always, not on"):
        clarray.set_fusion("on")
    code = "import clarray; clarray.ones(1)"
    assert "CLARRAY_FUSION" in run_code(code, CLARRAY_FUSION="1", status=1).stderr


def test_kernels_are_printed_on_request():
    code = "import clarray; a = clarray.ones(3, 'f'); a.get(); print(a * 2)"
    printed = run_code(code, CLARRAY_PRINT_KERNELS=1).stderr
    assert "// clarray kernel: multiply\n" in printed
    assert printed.count("__kernel void") == 2


def test_work_starts_with_no_further_call():
    code = """
        import time, clarray, simulator
        a = clarray.ones(5, "f")
        for pause in (0, 0.2):  # the second lets the engine's thread fall asleep
            a.get()
            time.sleep(pause)
            before = simulator.calls("clEnqueueNDRangeKernel")
            b = a + 1
            while simulator.calls("clEnqueueNDRangeKernel") == before:
                time.sleep(0.001)
    """
    run_code(code, timeout=120, **simulated("radeon"))


def test_changing_shapes_and_scalars_stop_compiling():
    run_code("""
        import numpy, clarray
        rng = numpy.random.default_rng(0)

        def compiles_after(steps):
            for _ in range(steps):
                x = clarray.asarray(rng.random(rng.integers(20, 200, 2), "f"))
                e = clarray.exp(x * rng.random() + x[0])
                y = e / e.sum(axis=1, keepdims=True)
                assert float(((y - rng.random()) ** 2).sum()) > 0
            return clarray._core.compile_count()

        assert compiles_after(60) == compiles_after(1000)
    """)


PEAK = """
    import numpy, clarray
    pool = clarray.get_default_memory_pool()
    xs = [clarray.asarray(numpy.ones(2**13, "f")) for _ in range(8)]
    for _ in range(4):
        {}
    clarray.flush()
    print(pool.total_bytes() / xs[-1].nbytes)  # in a process this small, nothing is ever given back
"""


def peak_arrays(statement, mode):
    return float(run_code(PEAK.format(statement), CLARRAY_FUSION=mode).stdout)


def test_dead_temporaries_are_never_allocated():
    chain = "y = None; y = (xs[0] + xs[1]) * (xs[0] + xs[1]) * (xs[0] / 2)"
    assert peak_arrays(chain, "off") == 11
    assert any(peak_arrays(chain, "always") == 9 for _ in range(TRIES))


@pytest.mark.parametrize(
    "statement",
    [
        "for n in range(8): xs[n] = xs[n] + 1",
        "for n in range(8): xs[n] = xs[n][::-1] + 1",  # no output can take its input's place
        "for n in range(8): xs[n] = xs[n][::-1] + xs[n - 1]",
        "for n in range(300): x = xs[1] * n; xs[0][:9] += x[:9]",  # the sums would pin every `x`
    ],
)
def test_peak_memory_is_no_more_than_eager(statement):
    assert peak_arrays(statement, "always") <= peak_arrays(statement, "off")


@pytest.mark.parametrize("count", [100_000, slow(1_000_000)])
def test_memory_is_bounded_with_no_host_read(count):
    run_code(f"""
        import resource, clarray
        def run(x, count):
            for n in range(count // 4):
                x = x + 1
                kept = x * 2
                x -= 1
                x = x[::-1].copy()
            assert x.tolist() == list(range(9))
            pool = clarray.get_default_memory_pool()
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, pool.total_bytes()
        x = clarray.arange(9, dtype="f")
        clarray.set_fusion("always")
        run(x, 40_000)
        clarray.set_fusion("auto")
        early, late = run(x, 40_000), run(x, {count})
        assert late[0] - early[0] < 16 * 2**20 and late[1] <= 8192, (early, late)
    """)
