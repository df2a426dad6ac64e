"""Faults that other GPU array libraries have had: each as it was reported, then its whole kind."""

import operator

import numpy
import pytest

import clarray
from layouts import LAYOUTS, WRITEABLE_LAYOUTS, Placed
from reference import assert_same, check, check_write
from samples import FLOATS, SIGNED, combinations, counting, edge_values, grid, whole_numbers

EXTREMES = ("min", "max", "argmin", "argmax")


def assign(key):
    return lambda xp, out, source: operator.setitem(out, key, source)


# Every way to write an n x n source into an n x n array.
WRITERS = {
    "in place": lambda xp, out, source: operator.iadd(out, source),
    "ufunc": lambda xp, out, source: xp.negative(source, out=out),
    "clip": lambda xp, out, source: xp.clip(source, -5, 5, out=out),
    "copyto": lambda xp, out, source: xp.copyto(out, source),
    "slice": assign(slice(None)),
    "index array": lambda xp, out, source: assign(xp.arange(len(out))[::-1])(xp, out, source),
    "sum": lambda xp, out, source: xp.sum(source, axis=1, out=out[-1]),
    "max": lambda xp, out, source: xp.max(source, axis=1, out=out[-1]),
    "matmul": lambda xp, out, source: xp.matmul(source, source, out=out),
    "concatenate": lambda xp, out, source: xp.concatenate([source[1:], source[:1]], out=out),
    "stack": lambda xp, out, source: xp.stack([source[1], source[0]], out=out[:2]),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


class TestOutputOverlapsAnInput:
    def test_reported(self):
        x = clarray.arange(10000).reshape(100, 100)
        x += x.T
        assert x.sum() == 99990000

    @each_writer
    @pytest.mark.parametrize(
        "view",
        [lambda a: a[1:], lambda a: a[:-1], lambda a: a[1:].T, lambda a: a[:0:-1]],
        ids=["itself", "shifted", "transposed", "reversed"],
    )
    def test_result_is_as_if_the_input_were_copied(self, write, view):
        def overlapping(xp, memory):
            write(xp, memory[1:], view(memory).copy() if xp is numpy else view(memory))

        check_write(overlapping, Placed(whole_numbers((97, 96), "float32"), "contiguous"))

    def test_input_is_a_broadcast_row_of_the_output(self):
        target = Placed(counting((300, 64)), "contiguous")
        check_write(lambda xp, a: operator.iadd(a, a[0]), target)

    def test_input_is_the_same_memory_as_a_narrower_dtype(self):
        def widen(xp, a):
            a[...] = a.view("int8")[: a.size].copy() if xp is numpy else a.view("int8")[: a.size]

        check_write(widen, Placed(counting(5000, "float32"), "contiguous"))

    def test_indices_are_the_array_itself(self):
        order = numpy.random.default_rng(0).permutation(5000)
        array = clarray.asarray(order)
        array[array] = clarray.arange(5000)
        assert_same(array, numpy.argsort(order))


class TestWriteToABroadcastView:
    def test_reported(self):
        x = clarray.broadcast_to(clarray.zeros(3), (4, 3))
        with pytest.raises(ValueError, match="read-only"):
            x += 1

    @pytest.mark.parametrize(
        "write",
        [
            *WRITERS.values(),
            lambda xp, out, source: out.fill(1),
            lambda xp, out, source: out.set(source.get()),
            lambda xp, out, source: assign(source > 0)(xp, out, 1),
            lambda xp, out, source: out[0].fill(1),
            lambda xp, out, source: out.T[1:, :1].view("int32").fill(1),
        ],
        ids=[*WRITERS, "fill", "set", "mask", "one row", "view of a view"],
    )
    def test_every_write_is_refused(self, write):
        row = clarray.asarray(counting(4))
        with pytest.raises(ValueError, match="read-only"):
            write(clarray, clarray.broadcast_to(row, (4, 4)), clarray.ones((4, 4), "float32"))
        assert_same(row, counting(4))

    def test_other_views_that_repeat_elements(self):
        row = clarray.zeros(3, "float32")
        for view in (
            clarray.broadcast_arrays(row, clarray.zeros((4, 1), "float32"))[0],
            clarray.lib.stride_tricks.as_strided(row, (4, 3), (0, 4)),
        ):
            with pytest.raises(ValueError, match="broadcast"):
                view += 1


class TestStridedDestination:
    def test_reported(self):
        joined = clarray.concatenate([clarray.ones((2, 1)), clarray.zeros((2, 2))], axis=1)
        assert joined.tolist() == [[1, 0, 0], [1, 0, 0]]

    @each_writer
    @pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
    def test_only_the_view_is_written(self, write, layout):
        check_write(write, Placed(counting((7, 7)), layout), whole_numbers((7, 7), "float32"))


float_dtypes = pytest.mark.parametrize(
    "dtype", grid(FLOATS, default=lambda dtype: dtype == "float32")
)


class TestNanInAReduction:
    def test_reported(self):
        assert numpy.isnan(clarray.array([1, clarray.nan, 3], "f").max().get())

    @float_dtypes
    @pytest.mark.parametrize("name", [*EXTREMES, "sum", "prod", "mean", "var", "std", "any"])
    def test_nan_wins_from_any_place(self, name, dtype):
        for length in (1, 3, 70001):
            for position in {0, length // 2, length - 1}:
                values = numpy.zeros(length, dtype)
                values[position] = numpy.nan
                check(lambda xp, a: getattr(a, name)(), values)


class TestIdentityInTheData:
    def test_reported(self):
        assert clarray.array([-clarray.inf], "f").argmax() == 0
        assert clarray.array([clarray.inf, clarray.inf], "f").min() == clarray.inf

    @pytest.mark.parametrize(
        ("name", "dtype"),
        grid(
            EXTREMES,
            ("bool", *SIGNED, "uint8", "uint64", *FLOATS),
            default=lambda name, dtype: dtype in ("float32", "int64"),
        ),
    )
    def test_every_element_is_the_least_or_the_greatest(self, name, dtype):
        values = edge_values(dtype)
        for limit in (numpy.nanmin(values), numpy.nanmax(values)):
            for length in (1, 2, 70001):
                check(lambda xp, a: getattr(a, name)(), numpy.full(length, limit, dtype))


class TestNarrowAccumulator:
    def test_reported(self):
        assert_same(clarray.full(16384, 4, "float16").mean(), numpy.float16(4))

    def test_float16_accumulates_in_float32(self):
        signs = clarray.asarray(numpy.tile(numpy.array([-256, 256], "float16"), 8192))
        assert_same(signs.std(), numpy.float16(256))
        assert_same((signs / 16).var(), numpy.float16(256))
        assert_same(clarray.ones((8192, 2), "float16").sum(axis=0), numpy.full(2, 8192, "float16"))
        assert_same(clarray.array([1024, 1024, 2**-10], "float16").prod(), numpy.float16(1024))

    @pytest.mark.parametrize(
        "dtype",
        grid(("bool", *SIGNED[:3], "uint8", "uint32"), default=lambda dtype: dtype == "int8"),
    )
    def test_small_integers_accumulate_in_64_bits(self, dtype):
        values = numpy.full(1024, edge_values(dtype).max())
        check(lambda xp, a: (a.sum(), a[:5].prod(), a.mean()), values)

    def test_mean_of_large_integers_does_not_wrap(self):
        check(lambda xp, a: a.mean(), numpy.full(8, 2**62))


class TestReductionOverAViewWithAnOffset:
    def test_reported(self):
        view = clarray.arange(24).reshape(2, 3, 4)[:, 1:, ::2]
        assert view.sum(axis=(0, 2)).tolist() == [44, 60]

    @pytest.mark.parametrize("name", [*EXTREMES, "sum", "prod", "mean", "any", "all"])
    def test_elements_before_and_after_the_view_do_not_count(self, name):
        values = numpy.full(40, 0 if name in ("all", "prod") else numpy.nan, "float32")
        values[3:19] = name != "any"
        check(lambda xp, a: getattr(a[3:19], name)(), values)


class TestEmptyInnerDimension:
    def test_reported(self):
        product = clarray.ones((3, 0), "f") @ clarray.ones((0, 3), "f")
        assert_same(product, numpy.zeros((3, 3), "f"))

    @pytest.mark.parametrize(
        "dtype", grid(("bool", "int32", *FLOATS), default=lambda dtype: dtype == "float32")
    )
    @pytest.mark.parametrize("name", ["matmul", "dot"])
    def test_old_contents_become_zeros(self, name, dtype):
        def multiply(xp, out):
            getattr(xp, name)(xp.ones((2, 3, 0), dtype), xp.ones((0, 3), dtype), out=out)

        check_write(multiply, Placed(numpy.ones((2, 3, 3), dtype), "contiguous"))


class TestEmptyArray:
    def test_reported(self):
        assert_same((clarray.ones((0, 4), "f") * 2).sum(axis=0), numpy.zeros(4, "f"))
        with pytest.raises(ValueError, match="zero-size"):
            clarray.ones(0, "f").max()

    @pytest.mark.parametrize("layout", LAYOUTS)
    def test_everything_takes_one(self, layout):
        def use(xp, a):
            return (
                *(-a, a.astype("int8"), a.copy("F"), a.T, a.ravel(), a.reshape(4, 0, 5), a[::-1]),
                *(a[:, [1, 3]], a[[]], a.take([], axis=0), a.diagonal(), a.view("uint8")),
                *(xp.where(a, a, 1), xp.concatenate([a, a], 1), xp.stack([a, a]), xp.tile(a, 2)),
                *(a.repeat(2, 1), *xp.split(a, 2, 1), a @ a.T, xp.flip(a), xp.ones_like(a)),
            )

        check(use, Placed(numpy.empty((0, 4), "float32"), layout))


class TestArithmeticThatDiffersFromC:
    def test_reported(self):
        assert clarray.array(-4.4, "f") // clarray.array(0.1, "f") == -45
        assert clarray.array(1) // -2 == -1
        assert divmod(clarray.array(-7), 2) == (-4, 1)

    @pytest.mark.parametrize("dtype", grid(SIGNED, default=lambda dtype: dtype == "int32"))
    def test_integer_division_never_traps(self, dtype):
        a, b = combinations(edge_values(dtype), edge_values(dtype))
        check(lambda xp, a, b: (*divmod(a, b), *xp.divmod(a, b), xp.fmod(a, b)), a, b)

    @pytest.mark.parametrize("dtype", grid(SIGNED, default=lambda dtype: dtype == "int32"))
    def test_overflow_wraps_and_long_shifts_empty_the_value(self, dtype):
        a, b = combinations(edge_values(dtype), edge_values(dtype))
        check(lambda xp, a, b: (a + b, a * b, -a, abs(a), a << b, a >> b), a, b)

    @float_dtypes
    def test_quotients_that_round_up_to_a_whole_number(self, dtype):
        tenths = (numpy.arange(-200, 200) / 10).astype(dtype)
        check(lambda xp, a: divmod(a, 0.1), tenths)


class TestSizeOverflows:
    def test_reported(self):
        with pytest.raises(ValueError, match=str(2**40)):
            clarray.empty((2**40, 2**40), "f")

    @pytest.mark.parametrize(
        "make",
        [
            lambda one: clarray.zeros((2**32, 2**32), "int8"),
            lambda one: clarray.ones(2**62, "float64"),
            lambda one: clarray.empty((0, 2**40, 2**40)),
            lambda one: clarray.empty(2**64),
            lambda one: clarray.eye(2**40),
            lambda one: clarray.arange(2**63),
            lambda one: clarray.arange(0, 1, 1e-300),
            lambda one: clarray.linspace(0, 1, 2**62),
            lambda one: clarray.random.rand(2**40, 2**40),
            lambda one: clarray.random.randint(2, size=(2**40, 2**40)),
            lambda one: clarray.broadcast_to(one, (2**40, 2**40)),
            lambda one: clarray.tile(one, (2**40, 2**40)),
            lambda one: spread(one, 2**40).repeat(2**40),
            lambda one: one[:0].reshape(2**32, 2**32),
            lambda one: spread(one, 2**40, 1) + spread(one, 2**40),
            lambda one: spread(one, 2**40, 2) @ spread(one, 2, 2**40),
            lambda one: clarray.tensordot(spread(one, 2**40), spread(one, 2**40), 0),
            lambda one: clarray.concatenate([spread(one, 2**60)] * 16),
            lambda one: one[None][spread(one, 2**40, 1), spread(one, 2**40)],
        ],
    )
    def test_every_source_of_a_shape(self, make):
        with pytest.raises(ValueError, match=r"too big|cannot (count|fit)"):
            make(clarray.zeros(1, "int8"))

    def test_a_size_that_only_the_device_refuses(self):
        with pytest.raises(MemoryError):
            clarray.empty(2**50, "int8")


def spread(one, *shape):
    """A huge array that takes no memory."""
    return clarray.broadcast_to(one, shape)


class TestHostArrayAsAnOperand:
    def test_reported(self):
        a = clarray.ones(3)
        with pytest.raises(TypeError, match="asarray"):
            a += numpy.ones(3)
        assert_same(a, numpy.ones(3))

    @pytest.mark.parametrize("host", [numpy.ones((2, 2)), numpy.array(1.0), [[1, 1], [1, 1]]])
    @pytest.mark.parametrize(
        "use",
        [
            operator.mul,
            operator.eq,
            operator.matmul,
            divmod,
            lambda a, host: host - a,
            lambda a, host: numpy.less(numpy.atleast_2d(host), a),
            lambda a, host: host @ a,
            clarray.maximum,
            lambda a, host: clarray.copyto(a, numpy.broadcast_to(host, (2, 2))),
            clarray.dot,
            clarray.tensordot,
            lambda a, host: clarray.exp(host),
            lambda a, host: clarray.add(a, a, out=host),
            lambda a, host: clarray.where(host, a, a),
            lambda a, host: clarray.clip(a, host, None, out=a),
            lambda a, host: clarray.sum(host),
            lambda a, host: clarray.count_nonzero(host),
            lambda a, host: clarray.concatenate([a, host]),
            lambda a, host: clarray.stack([a, host]),
            lambda a, host: clarray.outer(a, host),
            lambda a, host: clarray.vdot(a, host),
        ],
    )
    def test_every_op_says_how_to_move_it(self, use, host):
        a = clarray.ones((2, 2))
        with pytest.raises(TypeError, match="asarray"):
            use(a, host)
        assert_same(a, numpy.ones((2, 2)))

    def test_one_number_is_taken_where_cupy_takes_it(self):
        """NumPy hands over a scalar on the left of a comparison as a 0-d array."""
        a = clarray.ones(2)
        assert (numpy.array(0.0) < a).tolist() == (numpy.float32(0) < a).tolist() == [True, True]
        clarray.copyto(a, numpy.array(3.0))
        assert a.tolist() == [3, 3]

    @pytest.mark.parametrize(
        "use",
        [
            operator.iadd,
            numpy.add,
            lambda host, a: numpy.asarray(a),
            lambda host, a: numpy.array([a, a]),
            lambda host, a: operator.setitem(host, ..., a),
        ],
    )
    def test_numpy_never_reads_a_device_array_silently(self, use):
        host = numpy.zeros(3)
        with pytest.raises(TypeError):
            use(host, clarray.ones(3))
        assert not host.any()
